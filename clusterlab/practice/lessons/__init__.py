"""The answer keys of the lessons' exercises, one module to a lesson."""
