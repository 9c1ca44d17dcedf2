"""Local copies of what the exercises fetch from the CDN.

Usage: python -m tests.site.pyodide FOLDER
"""

import hashlib
import json
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from book._ext.practice import EDITOR, PYODIDE_VERSION

# The CDN's own build of NumPy is in no registry. This one fits its Python.
NUMPY = [
    "numpy==2.6.0rc1",
    "--platform=pyemscripten_2026_0_wasm32",
    "--python-version=3.14",
    "--only-binary=:all:",
    "--no-deps",
]


def fetch_editor(folder):
    """Write each module where its address on the CDN says."""
    pins = [f"{name}@{version}" for name, (version, _) in EDITOR.items()]
    pack = ["npm", "pack", "--silent", *pins]
    archives = subprocess.check_output(pack, cwd=folder, text=True).split()
    for pin, archive, (_, module) in zip(
        pins, archives, EDITOR.values(), strict=True
    ):
        path = folder / pin / module
        path.parent.mkdir(parents=True)
        with tarfile.open(folder / archive) as package:
            path.write_bytes(package.extractfile(f"package/{module}").read())


def fetch(folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    fetch_editor(folder)
    for command in (
        ["npm", "pack", "--silent", f"pyodide@{PYODIDE_VERSION}"],
        [sys.executable, "-m", "pip", "download", "--quiet", *NUMPY],
    ):
        subprocess.run(command, cwd=folder, check=True)
    with tarfile.open(folder / f"pyodide-{PYODIDE_VERSION}.tgz") as package:
        files = {
            Path(m.name).name: package.extractfile(m).read() for m in package
        }
    wheel = next(folder.glob("numpy-*.whl"))
    lock = json.loads(files.pop("pyodide-lock.json"))
    lock["packages"]["numpy"].update(
        file_name=wheel.name,
        sha256=hashlib.sha256(wheel.read_bytes()).hexdigest(),
    )
    # Last, since make takes this file to mean that all are there.
    files["pyodide-lock.json"] = json.dumps(lock).encode()
    for name, content in files.items():
        (folder / name).write_bytes(content)


if __name__ == "__main__":
    fetch(Path(sys.argv[1]))
