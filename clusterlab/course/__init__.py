"""The command line: starting JupyterLab, running a file, building the site."""
