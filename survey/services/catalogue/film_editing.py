"""Saving a film whose genres and keywords are given by name."""

from collections.abc import Sequence
from typing import Any

from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from recommender.errors import InputError
from survey.models import Genre, Item, Tag
from survey.models.catalogue.spellings import genre_respellings, tag_respellings
from survey.services.catalogue import tmdb
from survey.services.engine import changes
from survey.services.ratings.own_tags import checked

_FOLDED_FIELD = {Genre: "tag", Tag: "name"}


@transaction.atomic
def save(item: Item, genres: Sequence[str] | None = None, tags: Sequence[str] | None = None) -> Item:
    """A list replaces the film's own, and None leaves it. New names are created; former ones are followed."""
    twin = Item.objects.filter(imdb_number=item.imdb_number).exclude(pk=item.pk)
    if item.imdb_number and (other := twin.first()):
        raise InputError(_("Film %(id)d, %(film)s, has that IMDb id.") % {"id": other.pk, "film": other})
    tmdb.forget_if_ids_changed(item)
    try:
        item.save()
    except IntegrityError:  # another request took it since
        raise InputError(_("Another film has that IMDb id.")) from None
    if genres is not None:
        _set_labels(item.genres, genres)
    if tags is not None:
        _set_labels(item.tags, tags)
    changes.catalogue_changed()
    return item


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
