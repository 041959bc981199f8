"""``python -m svmlab`` is the `svmlab` command."""

from svmlab.cli import app

if __name__ == "__main__":
    app(prog_name="svmlab")
