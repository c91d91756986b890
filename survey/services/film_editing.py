"""Saving a film whose genres and keywords are given by name."""

from collections.abc import Sequence

from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from recommender.errors import InputError
from survey.models import Genre, Item, Tag
from survey.models.spellings import genre_respellings, tag_respellings
from survey.services import changes
from survey.services.catalogue.labels import checked


@transaction.atomic
def save(item: Item, genres: Sequence[str] | None = None, tags: Sequence[str] | None = None) -> Item:
    """A list replaces the film's own, and None leaves it. New names are created; former ones are followed."""
    twin = Item.objects.filter(imdb_number=item.imdb_number).exclude(pk=item.pk)
    if item.imdb_number and (other := twin.first()):
        raise InputError(_("Film %(id)d, %(film)s, has that IMDb id.") % {"id": other.pk, "film": other})
    try:
        item.save()
    except IntegrityError:  # another request took it since
        raise InputError(_("Another film has that IMDb id.")) from None
    if genres is not None:
        names = _present(genres, genre_respellings())
        Genre.objects.bulk_create([Genre(tag=tag, name=names[tag]) for tag in names], ignore_conflicts=True)
        item.genres.set(Genre.objects.filter(tag__in=names))
    if tags is not None:
        names = _present(tags, tag_respellings())
        Tag.objects.bulk_create([Tag(name=name) for name in names], ignore_conflicts=True)
        item.tags.set(Tag.objects.filter(name__in=names))
    changes.catalogue_changed()
    return item


def _present(typed: Sequence[str], respellings: dict[str, str]) -> dict[str, str]:
    """Each folded, present name, with how it was typed."""
    return {respellings.get(name := checked(text), name): text for text in typed}
