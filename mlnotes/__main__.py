"""``python -m mlnotes`` is the ``mlnotes`` command."""

import sys

from mlnotes.cli import main

if __name__ == "__main__":
    sys.exit(main())
