"""Setting an import's rows against the ratings that the person has now."""

from django.db.models import Case, Count, F, OuterRef, Q, QuerySet, Subquery, Value, When
from django.db.models.functions import Coalesce
from django.utils.translation import gettext as _

from recommender.errors import InputError
from survey.models import ImportRow, Rating, RatingImport, User
from survey.services.engine import changes
from survey.services.operations import bulk
from survey.services.ratings.imports.history import ALWAYS, History, latest_possible, replay
from survey.services.ratings.locking import hold

Kind = ImportRow.Kind
MATCHED = (Kind.NEW, Kind.CHANGED, Kind.UNCHANGED)
WRITTEN = (Kind.NEW, Kind.CHANGED)
OUTDATED = Q(kind=Kind.SKIPPED, item__isnull=False, stars__isnull=False)


def lock(user: User) -> None:
    """One change to a person's imports at a time. Call it inside a transaction."""
    hold(user)
    user.refresh_from_db(fields=["version"])


def lock_at(batch: RatingImport, *stages: RatingImport.Status) -> None:
    """Lock the person and read the import again, since another tab may have changed it."""
    lock(user := batch.user)
    refusal = _("That cannot be done to this import now. Its state is: %s.")
    try:
        batch.refresh_from_db()
    except RatingImport.DoesNotExist:
        raise InputError(refusal % _("Discarded")) from None
    batch.user = user
    if batch.status not in stages:
        asking = batch.question["text"] if batch.question else ""
        raise InputError(f"{refusal % batch.status.label} {asking}".strip())


def as_of(batch: RatingImport, timestamp: int) -> int:
    """A row with this date gives way to a rating dated after that."""
    return ALWAYS if batch.replace_newer else latest_possible(timestamp, int(batch.created.timestamp()))


def compare(batch: RatingImport, rows: QuerySet[ImportRow]) -> None:
    """Mark each matched row as new, changed, unchanged or outdated, and note what it would replace."""
    rows.filter(kind__in=MATCHED, item=None).update(
        kind=Kind.SKIPPED, reason="the film has left the catalogue"
    )
    _skip_merged_twins(rows.filter(item__isnull=False))
    matched = rows.filter(item__isnull=False, stars__isnull=False)
    own = Rating.objects.filter(user=batch.user, item=OuterRef("item"))
    matched.update(
        old_stars=Subquery(own.values("stars")), old_timestamp=Coalesce(Subquery(own.values("timestamp")), 0)
    )
    matched.update(
        reason="",
        kind=Case(
            When(old_stars=None, then=Value(Kind.NEW)),
            When(old_stars=F("stars"), then=Value(Kind.UNCHANGED)),
            default=Value(Kind.CHANGED),
        ),
    )
    _skip_outdated(batch, matched.filter(kind=Kind.CHANGED))
    recount(batch)


def _skip_merged_twins(matched: QuerySet[ImportRow]) -> None:
    """Merging films can leave two rows with one film. As in the merge itself, the later rating stays."""
    shared = matched.values_list("item", flat=True).alias(rows=Count("pk")).filter(rows__gt=1)
    for item in shared:
        twins = matched.filter(item=item)
        *earlier, latest = sorted(twins, key=lambda row: (bool(row.stars), row.timestamp, row.pk))
        tags = dict.fromkeys(tag for row in (latest, *earlier) for tag in row.tags or ())
        twins.filter(pk=latest.pk).update(tags=list(tags) or None)
        twins.exclude(pk=latest.pk).update(
            kind=Kind.SKIPPED, item=None, reason=f"line {latest.line} has a later rating of this film"
        )


def _skip_outdated(batch: RatingImport, changed: QuerySet[ImportRow]) -> None:
    steps = History(batch.user_id, changed.values("item")).steps
    outdated = (
        pk
        for pk, film, timestamp in changed.values_list("pk", "item", "timestamp")
        if (now := replay(steps[film])) and now.confirmed > as_of(batch, timestamp)
    )
    for ids in bulk.chunks(outdated):
        changed.filter(pk__in=ids).update(kind=Kind.SKIPPED, reason="you have a newer rating of this film")


def recount(batch: RatingImport) -> None:
    batch.counts = batch.rows.aggregate(
        **{kind: Count("pk", filter=Q(kind=kind)) for kind in Kind.values},
        undated=Count("pk", filter=Q(kind__in=WRITTEN, timestamp=0)),
        tagged=Count("pk", filter=Q(item__isnull=False, tags__isnull=False)),
        outdated=Count("pk", filter=OUTDATED),
    )
    batch.compared_version = changes.version_of(batch.user)
    batch.save(update_fields=["counts", "compared_version"])
