"""Finding films."""

from django.db.models import Q, QuerySet

from recommender import titles
from survey.models import Genre, Item

ORDERS = {"popular": ("-rating_count", "pk"), "title": ("sort_title", "pk")}
MOST_WORDS = 20


def films(*, query: str = "", genre: Genre | None = None, order: str = "popular") -> QuerySet[Item]:
    """Listed films having every word of the query in a title, or as their year."""
    found = Item.objects.filter(retired=False)
    words = titles.fold(query).split()[:MOST_WORDS]
    if query.strip() and not words:
        return found.filter(title__contains=query.strip().replace("\0", " ")).order_by(*ORDERS[order])
    for word in words:
        is_year = len(word) == 4 and word.isascii() and word.isdigit()
        found = found.filter(Q(search_text__contains=word) | (Q(year=int(word)) if is_year else Q()))
    if genre is not None:
        found = found.filter(genres=genre)
    return found.order_by(*ORDERS[order])
