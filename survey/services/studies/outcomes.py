"""What people did about the films that they were shown.

It is read from their ratings, watchlist and dismissals, so no page, API call or import can miss the log.
A listed film was neither rated nor dismissed when it was drawn, so any such row came afterwards, unless a
merge brought it from another film.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from django.db.models import F, OuterRef, QuerySet, Subquery

from survey.models import Dismissal, Impression, Item, Rating, Watchlist
from survey.models.ratings import moment

FIELDS = ("stars", "rated", "saved", "dismissed")


def observed(impressions: QuerySet[Impression]) -> list[Impression]:
    """With FIELDS as they were settled on finishing or, for people still under way, as they are now."""
    rows = _with_current_rows(impressions)
    for row in rows:
        if not row.settled:
            for outcome, values in _current(row).items():
                if row.after_merge.get(outcome) != _mark(values):
                    vars(row).update(values)
    return rows


@contextmanager
def unchanged_by_merge(films: Sequence[Item]) -> Iterator[None]:
    """Merge the films inside this. What people do afterwards counts; what the merge moves does not."""
    under_way = Impression.objects.filter(participant__finished=None)
    places = under_way.filter(item__in=[film.pk for film in films])
    before = {row.pk: row for row in observed(places)}
    yield
    for row in _with_current_rows(places):
        before[row.pk].after_merge = {outcome: _mark(values) for outcome, values in _current(row).items()}
    under_way.bulk_update(before.values(), [*FIELDS, "after_merge"])


def _with_current_rows(impressions: QuerySet[Impression]) -> list[Any]:
    person, item = OuterRef("participant__user"), OuterRef("item")
    rating = Rating.objects.filter(user=person, item=item)
    rows = impressions.annotate(
        settled=F("participant__finished"),
        stars_now=Subquery(rating.values("stars")),
        rated_now=Subquery(rating.values("timestamp")),
        saved_now=Subquery(Watchlist.objects.filter(user=person, item=item).values("timestamp")),
        dismissed_now=Subquery(Dismissal.objects.filter(steering=person, item=item).values("created")),
    )
    return list(rows.order_by("participant", "arm", "rank"))


def _current(row: Any) -> dict[str, dict[str, Any]]:
    """For each outcome, its FIELDS as the person's rows give them."""
    return {
        "rated": {"stars": row.stars_now, "rated": moment(row.rated_now)},
        "saved": {"saved": None if row.already_saved else moment(row.saved_now)},
        "dismissed": {"dismissed": row.dismissed_now},
    }


def _mark(values: dict[str, Any]) -> list[float | None]:
    return [value.timestamp() if isinstance(value, datetime) else value for value in values.values()]
