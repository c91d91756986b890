"""An import's films that have no rating: seen, on the watchlist, or set aside."""

from typing import Any

from django.db.models import Case, Exists, F, Model, OuterRef, Q, QuerySet, Value, When

from recommender.readers.personal.rows import About
from survey.models import Dismissal, ImportRow, RatingImport, Seen, Steering, User, Watchlist
from survey.services.operations import bulk
from survey.services.ratings import seen, steering, watchlist
from survey.services.ratings.imports import sources

Kind = ImportRow.Kind


def of(user: User) -> dict[About, QuerySet[Any]]:
    """With the entries that a rating hides."""
    return {
        About.SEEN: user.seen.all(),
        About.WATCHLIST: user.watchlist.all(),
        About.DISMISSAL: Dismissal.objects.filter(steering=user.pk),
    }


def skip_excess(user: User, rows: QuerySet[ImportRow]) -> None:
    """A list that is full must not keep the ratings out."""
    rooms = {
        About.SEEN: seen.MOST_FILMS - seen.entries(user).count(),
        About.WATCHLIST: watchlist.MOST_FILMS - watchlist.entries(user).count(),
        About.DISMISSAL: steering.MOST_DISMISSALS - steering.dismissals(user).count(),
    }
    for about, entries in of(user).items():
        new = rows.filter(about=about).exclude(item__in=entries.values("item")).order_by("pk")
        for ids in bulk.chunks(new.values_list("pk", flat=True)[max(0, rooms[about]) :]):
            ImportRow.objects.filter(pk__in=ids).update(
                kind=Kind.SKIPPED, item=None, adds_film=False, reason="that list of yours is full"
            )


def compare(batch: RatingImport, rows: QuerySet[ImportRow]) -> None:
    user, same = batch.user, Q(item=OuterRef("item"))
    since = same & Q(timestamp__gte=OuterRef("timestamp"))
    watched_since = Exists(user.ratings.filter(since)) | Exists(user.seen.filter(since))
    needless = {
        About.SEEN: Q(Exists(user.ratings.filter(same))),
        About.WATCHLIST: watched_since & ~Q(item__in=_watched_in(batch)),
        About.DISMISSAL: Q(),
    }
    for about, entries in of(user).items():
        unchanged = When(Q(Exists(entries.filter(same))) | needless[about], then=Value(Kind.UNCHANGED))
        rows.filter(about=about).update(reason="", kind=Case(unchanged, default=F("about")))
    rows.filter(about=About.FILM).update(reason="", kind=Kind.FILM)


def add(batch: RatingImport, rows: QuerySet[ImportRow]) -> bool:
    """Also the entries that a rating hides, which count if that goes. Returns whether any is new."""
    user, any_new = batch.user, False
    for about, entries in of(user).items():
        listed = rows.filter(about=about)
        sources.share(batch, entries.filter(item__in=listed.values("item")))
        new = listed.exclude(item__in=entries.values("item")).order_by("pk")
        if dates := dict(new.values_list("item", "timestamp")):
            entries.model._default_manager.bulk_create(_entries(batch, about, dates))
            any_new = True
    return any_new


def remove(batch: RatingImport, films: dict[About, Q]) -> bool:
    went = [sources.remove(batch, entries.filter(films[about])) for about, entries in of(batch.user).items()]
    return any(went)


def _entries(batch: RatingImport, about: About, dates: dict[int, int]) -> list[Model]:
    user, source = batch.user, {"added_by_imports": [batch.pk]}
    if about == About.SEEN:
        return [Seen(user=user, item_id=film, timestamp=date, **source) for film, date in dates.items()]
    if about == About.DISMISSAL:
        steered, _ = Steering.objects.get_or_create(user=user)
        return [Dismissal(steering=steered, item_id=film, **source) for film in dates]
    watched = [*user.ratings.values_list("item", "timestamp"), *user.seen.values_list("item", "timestamp")]
    again = {film for film, date in watched if date < dates.get(film, 0)}
    again.update(_watched_in(batch).values_list("item", flat=True))
    return [
        Watchlist(user=user, item_id=film, timestamp=date, again=film in again, **source)
        for film, date in dates.items()
    ]


def _watched_in(batch: RatingImport) -> QuerySet[ImportRow, Any]:
    """A film that one export has both as watched and on the watchlist is there to be seen again."""
    return batch.rows.filter(about__in=[About.RATING, About.SEEN], item__isnull=False).values("item")
