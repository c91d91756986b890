"""Finding films."""

from django.db.models import Q, QuerySet

from recommender import titles
from survey.models import Genre, Item

ORDERS = {"popular": ("-rating_count", "pk"), "title": ("sort_title", "pk")}
MOST_WORDS = 20


def films(*, query: str = "", genre: Genre | None = None, order: str = "popular") -> QuerySet[Item]:
    found = matching(Item.objects.filter(retired=False), query)
    if genre is not None:
        found = found.filter(genres=genre)
    return found.order_by(*ORDERS[order])


def matching(items: QuerySet[Item], query: str) -> QuerySet[Item]:
    """Those having every word of the query in a title, or as their year."""
    words = titles.fold(query).split()[:MOST_WORDS]
    if query.strip() and not words:
        return items.filter(title__contains=query.strip().replace("\0", " "))
    for word in words:
        is_year = len(word) == 4 and word.isascii() and word.isdigit()
        items = items.filter(Q(search_text__contains=word) | (Q(year=int(word)) if is_year else Q()))
    return items
