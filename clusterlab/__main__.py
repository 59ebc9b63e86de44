"""`python -m clusterlab` is the `clusterlab` command."""

from clusterlab.course.cli import app

if __name__ == "__main__":
    app(prog_name="clusterlab")
