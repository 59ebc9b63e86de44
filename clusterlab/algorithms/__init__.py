"""The clustering methods, one to a module or folder."""
