"""Merging, retiring and deleting films."""

from collections import Counter
from collections.abc import Iterable

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from recommender.errors import InputError
from survey.models import Item, ItemAlias, Rating, StudyFilm
from survey.models.catalogue.films import imdb_alias, merged_alias, title_alias, wikidata_alias
from survey.services.catalogue import facts, member_films
from survey.services.catalogue.data_sets.matching import film_name
from survey.services.catalogue.film_editing import set_credits
from survey.services.catalogue.merging import absorb, merging
from survey.services.engine import changes
from survey.services.studies import outcomes


def merge_films(keep: Item, others: Iterable[Item]) -> Item:
    """`keep` takes all that names the others, and the details that it lacks. They are deleted."""
    with merging(keep, others) as (survivor, losers), outcomes.unchanged_by_merge([survivor, *losers]):
        _remember_names(survivor, losers)
        films = [survivor, *losers]
        _share_title(films)
        survivor.awaits_review = all(film.awaits_review for film in films)
        survivor.private = all(film.private for film in films)
        directors = [name for film in films for name in film.directors]
        cast = [name for film in films for name in film.cast]
        for loser in losers:
            absorb(survivor, loser)
            _take_facts(survivor, loser)
            survivor.upload_digest = survivor.upload_digest or loser.upload_digest
            survivor.tmdb_image_url = survivor.tmdb_image_url or loser.tmdb_image_url
            survivor.tmdb_fetched = min(
                filter(None, [survivor.tmdb_fetched, loser.tmdb_fetched]), default=None
            )
        survivor.save()
        set_credits(survivor, directors, cast)
        member_films.settle(Item.objects.filter(pk=survivor.pk), wait=False)
    keep.refresh_from_db()
    return keep


def _share_title(films: list[Item]) -> None:
    """So that an id which stood for a title becomes neither the survivor's title nor another of them."""
    title = min(films, key=facts.is_untitled).title
    for film in filter(facts.is_untitled, films):
        film.title = title
        film.fold_titles()


def _take_facts(survivor: Item, loser: Item) -> None:
    known = facts.Facts(
        loser.title,
        other_titles=loser.other_titles.splitlines(),
        countries=loser.country_names,
        **{name: getattr(loser, name) for name in (*facts.FIELDS, "synopsis", "synopsis_url")},
    )
    facts.fill_fields(survivor, known)
    survivor.edited = survivor.edited or loser.edited


def _remember_names(survivor: Item, losers: list[Item]) -> None:
    """So that their addresses, and importing any of them again, lead to the survivor."""
    keys = [merged_alias(loser.pk) for loser in losers]
    keys += [imdb_alias(loser.imdb_number) for loser in losers if loser.imdb_number]
    keys += [wikidata_alias(loser.wikidata_number) for loser in losers if loser.wikidata_number]
    ItemAlias.objects.filter(key__in=keys).delete()
    films = [survivor, *losers]
    strangers = Item.objects.filter(sort_title__in=[film.sort_title for film in films])
    shared = {film_name(film) for film in strangers if film not in films}
    for name, count in Counter(map(film_name, films)).items():
        keys += [] if name in shared else [title_alias(name, place + 1) for place in range(count)]
    ItemAlias.objects.bulk_create([ItemAlias(key=key, item=survivor) for key in keys], ignore_conflicts=True)


@transaction.atomic
def set_retired(films: QuerySet[Item], retired: bool) -> int:
    count = Item.objects.filter(pk__in=films.values("pk")).exclude(retired=retired).update(retired=retired)
    changes.catalogue_changed()
    return count


def check_deletable(films: Iterable[Item]) -> None:
    if rated := Rating.objects.filter(item__in=films).values_list("item", flat=True)[:1]:
        raise InputError(
            _("%(film)s has ratings. Retire it instead: it then leaves every list, and its ratings stay.")
            % {"film": Item.objects.get(pk=rated[0])}
        )
    # Its places in the participants' lists would go with it.
    if studied := StudyFilm.objects.filter(item__in=films, study__first_joined__isnull=False).first():
        raise InputError(
            _("%(film)s is in a study that people have joined. Retire it instead.") % {"film": studied.item}
        )
