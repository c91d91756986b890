"""How well exported titles are matched with no id, and how long an import takes.

python benchmarks/matching.py CATALOGUE [OTHER_DATA_SET...] [--show]

Each other data set gives its own spelling of the films whose IMDb ids it shares with the catalogue.
Times are those of the whole `tagrec import_ratings` command, on a scratch site.
"""

import argparse
import csv
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from recommender.readers import read_dataset
from recommender.readers.personal.outcomes import settle
from recommender.readers.personal.rows import Row
from recommender.titles.matching import Film, Matcher
from recommender.titles.normalising import display_titles, fold

FOLDS = 13
EXPORT_ROWS = 2000
ROMAN = {"2": "II", "3": "III", "4": "IV", "5": "V"}
Cases = list[tuple[Row, int | None]]  # with the true film's id, or None if the catalogue lacks it

REWRITES: dict[str, Callable[[Film], tuple[str, int]]] = {
    "Article first, no other titles": lambda film: (film.titles[0], film.year),
    "The original or other title": lambda film: (film.titles[-1], film.year),
    "No accents, case or punctuation": lambda film: (fold(film.titles[0]), film.year),
    "Other dashes, quotes, numerals and &": lambda film: (restyled(film.titles[0]), film.year),
    "A year out": lambda film: (film.titles[0], film.year and film.year + (1 if film.id % 2 else -1)),
    "No subtitle": lambda film: (film.titles[0].partition(": ")[0], film.year),
}


def restyled(title: str) -> str:
    title = title.replace(" and ", " & ").replace("'", "’").replace(": ", " – ")
    return re.sub(r" ([2-5])\b", lambda number: f" {ROMAN[number[1]]}", title)


def films_of(path: Path) -> list[Film]:
    catalogue = read_dataset(path).catalogue
    films = []
    for place, source_title in enumerate(catalogue.titles):
        title, others = display_titles(source_title)
        films.append(
            Film(place, [title, *others], int(catalogue.years[place]), int(catalogue.imdb_ids[place]))
        )
    return films


def spellings_of(path: Path) -> list[Film]:
    """HetRec's titles go with its imdbID column, which the data-set reader leaves out."""
    if not (path / "movie_genres.dat").exists():
        return films_of(path)
    lines = (path / "movies.dat").read_text("latin-1").split("\n")
    rows = csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
    return [Film(0, [row["title"]], int(row["year"]), int(row["imdbID"])) for row in rows]


def tally(wrong: list[tuple[Row, Film]]) -> str:
    """How many; and in brackets, those whose title and year are the row's own, which only an id can tell."""
    twins = sum(row.year == film.year and fold(row.title) in map(fold, film.titles) for row, film in wrong)
    return f"{len(wrong)} ({twins})" if wrong else "0"


def measure(name: str, cases: Cases, films: list[Film], show: bool) -> None:
    matches = Matcher(films).match([row for row, _ in cases])
    known = [(match, truth) for match, (_, truth) in zip(matches, cases, strict=True) if truth is not None]
    sure = sum(bool(match.film and match.film.id == truth) for match, truth in known)
    offered = sum(truth in [film.id for film in match.candidates] for match, truth in known)
    wrong = [
        (row, m.film) for (row, truth), m in zip(cases, matches, strict=True) if m.film and m.film.id != truth
    ]
    stand_ins = []
    for part in range(FOLDS):  # a thirteenth of the catalogue is removed at a time
        rows = [row for row, truth in cases if truth is not None and truth % FOLDS == part]
        found = Matcher([film for film in films if film.id % FOLDS != part]).match(rows)
        stand_ins += [(row, match.film) for row, match in zip(rows, found, strict=True) if match.film]
    shares = f"{sure / len(known):.2%} | {(sure + offered) / len(known):.2%}"
    print(f"| {name} | {len(known):,} | {shares} | {tally(wrong)} | {tally(stand_ins)} |", flush=True)
    for label, pairs in (("wrong", wrong), ("removed", stand_ins)) if show else ():
        for row, film in pairs:
            print(f"    {label}: {row.title} ({row.year}) -> {' / '.join(film.titles)} ({film.year})")


def measure_unreviewed(name: str, others: list[Film], films: list[Film]) -> None:
    """What an import does with another data set's titles and years when nobody reviews it."""
    by_imdb = {film.imdb: film for film in films}
    found: Counter[str] = Counter()
    for start in range(parts := -(-len(others) // EXPORT_ROWS)):
        some = others[start::parts]
        rows = [Row("", line, film.titles[0], year=film.year, stars=4) for line, film in enumerate(some)]
        for other, outcome in zip(some, settle(rows, films), strict=True):
            film, truth = outcome.film or outcome.likeliest, by_imdb.get(other.imdb)
            found["landed"] += bool(film or outcome.is_new)
            found["known"] += bool(truth)
            found["duplicated"] += bool(truth and outcome.is_new)
            found["by default"] += bool(outcome.likeliest)
            found["wrong by default"] += bool(outcome.likeliest and film != truth)
            found["wrong"] += bool(film and film != truth)
    counts = " | ".join(
        f"{found[key]:,}" for key in ("known", "duplicated", "wrong", "by default", "wrong by default")
    )
    print(f"| {name} | {len(others):,} | {found['landed'] / len(others):.2%} | {counts} |", flush=True)


def time_imports(catalogue: Path, films: list[Film]) -> None:
    chance = random.Random(0)
    words = [word for film in films for word in film.titles[0].split()]

    def unknown(film: Film) -> Film:
        return replace(film, titles=[" ".join(chance.sample(words, 3))], imdb=0)

    some = chance.choices(films, k=7000) if len(films) < 7000 else chance.sample(films, 7000)
    bare = [replace(film, imdb=0) for film in some]
    files = {
        "7,000 rows with ids": some,
        "7,000 rows, no ids": bare,
        "7,000 rows, no ids, half unknown": [*bare[:3500], *map(unknown, bare[3500:])],
        "7,000 rows, no ids, all unknown": [*map(unknown, bare)],
        "7,000 rows, no ids or years, all unknown": [replace(unknown(film), year=0) for film in bare],
        "20,000 rows, no ids, all unknown": [*map(unknown, chance.choices(films, k=20_000))],
    }
    with tempfile.TemporaryDirectory() as folder:

        def tagrec(*arguments: object) -> None:
            command = [sys.executable, Path(__file__).parents[1] / "manage.py", *arguments]
            environment = os.environ | {"TAGREC_DATA_DIR": folder, "DATABASE_URL": ""}
            subprocess.run([*map(str, command)], env=environment, check=True, capture_output=True)

        tagrec("import_data", catalogue)
        for number, (name, listed) in enumerate(files.items()):
            with (path := Path(folder, "ratings.csv")).open("w", newline="", encoding="utf-8") as file:
                rows = (
                    (film.titles[0], film.year or "", film.imdb or "", 4, "2024-01-31") for film in listed
                )
                csv.writer(file).writerows([("Title", "Year", "imdbID", "Rating", "Date"), *rows])
            tagrec("add_user", f"rater{number}")
            began, before = time.perf_counter(), sum(os.times()[2:4])
            tagrec("import_ratings", f"rater{number}", path)
            processor = sum(os.times()[2:4]) - before
            print(f"| {name} | {time.perf_counter() - began:.1f} s | {processor:.1f} s of CPU |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("catalogue", type=Path)
    parser.add_argument("others", type=Path, nargs="*")
    parser.add_argument("--only", choices=["titles", "unreviewed", "times"])
    parser.add_argument("--show", action="store_true", help="list every wrong film")
    options = parser.parse_args()
    films = films_of(options.catalogue)
    if options.only in (None, "titles"):
        print("| Spelling | Films | Accepted | Accepted or offered | Wrong | Wrong, true film removed |")
        for name, rewrite in REWRITES.items():
            spelt = [(*rewrite(film), film.id) for film in films]
            cases: Cases = [(Row("", 0, title, year=year), truth) for title, year, truth in spelt]
            measure(name, cases, films, options.show)
        by_imdb = {film.imdb: film.id for film in films}
        for path in options.others:
            others = {film.imdb: film for film in spellings_of(path) if film.imdb}.values()
            cases = [(Row("", 0, film.titles[0], year=film.year), by_imdb.get(film.imdb)) for film in others]
            measure(path.name, cases, films, options.show)
    if options.only in (None, "unreviewed"):
        print(
            "| Titles | Rows | Landed | In the catalogue | Duplicated | Wrong | Defaults | Wrong defaults |"
        )
        for path in options.others:
            listed = {film.imdb: film for film in spellings_of(path) if film.imdb}
            measure_unreviewed(path.name, list(listed.values()), films)
    if options.only in (None, "times"):
        time_imports(options.catalogue, films)


if __name__ == "__main__":
    main()
