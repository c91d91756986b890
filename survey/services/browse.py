"""Finding films."""

from collections.abc import Sequence
from typing import Any

from django.db.models import F, Q, QuerySet

from recommender.dataset import fold_tag
from survey.models import Genre, GenredItem, Item, SiteState, Tag, TaggedItem, Tagging, User
from survey.models.catalogue import YEARS
from survey.models.ratings import is_public
from survey.services import search
from survey.services.memo import Memo

ORDERS: dict[str, tuple[Any, ...]] = {
    "popular": ("-rating_count", "pk"),
    "title": ("sort_title", "pk"),
    "newest": (F("year").desc(nulls_last=True), "-rating_count", "pk"),
}
SHELF_ORDERS = {"date": "timestamp", "stars": "stars", "title": "item__sort_title", "year": "item__year"}
DECADES = YEARS[::10]
MOST_TAGS = 10

_decades: Memo[list[int]] = Memo(1)


def films(*, query: str = "", genre: Genre | None = None, order: str = "popular") -> QuerySet[Item]:
    found = matching(Item.objects.filter(retired=False), query)
    if genre is not None:
        found = found.filter(genres=genre)
    return found.order_by(*ORDERS[order])


def find(
    user: User,
    *,
    query: str = "",
    genre: Genre | None = None,
    tags: Sequence[str] = (),
    decade: int = 0,
    unrated: bool = False,
    order: str = "",
) -> QuerySet[Item] | search.Ranked:
    """Films that pass every filter. With no order, the best match comes first, or else the most rated."""
    found = films(genre=genre, order=order or "popular")
    for tag in tags:
        found = found.filter(pk__in=tagged_ids(tag, user))
    if decade:
        found = found.filter(year__range=(decade, decade + 9))
    if unrated:
        found = found.exclude(pk__in=user.ratings.values("item"))
    if query.strip() and not order:
        return search.Ranked(found, search.matches(query))
    return matching(found, query)


def matching(items: QuerySet[Item], query: str) -> QuerySet[Item]:
    """Those that the search finds, in the order that they had."""
    return items.filter(pk__in=search.matches(query).subquery) if query.strip() else items


def tagged_ids(text: str, user: User | None = None) -> QuerySet[Any]:
    """Films that carry this tag or genre in public, or that `user` put it on. A hidden tag is on none."""
    name = fold_tag(text)
    tag = Tag.objects.filter(name=name).exclude(status=Tag.Status.HIDDEN).values("pk")
    visible = Q(public=True) | Q(user=user) if user else Q(public=True)
    typed = Tagging.objects.filter(tag__in=tag).alias(public=is_public()).filter(visible)
    keywords, genres = TaggedItem.objects.filter(tag__in=tag), GenredItem.objects.filter(genre__tag=name)
    return keywords.values("item").union(genres.values("item"), typed.values("item"), all=True)


def shelf(rows: QuerySet[Any], query: str, order: str) -> QuerySet[Any]:
    """Someone's ratings or watchlist, searched and sorted. A minus before the order reverses it."""
    if query:
        rows = rows.filter(item__in=search.matches(query).subquery)
    field = F(SHELF_ORDERS[order.lstrip("-")])
    first = field.desc(nulls_last=True) if order.startswith("-") else field.asc(nulls_last=True)
    return rows.prefetch_related("item").order_by(first, "pk" if order == "date" else "-pk")


def decades() -> list[int]:
    """Those that have a film."""

    def read() -> list[int]:
        years = Item.objects.filter(retired=False).values_list("year", flat=True).distinct()
        return sorted({year - year % 10 for year in years if year})

    return _decades.get(SiteState.objects.values_list("catalogue_changes", flat=True).first(), read)
