"""What deleting films, tags or genres would take from others, as {description: how many}."""

from typing import Any

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from survey.models import (
    Dismissal,
    Genre,
    GenreAlias,
    GenredItem,
    Item,
    Poster,
    Rating,
    Seen,
    SteeredTag,
    Study,
    StudyFilm,
    Tag,
    TagAlias,
    TaggedItem,
    Tagging,
    Unseen,
    Watchlist,
)


def of(rows: QuerySet[Any]) -> dict[str, int]:
    kinds: dict[type, Any] = {Item: _of_films, Tag: _of_tags, Genre: _of_genres}
    lost = kinds[rows.model](rows)
    return {what: count for what, found in lost.items() if (count := found.count())}


def are_forbidden(rows: QuerySet[Any], editor: Any) -> bool:
    """People's own tags go with a film or tag, and deleting those takes a permission of its own."""
    if rows.model is Genre or editor.has_perm("survey.delete_tagging"):
        return False
    return rows.filter(taggings__isnull=False).exists()


def _of_films(films: QuerySet[Item]) -> dict[str, QuerySet[Any]]:
    fixed = StudyFilm.objects.filter(item__in=films).values("study")
    return {
        _("Ratings"): Rating.objects.filter(item__in=films),
        _("Watchlists that lose a film"): Watchlist.objects.filter(item__in=films).values("user").distinct(),
        _("People’s own tags"): Tagging.objects.filter(item__in=films),
        _("“Not interested” marks"): Dismissal.objects.filter(item__in=films),
        _("“Seen” marks"): Seen.objects.filter(item__in=films),
        _("“Not seen” answers"): Unseen.objects.filter(item__in=films),
        _("Uploaded posters"): Poster.objects.filter(item__in=films),
        _("Studies that lose a film"): Study.objects.filter(pk__in=fixed),
    }


def _of_tags(tags: QuerySet[Tag]) -> dict[str, QuerySet[Any]]:
    keywords, typed = TaggedItem.objects.filter(tag__in=tags), Tagging.objects.filter(tag__in=tags)
    names = tags.exclude(name__in=Genre.objects.values("tag"))
    return {
        _("Films that lose a tag"): Item.objects.filter(
            Q(pk__in=keywords.values("item")) | Q(pk__in=typed.values("item"))
        ),
        _("People’s own tags"): typed,
        _("People whose steering loses a tag"): _steerers(names.values("name")),
        _("Former spellings"): TagAlias.objects.filter(tag__in=tags),
    }


def _of_genres(genres: QuerySet[Genre]) -> dict[str, QuerySet[Any]]:
    names = genres.exclude(tag__in=Tag.objects.values("name"))
    return {
        _("Films that lose a genre"): GenredItem.objects.filter(genre__in=genres).values("item").distinct(),
        _("People whose steering loses a genre"): _steerers(names.values("tag")),
        _("Studies that lose a genre"): Study.objects.filter(genres__in=genres).distinct(),
        _("Former spellings"): GenreAlias.objects.filter(genre__in=genres),
    }


def _steerers(names: QuerySet[Any]) -> QuerySet[Any]:
    """Steering goes by name, so it is lost only where no tag or genre of that name remains."""
    return SteeredTag.objects.filter(tag__in=names).values("steering").distinct()
