#!/usr/bin/env python3
"""Set up .venv with the pinned packages, then hand over. It needs nothing but Python.

python3 run.py demo     or any other tagrec command, with its options
python3 run.py test     the tests; further arguments go to pytest
python3 run.py setup    only install, with the tools for testing and linting
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"
PINS = ROOT / "constraints.txt"
STAMP = VENV / "installed"


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"tagrec needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    if os.name != "posix":
        sys.exit("tagrec runs on Linux and macOS. On Windows, use WSL.")
    command, *rest = sys.argv[1:] or ["--help"]
    if command in ("-h", "--help"):
        print(__doc__)
    elif command == "setup":
        install("test", "lint")
    elif command == "test":
        install("test")
        os.chdir(ROOT)
        # Small batches, because slow tests stand together and one process would get them all.
        os.execv(PYTHON, [PYTHON, "-m", "pytest", "-n", "2", "--maxschedchunk", "4", *rest])
    else:
        install()
        os.execv(PYTHON, [PYTHON, ROOT / "manage.py", command, *rest])


def install(*extras: str) -> None:
    """Does nothing if these extras were already installed, from the same lists and in the same place."""
    recipe = PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)
    digest = hashlib.sha256(recipe).hexdigest()
    usable = PYTHON.exists() and (VENV / "bin" / "pip").exists()
    stamp = STAMP.read_text().split() if usable and STAMP.exists() else []
    if {digest, *extras} <= set(stamp):
        return
    print(f"Installing packages into {VENV}. The first time takes a minute or two.", file=sys.stderr)
    if not usable:
        step("make a virtual environment", sys.executable, "-m", "venv", str(VENV))
    project = f".[{','.join(extras)}]" if extras else "."
    options = ["--disable-pip-version-check", "--constraint", PINS.name, "--editable", project]
    step("install the packages", str(PYTHON), "-m", "pip", "install", *options)
    STAMP.write_text(" ".join({digest, *extras, *(stamp if digest in stamp else [])}))


def step(purpose: str, *command: str) -> None:
    # Standard output is left to the command that follows, which may be writing a CSV file there.
    if subprocess.run(command, cwd=ROOT, stdout=sys.stderr).returncode:
        sys.exit(f"Could not {purpose}: the cause is above.")


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit("Interrupted. Run it again to carry on.")
