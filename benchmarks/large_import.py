"""Import a generated zip with the shape of MovieLens 32M into a site that has the starter, and measure it."""

import argparse
import os
import subprocess
import sys
import tempfile
import zipfile
from multiprocessing import Process
from pathlib import Path

import numpy as np

from benchmarks.generate import generate

FILMS, RATERS, RATINGS, TAGGINGS = 87_585, 200_948, 32_000_204, 2_000_072
RARE_WORDS = 140_000
MANAGE = Path(__file__).parents[1] / "manage.py"


def write_zip(path: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder, random = Path(scratch), np.random.default_rng(0)
        generate(folder, RATERS, FILMS, RATINGS)
        (folder / "keywords.csv").unlink()
        links = (f"{film},{90_000_000 + film},{5_000_000 + film}\n" for film in range(1, FILMS + 1))
        (folder / "links.csv").write_text("movieId,imdbId,tmdbId\n" + "".join(links))
        with (folder / "tags.csv").open("r+") as tags:
            missing = TAGGINGS + 1 - sum(1 for _ in tags)
            rows = random.integers(1, [RATERS, FILMS, RARE_WORDS], (missing, 3)).tolist()
            tags.writelines(f"{user},{film},word {word},1600000000\n" for user, film, word in rows)
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for file in folder.iterdir():
                archive.write(file, f"ml-32m/{file.name}")


def measure(data_dir: str, *arguments: str | Path) -> None:
    environment = os.environ | {"TAGREC_DATA_DIR": data_dir, "DATABASE_URL": ""}
    with subprocess.Popen([sys.executable, MANAGE, *arguments], env=environment) as command:
        _, status, used = os.wait4(command.pid, 0)
    if status:
        sys.exit(f"{arguments[0]} failed.")
    seconds, gigabytes = used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e9
    print(f"{' '.join(map(str, arguments))}: {seconds:.0f} s of CPU, {gigabytes:.2f} GB at most", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("zip", type=Path, help="generated if it does not exist")
    path = parser.parse_args().zip
    if not path.exists():
        # In a process of its own, because a child's peak memory starts from its parent's.
        writer = Process(target=write_zip, args=[path])
        writer.start()
        writer.join()
    with tempfile.TemporaryDirectory() as data_dir:
        measure(data_dir, "import_data", "starter")
        measure(data_dir, "import_data", path)
        measure(data_dir, "rebuild")


if __name__ == "__main__":
    main()
