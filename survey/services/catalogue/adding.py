"""Adding one film by hand."""

import re
from dataclasses import replace

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from recommender.errors import InputError
from survey.models import Item, User
from survey.services.catalogue import member_films
from survey.services.catalogue.facts import Facts
from survey.services.ratings import saving

MOST_NAMES = 20  # genres, or directors
FIRST_FILMS, YEARS_AHEAD = 1870, 2

_IMDB = re.compile(r"(?:\S*imdb\.com/(?:\w+/)?title/)?tt0*([1-9][0-9]{0,8})(?:[/?#]\S*)?", re.IGNORECASE)
_WIKIDATA = re.compile(r"(?:\S*wikidata\.org/\w+/Q|Q(?=[0-9]{3}))([1-9][0-9]{0,11})")  # "Q2" may be a title
_DATED = re.compile(r"(.*[^\s,]),? (\()?([0-9]{4})(?(2)\))")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u200b\ufeff]")


@transaction.atomic
def add_film(user: User, given: Facts, stars: float | None = None) -> tuple[Item, bool]:
    """The film as the site has it, and whether it is new."""
    given = replace(
        given,
        title=_tidy(given.title),
        genres=[*map(_tidy, given.genres)],
        directors=[*filter(None, map(_tidy, given.directors))],
    )
    if not (given.imdb_number or given.wikidata_number or (given.title and given.year)):
        raise InputError(_("Give the film’s title and year, or its IMDb or Wikidata id."))
    ((item, is_new),) = member_films.add(user, [given])
    if stars:
        saving.rate(user, item, stars)
    item.refresh_from_db()
    return item, is_new


def named(text: str, year: int | None = None) -> Facts:
    """From a title, or from the film's id or address at IMDb or Wikidata."""
    if found := _IMDB.fullmatch(text):
        return Facts(imdb_number=int(found[1]), year=year)
    if found := _WIKIDATA.fullmatch(text):
        return Facts(wikidata_number=int(found[1]), year=year)
    return Facts(title=text, year=year)


def title_and_year(query: str) -> tuple[str, int | None]:
    """A guess for someone to correct. In "blade runner 2049" the number is too late to be the year."""
    query = _tidy(query)
    dated = _DATED.fullmatch(query)
    if dated and FIRST_FILMS <= int(dated[3]) <= timezone.now().year + YEARS_AHEAD:
        return dated[1], int(dated[3])
    return query, None


def _tidy(text: str) -> str:
    return " ".join(_CONTROLS.sub(" ", text).split())
