"""A study as a zip: its participants' ratings as a data set, and its own tables under study/."""

import csv
import json
import tempfile
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from recommender.writers.spreadsheet import escape_formula
from survey.models import Impression, Study, User
from survey.models.studies import SIDES
from survey.services.catalogue import data_export
from survey.services.engine import algorithm_choice
from survey.services.studies import outcomes

COLUMNS = {
    "subset.csv": "movieId",
    "arms.csv": "userId arm side consented listed finished",
    "impressions.csv": "userId arm rank movieId shown already_saved",
    "outcomes.csv": "userId arm rank movieId outcome stars time",
    "answers.csv": "userId arm question answer",
    "closing.csv": "userId preferred comment",
    "consents.csv": "userId consented wording",
}


def archive(study: Study) -> IO[bytes]:
    """In a temporary file. None is kept, so that a withdrawal leaves no copy on the site."""
    file = tempfile.TemporaryFile()  # noqa: SIM115
    with tempfile.TemporaryDirectory() as scratch, ZipFile(file, "w", ZIP_DEFLATED) as packed:
        folder = Path(scratch)
        numbers = data_export.write_dataset(folder, users=User.objects.filter(participations__study=study))
        (folder / "study").mkdir()
        tables: dict[str, list[Iterable[Any]]] = {name: [] for name in COLUMNS}
        for name, row in _rows(study, numbers):
            tables[name].append(map(_cell, row))
        for name, rows in tables.items():
            with (folder / "study" / name).open("w", encoding="utf-8", newline="") as stream:
                csv.writer(stream).writerows([COLUMNS[name].split(), *rows])
        for path in sorted(folder.rglob("*.*")):
            packed.write(path, path.relative_to(folder))
        packed.writestr("study/design.json", json.dumps(_design(study), ensure_ascii=False, indent=2))
    file.seek(0)
    return file


def _rows(study: Study, numbers: dict[int, int]) -> Iterator[tuple[str, tuple[Any, ...]]]:
    films, names = data_export.film_numbers(), study.algorithms
    for item in study.films.order_by("pk").values_list("item", flat=True):
        yield "subset.csv", (films[item],)
    # Someone who joined while the ratings were being written has no number, and is left out.
    people = {numbers[one.user_id]: one for one in study.participants.all() if one.user_id in numbers}
    for number, person in sorted(people.items()):
        yield "consents.csv", (number, person.consented, person.consent)
        for side, arm in zip(SIDES if study.is_side_by_side else [""], person.arms, strict=True):
            yield "arms.csv", (number, names[arm], side, person.consented, person.listed, person.finished)
        for arm, given in zip(person.arms, person.answers, strict=False):
            for statement, answer in zip(study.statements, given, strict=False):
                yield "answers.csv", (number, names[arm], statement, answer)
        if person.finished:
            preferred = person.preference if person.preferred_arm is None else names[person.preferred_arm]
            yield "closing.csv", (number, preferred, person.comment)
    numbered = {person.pk: number for number, person in people.items()}
    for place in outcomes.observed(Impression.objects.filter(participant__study=study)):
        if place.participant_id not in numbered:
            continue
        key = (numbered[place.participant_id], names[place.arm], place.rank, films[place.item_id])
        yield "impressions.csv", (*key, place.shown, int(place.already_saved))
        if place.stars:
            yield "outcomes.csv", (*key, "rated", place.stars, place.rated)
        for outcome, time in (("saved", place.saved), ("dismissed", place.dismissed)):
            if time:
                yield "outcomes.csv", (*key, outcome, None, time)


def _design(study: Study) -> dict[str, Any]:
    parameters = algorithm_choice.parameters()
    plain = ("name", "design", "algorithms", "minimum_ratings", "list_length", "subset", "statements")
    return {name: getattr(study, name) for name in plain} | {
        "parameters_at_export": {name: parameters.get(name, {}) for name in study.algorithms}
    }


def _cell(value: Any) -> Any:
    if isinstance(value, datetime):
        return int(value.timestamp())
    return escape_formula(value) if isinstance(value, str) else value
