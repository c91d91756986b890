"""What people did about the films that they were shown.

It is read from their ratings, watchlist and dismissals, so no page, API call or import can miss the log.
A listed film was neither rated nor dismissed when it was drawn, so any such row came afterwards.
"""

from datetime import UTC, datetime

from django.db.models import F, OuterRef, QuerySet, Subquery

from survey.models import Dismissal, Impression, Rating, Watchlist

FIELDS = ("stars", "rated", "saved", "dismissed")


def observed(impressions: QuerySet[Impression]) -> list[Impression]:
    """With FIELDS as they were settled on finishing or, for people still under way, as they are now."""
    person, item = OuterRef("participant__user"), OuterRef("item")
    rating = Rating.objects.filter(user=person, item=item)
    rows = impressions.annotate(
        settled=F("participant__finished"),
        stars_now=Subquery(rating.values("stars")),
        rated_now=Subquery(rating.values("timestamp")),
        saved_now=Subquery(Watchlist.objects.filter(user=person, item=item).values("timestamp")),
        dismissed_now=Subquery(Dismissal.objects.filter(steering=person, item=item).values("created")),
    ).order_by("participant", "arm", "rank")
    for row in rows:
        if not row.settled:
            row.stars, row.rated, row.dismissed = row.stars_now, _time(row.rated_now), row.dismissed_now
            row.saved = None if row.already_saved else _time(row.saved_now)
    return list(rows)


def _time(seconds: int | None) -> datetime | None:
    return datetime.fromtimestamp(seconds, UTC) if seconds else None
