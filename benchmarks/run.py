"""Every benchmark of the site, on both stacks, for each data set given or generated."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from generate import generate

# Users, films and ratings.
SIZES = {"100k": (600, 4000, 100_000), "1m": (6000, 4000, 1_000_000), "10m": (100_000, 50_000, 10_000_000)}


def run(script: str, *arguments: object) -> None:
    print(f"\n## {script}", *arguments, flush=True)
    subprocess.run([sys.executable, Path(__file__).with_name(script), *map(str, arguments)], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="*", type=Path, help="real data sets, such as films-9742")
    parser.add_argument("--sizes", nargs="*", choices=SIZES, default=list(SIZES), help="sets to generate")
    parser.add_argument("--lenskit", metavar="PYTHON", help="the Python of an environment that has LensKit")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for size in given.sizes:
            generate(Path(folder, size), *SIZES[size], seed=0)
        for data in (*given.data, *(Path(folder, size) for size in given.sizes)):
            huge = data == Path(folder, "10m")  # LensKit's dense solve would not fit
            run("speed.py", data, *(["--files-only", "--runs", 1] if huge else []))
            for stack in ("embedded", "postgres"):
                peer = ["--lenskit", given.lenskit] if given.lenskit and not huge else []
                run("batch.py", data, "--stack", stack, *peer)
                run("web.py", data, "--stack", stack, "--busy")


if __name__ == "__main__":
    main()
