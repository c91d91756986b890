"""An editor's save of a film, whose genres, keywords and people are given by name."""

from collections.abc import Iterable, Sequence
from typing import Any
from urllib.parse import urlsplit

from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from recommender.dataset import fold_tag
from recommender.errors import InputError
from recommender.titles.normalising import fold
from survey.models import Credit, Genre, Item, Tag
from survey.models.catalogue.films import TAG_LENGTH
from survey.models.catalogue.spellings import genre_respellings, tag_respellings
from survey.services.catalogue import facts, tmdb
from survey.services.engine import changes
from survey.services.ratings.own_tags import checked

MOST_PEOPLE, LONGEST_SYNOPSIS = 100, 5000  # the first also for countries
_FOLDED_FIELD = {Genre: "tag", Tag: "name"}


@transaction.atomic
def save(
    item: Item,
    genres: Sequence[str] | None = None,
    tags: Sequence[str] | None = None,
    directors: Sequence[str] | None = None,
    cast: Sequence[str] | None = None,
) -> Item:
    """A list replaces the film's own, and None leaves it. New names are created; former ones are followed."""
    for field, site in (("imdb_number", "IMDb"), ("wikidata_number", "Wikidata")):
        number = getattr(item, field)
        if number and (other := Item.objects.filter(**{field: number}).exclude(pk=item.pk).first()):
            twin = {"id": other.pk, "film": other, "site": site}
            raise InputError(_("Film %(id)d, %(film)s, has that %(site)s id.") % twin)
    item.edited = item.edited or not facts.is_untitled(item)  # a lookup may still give it its title
    if not item.synopsis:
        item.synopsis_url = ""
    tmdb.forget_if_ids_changed(item)
    try:
        item.save()
    except IntegrityError:  # another request took it since
        raise InputError(_("Another film has that IMDb or Wikidata id.")) from None
    if genres is not None:
        _set_labels(item.genres, genres)
    if tags is not None:
        _set_labels(item.tags, tags)
    if directors is not None or cast is not None:
        _set_people(item, directors, cast)
    changes.catalogue_changed()
    return item


def _set_people(item: Item, directors: Sequence[str] | None, cast: Sequence[str] | None) -> None:
    """The tags that stand for the leading people follow the change."""
    old = (item.directors, item.cast)
    new = old[0] if directors is None else directors, old[1] if cast is None else cast
    set_credits(item, *new)
    before, after = (
        {fold_tag(name) for people in roles for name in people[: facts.PEOPLE_AS_TAGS]}
        for roles in (old, new)
    )
    item.tags.remove(*item.tags.filter(name__in=before - after))
    facts.link([(item, facts.Facts(tags=sorted(after - before)))])


def set_credits(item: Item, directors: Iterable[str], cast: Iterable[str]) -> None:
    """All are written anew, since their ids give the order of billing."""
    item.credits.all().delete()
    Credit.objects.bulk_create(
        facts.credits_of(item, Credit.Role.DIRECTOR, directors)
        + facts.credits_of(item, Credit.Role.CAST, cast)
    )


def check_names(texts: Iterable[str]) -> list[str]:
    """Of people or countries: tidied, without blanks or repeats."""
    names: dict[str, str] = {}
    for name in filter(None, (" ".join(text.split()) for text in texts)):
        if not fold(name) or not name.replace("\u200c", "").replace("\u200d", "").isprintable():
            raise InputError(_("“%(name)s” is not a name.") % {"name": name[:50]})
        if len(fold_tag(name)) > TAG_LENGTH:
            raise InputError(_("A name can have %(most)d characters at most.") % {"most": TAG_LENGTH})
        names.setdefault(fold(name), name)
    if len(names) > MOST_PEOPLE:
        raise InputError(_("Give %(most)d names at most.") % {"most": MOST_PEOPLE})
    return list(names.values())


def check_synopsis_url(address: str, item: Item | None) -> str:
    """The film's page credits it to Wikipedia."""
    is_new = address and not (item and address == item.synopsis_url)
    if is_new and not (urlsplit(address).hostname or "").endswith(".wikipedia.org"):
        raise InputError(_("Give the address of a Wikipedia article, or none if the words are your own."))
    return address


def labels_named(model: Any, texts: Sequence[str]) -> list[Any]:
    """The genres or tags of these present or former names. The new ones are not saved yet."""
    key, respelt = _FOLDED_FIELD[model], genre_respellings() if model is Genre else tag_respellings()
    typed = {respelt.get(name := checked(text), name): " ".join(text.split()) for text in texts}
    known = model.objects.in_bulk(typed, field_name=key)
    return [known.get(name) or model(**{"name": text, key: name}) for name, text in typed.items()]


def _set_labels(related: Any, texts: Sequence[str]) -> None:
    labels = labels_named(related.model, texts)
    rows, key = related.model.objects, _FOLDED_FIELD[related.model]
    rows.bulk_create([label for label in labels if not label.pk], ignore_conflicts=True)
    related.set(rows.filter(**{f"{key}__in": [getattr(label, key) for label in labels]}))


def check_image_url(address: str, item: Item | None) -> str:
    """An http address that a data set brought may stay."""
    if address.lower().startswith("http:") and not (item and address == item.image_url):
        raise InputError(_("An http:// image would not load. Give an https:// address."))
    return address
