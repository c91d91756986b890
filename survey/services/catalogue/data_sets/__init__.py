"""Bringing a data set into the site.

The data set is read and checked whole before anything is written. Writing goes in short transactions, so
that raters are never locked out, and adds only what is missing: running it again finishes an interrupted
import and otherwise changes nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from recommender.dataset import Dataset
from recommender.progress import Progress, silent
from recommender.readers.datasets.terms import Terms
from recommender.readers.tables.cells import tidy
from survey.models import DataTerms, RaterSource
from survey.services.catalogue.data_sets import films, raters
from survey.services.catalogue.data_sets.matching import film_ids, match_films
from survey.services.catalogue.data_sets.sources import choose_source, labelled
from survey.services.operations.locks import exclusive


@dataclass(frozen=True)
class Report:
    """What an import added or changed."""

    films: int
    films_matched: int  # already here
    film_tags: int
    raters: int
    ratings: int
    taggings: int
    shelf_notes: int  # tags that were hidden
    source: str  # the label of its raters, by which a later import can update them


def import_dataset(
    data: Dataset,
    name: str,
    progress: Progress = silent,
    *,
    terms: Sequence[Terms] = (),
    update: str = "",
    new_raters: bool = False,
    simulated: bool = False,
    little_known: Sequence[Any] = (),
) -> Report:
    """`name` is the data set's, and labels its raters.

    `update` is the label of earlier raters whose ratings it may replace. `new_raters` says that its raters
    are not those whom they merely resemble. A private film that is among the ids in `little_known` is not
    approved: that the sample has it would tell everyone that a member does.
    """
    name, people = tidy(name)[:200], raters.ImportedRaters()
    with exclusive("import"):
        progress("Importing films", 0, len(data.catalogue))
        matches = match_films(data)
        source = choose_source(data, film_ids(matches), name, update, new_raters)
        needs_source = source is None and len(data.user_ids) > 0
        _keep_terms(name, terms, is_new=needs_source or not all(match.existing for match in matches))
        catalogue = films.import_catalogue(data, matches, progress, little_known)
        if needs_source:
            source = RaterSource.objects.create(name=name, simulated=simulated, implicit=data.implicit)
        if source:
            people = raters.import_raters(data, catalogue, source, progress)
    return Report(
        films=catalogue.added,
        films_matched=len(data.catalogue) - catalogue.added,
        film_tags=catalogue.links_added,
        raters=people.raters,
        ratings=people.ratings,
        taggings=people.taggings,
        shelf_notes=catalogue.shelf_notes,
        source=next((label for label, known in labelled().items() if known == source), ""),
    )


def _keep_terms(name: str, terms: Sequence[Terms], is_new: bool) -> None:
    """Before any of the data. A data set that was only renamed is not listed again."""
    for inherited, text in terms:
        if is_new or not DataTerms.objects.filter(text=text).exists():
            DataTerms.objects.get_or_create(name=inherited[:200] or name, text=text)
