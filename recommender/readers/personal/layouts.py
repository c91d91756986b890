"""What the columns of a sheet of ratings are called, by services and by people."""

import re
from dataclasses import dataclass

from recommender.readers.personal.rows import About
from recommender.readers.tables.delimited import Header, column_key
from recommender.titles.normalising import fold


@dataclass(frozen=True)
class Layout:
    service: str
    rating: str = ""  # the column; none in a list of films
    out_of: int = 0  # 0 where each person chooses
    marks: tuple[str, ...] = ()  # other columns that it must have
    zero_is_rating: bool = False


OWN_SHEET, OWN_DATA, IMDB, LETTERBOXD = "Spreadsheet", "tagrec", "IMDb", "Letterboxd"
LAYOUTS = [  # the first that fits is taken
    Layout(IMDB, "Your Rating", 10, ("Const",)),
    Layout(IMDB, "You rated", 10, ("Const",)),
    Layout(LETTERBOXD, "Rating", 5, ("Letterboxd URI",)),
    Layout("MovieLens", "rating", 5, ("movie_id", "average_rating")),
    Layout("TMDB", "Your Rating", 10, ("TMDb ID", "Type", "Rating")),
    Layout("Simkl", "Rating", 10, ("SIMKL_ID",)),
    Layout("Trakt", "rating", 10, ("trakt_id",)),
    Layout("Movary", "userRating", 10, ("title", "year", "tmdbId", "imdbId")),
    Layout("Criticker", "Score", 0, ("Film Name", "Mini Review"), zero_is_rating=True),
    Layout(OWN_DATA, "stars", 5, ("film_id", "imdb_id", "tmdb_id", "timestamp")),
    Layout(IMDB, marks=("Const", "Position", "Created")),
    Layout(LETTERBOXD, marks=("Letterboxd URI",)),
    Layout(OWN_DATA, marks=("film_id", "imdb_id", "tmdb_id")),
]
_WATCHED = (
    "Watched Date, Date watched, Watched at, Watched on, Last watched, Last watched at, Date seen, Seen on"
)
_DATES = (
    f"Date Rated, Rated at, Rated on, Rating date, {_WATCHED}, Date, Datum, Fecha, Data, Дата, "
    "created, Created at, timestamp, Date Added, Listed at, Added at, Added on, Watched, Seen, Added"
)
_COLUMNS = {  # in a row, the first of them that is filled is taken
    "title": "Title, Film title, Movie title, Film name, Movie name, Name, Film, Movie, "
    "Titel, Titre, Título, Titulo, Titolo, Tytuł, Название",
    "original_title": "Original Title, Original name",
    "year": "Year, Release year, Year released, Film year, Movie year, Jahr, Année, Año, Anno, Ano, Rok, Год",
    "imdb": "Const, imdbID, IMDb, tconst, IMDb link, IMDb URL",
    "tmdb": "tmdbID, TMDB",
    "date": _DATES,
    "watched": _WATCHED,
    "listed": "Created",
    "status": "Watchlist",
    "genres": "Genres",
    "directors": "Directors, Directed by",
    "runtime": "Runtime (mins), Runtime",
    "released": "Release Date, Released",
    "title_type": "Title Type",
    "type": "Type, Media type, Kind",
    "part": "Season Number, Episode Number",
    "tags": "Tags",
    "address": "Letterboxd URI",
    "url": "URL, Link",
    "person": "userId, User, Username",
}
COLUMNS = {field: names.split(", ") for field, names in _COLUMNS.items()}
NAMING = ("title", "original_title", "imdb", "tmdb")  # the fields that can say which film a row means
KNOWN_KEYS = {column_key(name) for names in COLUMNS.values() for name in names}

_SHOW = re.compile(r"seri|episod|folge|season|show|^tv$")
_OTHER = re.compile(r"game|gioco|juego|jeu|jogo|videospiel|podcast|book|manga|comic|musi[ck].*vid|vid.*music")
_FILM = re.compile(r"movie|film|pelicula|short|corto|court|curta|video|documentary|special|especial|spezial")
_LISTS = {
    About.WATCHLIST: re.compile(r"watch ?list|\bto (?:watch|see)\b"),
    About.SEEN: re.compile(r"(?<!not )\b(?:watched|seen|check ?ins?|history|diary)\b"),
}
STATUSES = {"completed": About.SEEN, "plan to watch": About.WATCHLIST}  # Simkl's


def layout_of(header: Header) -> Layout:
    keys = set(header.keys)
    fitting = (one for one in LAYOUTS if set(map(column_key, (one.rating, *one.marks))) - {""} <= keys)
    return next(fitting, Layout(OWN_SHEET))


def list_named(file: str) -> About | None:
    """A service's lists all have the same columns, so only a file's name tells which it is."""
    named = [about for about, words in _LISTS.items() if words.search(fold(file))]
    return named[0] if len(named) == 1 else None


def kind_of(text: dict[str, str]) -> tuple[bool | None, str]:
    """Whether a row is a film, or None if that is open; and, unless it is, what it is instead."""
    kind = fold(text.get("title_type") or text.get("type", ""))
    if text.get("part") or _SHOW.search(kind) or re.search(r"/(?:tv|shows)/", text.get("url", "")):
        return False, "a TV show or series"
    if _OTHER.search(kind):
        return False, "not a film"
    # A sheet's own Type may be anything, such as a genre. Services list anime films and series together.
    is_open = kind == "anime" or (text.get("title_type") and not _FILM.search(kind))
    return (None, "it may not be a film") if is_open else (True, "")
