"""Write a seeded data set of simulated raters in the MovieLens CSV layout.

Popularity and activity follow power laws. Every film belongs to a theme, which shapes its genres and
keywords; every rater has a few favourite themes, which they watch more and rate higher.
"""

import argparse
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.random import Generator

GENRES = (
    "Drama Comedy Thriller Action Romance Adventure Crime Sci-Fi Horror Fantasy Children Animation Mystery "
    "Documentary War Musical Western Film-Noir"
)
THEMES = 40
FAVOURITES = 3
TAGS = 3000
KEYWORD_DRAWS = 17  # about 15 are distinct
RATINGS_PER_TAGGING = 30
FIRST_TIME, LAST_TIME = 946_684_800, 1_704_067_200  # 2000 to 2024


def generate(folder: Path, users: int, films: int, ratings: int, seed: int = 0) -> None:
    """Exactly `ratings` distinct ratings, at least one from each user."""
    if min(users, films) < 1 or not users <= ratings <= users * films:
        raise ValueError("There must be a user, a film, and from `users` to `users * films` ratings.")
    random = np.random.default_rng(seed)
    folder.mkdir(parents=True, exist_ok=True)
    themes = random.integers(THEMES, size=films)
    favourites = random.integers(THEMES, size=(users, FAVOURITES))
    keywords = _write_catalogue(folder, random, themes)

    who, what = np.divmod(_rated_cells(random, themes, favourites, ratings), films)
    liking = random.normal(0, 0.3, (users, THEMES)) + random.normal(3.1, 0.35, (users, 1))
    liking[np.arange(users)[:, None], favourites] += 0.9
    stars = liking[who, themes[what]] + random.normal(0, 0.4, films)[what] + random.normal(0, 0.6, ratings)
    stars = (np.round(stars * 2) / 2).clip(0.5, 5)
    joined = random.integers(FIRST_TIME, LAST_TIME, users)[who]
    times = joined + (random.random(ratings) ** 3 * (LAST_TIME - joined)).astype(np.int64)
    _write(folder / "ratings.csv", userId=who + 1, movieId=what + 1, rating=stars, timestamp=times)

    taggers = np.flatnonzero(who % 5 == 0)
    rows = np.sort(random.choice(taggers, ratings // RATINGS_PER_TAGGING))
    tags = _tag_names(keywords[what[rows], random.integers(KEYWORD_DRAWS, size=len(rows))])
    _write(folder / "tags.csv", userId=who[rows] + 1, movieId=what[rows] + 1, tag=tags, timestamp=times[rows])


def _power_law(count: int, exponent: float, offset: float) -> np.ndarray:
    weights = (np.arange(count) + offset) ** -exponent
    return weights / weights.sum()


def _write_catalogue(folder: Path, random: Generator, themes: np.ndarray) -> np.ndarray:
    """Returns films × KEYWORD_DRAWS tag numbers."""
    films = len(themes)
    ids = np.arange(1, films + 1)

    def draw(vocabulary: int, count: int) -> np.ndarray:
        """Half follow the film's theme, which has its own order of frequency; half are common to all."""
        ranks = random.choice(vocabulary, (films, count), p=_power_law(vocabulary, 1.1, 2))
        orders = np.array([random.permutation(vocabulary) for _ in range(THEMES)])
        return np.where(random.random(ranks.shape) < 0.5, orders[themes[:, None], ranks], ranks)

    names = np.array(GENRES.split())
    genres = ["|".join(sorted(set(row))) for row in names[draw(len(names), 3)].tolist()]
    years = 2023 - random.exponential(20, films).astype(int) % 100
    titles = [f"Film {film} ({year})" for film, year in zip(ids, years, strict=True)]
    _write(folder / "movies.csv", movieId=ids, title=titles, genres=genres)

    keywords = draw(TAGS, KEYWORD_DRAWS)
    owners, tags = np.divmod(np.unique(ids[:, None] * TAGS + keywords), TAGS)
    _write(folder / "keywords.csv", movieId=owners, tag=_tag_names(tags))
    return keywords


def _rated_cells(random: Generator, themes: np.ndarray, favourites: np.ndarray, ratings: int) -> np.ndarray:
    """Ascending, distinct values of user * films + film."""
    users, films = len(favourites), len(themes)
    popularity = random.permutation(_power_law(films, 1.1, 1 + films / 400))
    activity = random.permutation(_power_law(users, 0.8, 1 + users / 100))
    by_theme = np.argsort(themes, kind="stable")
    cumulative = np.append(0, np.cumsum(popularity[by_theme]))
    edges = cumulative[np.searchsorted(themes[by_theme], np.arange(THEMES + 1))]

    def watch(who: np.ndarray) -> np.ndarray:
        """A film for each user, by popularity: half of the time from within a favourite theme."""
        spots = random.random(len(who))
        theme = favourites[who, random.integers(FAVOURITES, size=len(who))]
        spots = np.where(random.random(len(who)) < 0.5, edges[theme] + spots * np.diff(edges)[theme], spots)
        return who * films + by_theme[np.searchsorted(cumulative[1:-1], spots)]

    cells = watch(np.arange(users))
    while missing := ratings - len(cells):
        # Drawing more than is missing keeps the rounds few, even when the matrix is nearly full.
        draws = max(missing * 5 // 4, ratings // 4)
        drawn = np.sort(watch(np.repeat(np.arange(users), random.multinomial(draws, activity))))
        drawn = drawn[np.diff(drawn, prepend=-1) != 0]
        fresh = drawn[cells[np.searchsorted(cells[:-1], drawn)] != drawn]
        if len(fresh) > missing:
            fresh = random.choice(fresh, missing, replace=False)
        cells = np.sort(np.append(cells, fresh))
    return cells


def _tag_names(numbers: np.ndarray) -> pa.Array:
    return pa.array([f"tag {number}" for number in range(TAGS)]).take(numbers)


def _write(path: Path, **columns: object) -> None:
    with path.open("wb") as file:
        file.write(f"{','.join(columns)}\n".encode())
        options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
        pyarrow.csv.write_csv(pa.table(columns), file, options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    for name, default in {"users": 6000, "films": 4000, "ratings": 1_000_000, "seed": 0}.items():
        parser.add_argument(f"--{name}", type=int, default=default, help="default: %(default)s")
    try:
        generate(**vars(parser.parse_args()))
    except (ValueError, OSError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
