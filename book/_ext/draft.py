"""Build the site without running a cell, which takes seconds.

Usage: python -m book._ext.draft FOLDER
"""

import sys
from pathlib import Path

from book._ext import ROOT
from jupyter_book.sphinx import build_sphinx


def main(folder: str) -> int:
    result = build_sphinx(
        ROOT,
        Path(folder).resolve(),
        noconfig=True,
        path_config=ROOT / "_config.yml",
        confoverrides={
            "nb_execution_mode": "off",
            # The assignments' student versions need not exist.
            "suppress_warnings": ["download", "myst.domains"],
            "external_toc_path": (ROOT / "_toc.yml").as_posix(),
            "latex_individualpages": False,
        },
        freshenv=True,
        force_all=True,
        quiet=True,
    )
    return int(result != 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
