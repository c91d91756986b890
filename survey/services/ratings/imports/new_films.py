"""The films that an import adds to the catalogue, and takes away again."""

from typing import Any

import numpy as np
from django.db.models import Q, QuerySet

from survey.models import AddedFilm, ImportRow, RatingImport
from survey.models.catalogue.films import LONGEST_RUNTIME, TAG_LENGTH, TITLE_LENGTH, URL_LENGTH, YEARS
from survey.services.catalogue import member_films
from survey.services.catalogue.facts import Facts
from survey.services.operations import bulk
from survey.services.ratings.imports import sources

MOST_NAMES = 50  # of a film's genres, directors and so on, each
LONGEST_SYNOPSIS = 5000  # as in the film form


def fitted(facts: dict[str, Any]) -> dict[str, Any]:
    """Without what a film's fields cannot hold."""
    kept = dict(facts)
    for name, value in facts.items():
        if isinstance(value, list):
            longest = TITLE_LENGTH if name == "other_titles" else TAG_LENGTH
            kept[name] = [text for text in value if 0 < len(text) <= longest][:MOST_NAMES]
    fits = {
        "year": facts.get("year") in YEARS,
        "runtime": facts.get("runtime", 0) <= LONGEST_RUNTIME,
        "synopsis": len(facts.get("synopsis", "")) <= LONGEST_SYNOPSIS,
        "synopsis_url": len(facts.get("synopsis_url", "")) <= URL_LENGTH,
    }
    return {name: value for name, value in kept.items() if fits.get(name, True)}


def add(batch: RatingImport, rows: QuerySet[ImportRow]) -> None:
    """Give a film to each row that adds one. Another member's private film is joined."""
    # A film that some member added must stay for as long as this import does.
    user, found = batch.user, rows.filter(item__awaits_review=True).values_list("item", flat=True)
    sources.share(batch, user.added_films.filter(item__in=found))
    AddedFilm.objects.bulk_create(
        AddedFilm(user=user, item_id=film, added_by_imports=[batch.pk])
        for film in set(found.exclude(item__in=user.added_films.values("item")))
    )
    wanted = dict(rows.filter(adds_film=True, item=None).order_by("pk").values_list("pk", "facts"))
    if wanted:
        films = member_films.add(user, [Facts(**facts or {}) for facts in wanted.values()], batch.pk)
        bulk.update(ImportRow, "item_id", np.array(list(wanted)), np.array([film.pk for film, _ in films]))


def remove(batch: RatingImport, films: Q) -> None:
    """Call it once the import's ratings, tags and entries have gone, since a film in use stays."""
    had = dict(batch.user.added_films.filter(films).values_list("pk", "item"))
    gone = sources.withdraw(batch, batch.user.added_films.filter(films))
    for ids in bulk.chunks(gone):
        AddedFilm.objects.filter(pk__in=ids).delete()
    member_films.release([had[pk] for pk in gone])
