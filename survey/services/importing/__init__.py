"""Bringing a data set into the site.

The data set is read and checked whole before anything is written. Writing goes in short transactions, so
that raters are never locked out, and adds only what is missing: running it again finishes an interrupted
import and otherwise changes nothing.
"""

from dataclasses import dataclass

from recommender.dataset import Dataset
from recommender.progress import Progress, silent
from survey.services.importing import films, raters
from survey.services.locks import exclusive


@dataclass(frozen=True)
class Report:
    """What an import added or changed."""

    films: int
    films_matched: int  # already here
    film_tags: int
    raters: int
    ratings: int
    taggings: int


def import_dataset(
    data: Dataset, name: str, progress: Progress = silent, *, simulated: bool = False
) -> Report:
    """`name` is the data set's, and labels its raters."""
    with exclusive("import"):
        catalogue = films.import_catalogue(data, progress)
        people = raters.import_raters(data, catalogue, name, simulated, progress)
    return Report(
        films=catalogue.added,
        films_matched=len(data.catalogue) - catalogue.added,
        film_tags=catalogue.links_added,
        raters=people.raters,
        ratings=people.ratings,
        taggings=people.taggings,
    )
