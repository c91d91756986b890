"""Everything that the site holds about one person, as files."""

import csv
import io
import json
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from django.apps import apps
from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import QuerySet
from django.utils.text import get_valid_filename

from recommender.readers.personal.own_data import FACT_COLUMNS
from recommender.titles.normalising import imdb_code
from recommender.writers.spreadsheet import escape_formula, join_cell, unescape_formula
from survey.models import AddedFilm, Credit, GenredItem, Item, Tag, TaggedItem, User
from survey.models.ratings import moment
from survey.services import start
from survey.services.ratings import watchlist

# Model -> (file, the path from a row to its person). A test fails for a model in neither this nor DERIVED.
EXPORTED = {
    "survey.Rating": ("ratings.csv", "user"),
    "survey.Tagging": ("tags.csv", "user"),
    "survey.Seen": ("seen.csv", "user"),
    "survey.Unseen": ("unseen.csv", "user"),
    "survey.Watchlist": ("watchlist.csv", "user"),
    "survey.AddedFilm": ("added-films.csv", "user"),
    "survey.RatingImport": ("imports.csv", "user"),
    "survey.ImportRow": ("import-rows.csv", "batch__user"),
    "survey.RatingStep": ("import-steps.csv", "user"),
    "survey.Steering": ("steering.csv", "user"),
    "survey.SteeredTag": ("steered-tags.csv", "steering__user"),
    "survey.Dismissal": ("dismissals.csv", "steering__user"),
    "survey.Participant": ("studies.csv", "user"),
    "survey.Impression": ("study-lists.csv", "participant__user"),
    "survey.ApiToken": ("api-tokens.csv", "user"),
    "survey.Invitation": ("invitations.csv", "user"),
    "survey.Job": ("jobs.csv", "owner"),
    "admin.LogEntry": ("admin-actions.csv", "user"),
}
# A rating overrules some rows of these, which are kept only in case it is cleared.
IN_FORCE: dict[str, Callable[[User], QuerySet[Any]]] = {
    "survey.Watchlist": watchlist.entries,
    "survey.Unseen": start.skipped,
}
DERIVED = {
    "survey.StoredModel",
    "survey.StoredPatterns",
    "survey.StoredList",
    "survey.WTag",
    "survey.TagMeanWeight",
}
ACCOUNT_FIELDS = (
    "username email first_name last_name pseudonym public_name shares_ratings is_staff "
    "is_superuser date_joined last_login last_active reminded"
)
SECRET_FIELDS = {"digest", "seed"}
FILM_COLUMNS = ("title", "year", "imdb_number", "tmdb_id")

LETTERBOXD_BYTES = 1_000_000
# Letterboxd escapes quotes with a backslash and spreadsheets by doubling, so titles avoid needing either.
_NEEDS_NO_ESCAPE = str.maketrans({'"': "”", "\\": "/", "\r": " ", "\n": " "})


def everything(user: User) -> IO[bytes]:
    """A zip in a temporary file, which goes when it is closed."""
    file = tempfile.TemporaryFile()  # noqa: SIM115
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        account = {name: getattr(user, name) for name in ACCOUNT_FIELDS.split()}
        account["groups"] = list(user.groups.values_list("name", flat=True))
        archive.writestr("account.json", _json(account, indent=2))
        for label, (name, path) in EXPORTED.items():
            # The byte-order mark tells a spreadsheet that it is UTF-8.
            archive.writestr(name, "".join(_lines(_table(label, path, user))).encode("utf-8-sig"))
        for name, content in letterboxd_files(user).items():
            archive.writestr(name, content)
        for job in user.jobs.exclude(upload=""):
            if job.upload.storage.exists(job.upload.name or ""):
                name = get_valid_filename(f"{job.pk}-{job.upload_name}")
                with (
                    job.upload.open() as upload,
                    archive.open(f"uploads/{name}", "w", force_zip64=True) as copy,
                ):
                    shutil.copyfileobj(upload, copy)
    file.seek(0)
    return file


def for_letterboxd(user: User) -> tuple[str, IO[bytes]]:
    """The name and content of one CSV file or, past Letterboxd's size limit, of a zip of several."""
    files = letterboxd_files(user)
    if len(files) == 1:
        return "letterboxd.csv", io.BytesIO(files["letterboxd.csv"])
    file = io.BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    file.seek(0)
    return "letterboxd.zip", file


def letterboxd_files(user: User) -> dict[str, bytes]:
    """No WatchedDate: that would make a diary entry, and the day of rating is not the day of watching."""
    ratings = user.ratings.order_by("timestamp", "pk").values_list(
        "item__tmdb_id", "item__imdb_number", "item__title", "item__year", "stars"
    )
    rows = (
        (tmdb, _imdb_id(imdb), title.translate(_NEEDS_NO_ESCAPE), year, stars)
        for tmdb, imdb, title, year, stars in ratings
    )
    header = b"tmdbID,imdbID,Title,Year,Rating\r\n"
    parts = [bytearray(header)]
    for line in map(str.encode, _lines(rows)):
        if len(parts[-1]) + len(line) > LETTERBOXD_BYTES:
            parts.append(bytearray(header))
        parts[-1] += line
    return {f"letterboxd{f'-{n}' if n > 1 else ''}.csv": bytes(part) for n, part in enumerate(parts, 1)}


def _table(label: str, path: str, user: User) -> Iterator[Iterable[Any]]:
    """A header, then every field of their rows, with films and tags by name."""
    model, columns = apps.get_model(label), {}
    for field in model._meta.concrete_fields:
        if field.related_model is Item:
            prefix = "" if field.name == "item" and not hasattr(model, "title") else "matched_"
            columns[f"{prefix}film_id"] = field.attname
            columns |= {prefix + name: f"{field.name}__{name}" for name in FILM_COLUMNS}
        elif field.related_model is Tag:
            columns[field.name] = f"{field.name}__name"
        elif field.name != path and field.name not in SECRET_FIELDS:
            columns[field.name] = field.attname
    facts = _facts(user) if model is AddedFilm else None
    header = [name.replace("imdb_number", "imdb_id") for name in columns]
    yield header if facts is None else [*header, *FACT_COLUMNS]
    rows = IN_FORCE[label](user) if label in IN_FORCE else model._default_manager.filter(**{path: user})
    for row in rows.order_by("pk").values_list(*columns.values()):
        cells = dict(zip(columns, map(_readable, columns, row), strict=True))
        yield [*cells.values(), *(facts.get(cells["film_id"], ()) if facts else ())]


def _facts(user: User) -> dict[int, list[Any]]:
    """FACT_COLUMNS for each film that they added, from which another site can make it again."""
    films = Item.objects.filter(pk__in=user.added_films.values("item"))
    credits = Credit.objects.filter(item__in=films)
    sources = (
        GenredItem.objects.filter(item__in=films).values_list("item", "genre__name"),
        TaggedItem.objects.filter(item__in=films)
        .exclude(tag__status=Tag.Status.HIDDEN)
        .values_list("item", "tag__name"),
        *(
            credits.filter(role=role).values_list("item", "name")
            for role in (Credit.Role.DIRECTOR, Credit.Role.CAST)
        ),
    )
    names: dict[tuple[int, int], list[str]] = defaultdict(list)
    for place, pairs in enumerate(sources):
        for item, name in pairs.order_by("pk"):
            names[item, place].append(name)
    return {
        film.pk: [
            _joined(film.other_titles.splitlines()),
            *(_joined(names[film.pk, place]) for place in range(len(sources))),
            _joined(film.countries.splitlines()),
            film.wikidata_id,
            film.synopsis,
            film.synopsis_url,
            film.runtime,
        ]
        for film in films
    }


def _joined(names: list[str]) -> str:
    return unescape_formula(join_cell(names))  # every cell is escaped as it is written


def _readable(column: str, value: Any) -> Any:
    if column.endswith("imdb_number"):
        return _imdb_id(value)
    if column.endswith("timestamp"):
        return moment(value)
    return _json(value) if isinstance(value, dict | list) else value


def _imdb_id(number: int | None) -> str:
    return imdb_code(number) if number else ""


def _json(value: Any, indent: int | None = None) -> str:
    return json.dumps(value, cls=DjangoJSONEncoder, ensure_ascii=False, indent=indent)


class _Echo:
    def write(self, line: str) -> str:
        return line


def _lines(rows: Iterable[Iterable[Any]]) -> Iterator[str]:
    writer = csv.writer(_Echo())
    for row in rows:
        yield writer.writerow([escape_formula(cell) if isinstance(cell, str) else cell for cell in row])
