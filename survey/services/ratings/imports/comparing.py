"""Setting an import's rows against the ratings and lists that the person has now."""

from django.db.models import Case, Count, F, OuterRef, Q, QuerySet, Subquery, Value, When
from django.db.models.functions import Coalesce
from django.utils.translation import gettext as _

from recommender.errors import InputError
from recommender.readers.personal.rows import About
from survey.models import ImportRow, Item, Rating, RatingImport, User
from survey.services.engine import changes
from survey.services.operations import bulk
from survey.services.ratings.imports import lists, tags_and_adventure
from survey.services.ratings.imports.history import ALWAYS, History, latest_possible, replay
from survey.services.ratings.locking import hold

Kind = ImportRow.Kind
WRITTEN = (Kind.NEW, Kind.CHANGED)
OUTDATED = Q(kind=Kind.SKIPPED, item__isnull=False, stars__isnull=False)
HAS_FILM = Q(item__isnull=False) | Q(adds_film=True)
DECIDED = HAS_FILM & ~Q(kind=Kind.DOUBTFUL)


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
    prepare(batch, rows)
    _skip_twins(batch, rows.filter(DECIDED, item__isnull=False))
    lists.compare(batch, rows.filter(DECIDED))
    matched = rows.filter(DECIDED, stars__isnull=False)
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


def prepare(batch: RatingImport, rows: QuerySet[ImportRow]) -> None:
    """Settle which rows add a film: theirs may have been deleted or made private since they were matched."""
    hide_private(batch, rows)
    lost = rows.exclude(HAS_FILM).exclude(kind__in=[Kind.SKIPPED, Kind.DOUBTFUL])
    lost.filter(facts__isnull=True).update(kind=Kind.SKIPPED, reason="the film has left the catalogue")
    lost.update(adds_film=True)
    lists.skip_excess(batch.user, rows.filter(HAS_FILM))


def hide_private(batch: RatingImport, rows: QuerySet[ImportRow]) -> None:
    """A film that is private to others must look like one that does not exist."""
    rows.filter(item__private=True).exclude(item__in=Item.objects.visible_to(batch.user)).update(item=None)


def _skip_twins(batch: RatingImport, matched: QuerySet[ImportRow]) -> None:
    """Merging or adding films can leave two rows with one film. As in a merge, the later rating stays.

    A row that is not being compared has been applied already, and so stays.
    """
    everyone = batch.rows.filter(DECIDED, item__isnull=False)
    shared = everyone.values_list("item", "about").alias(rows=Count("pk")).filter(rows__gt=1)
    compared = set(matched.values_list("pk", flat=True)) if shared else set()
    for item, about in shared:
        twins = everyone.filter(item=item, about=about)
        *earlier, latest = sorted(twins, key=lambda row: (row.pk not in compared, row.timestamp, row.pk))
        tags = dict.fromkeys(tag for row in (latest, *earlier) for tag in row.tags or ())
        twins.filter(pk=latest.pk).update(tags=list(tags) or None)
        has = (
            "a later rating of this film" if about == About.RATING and latest.pk in compared else "this film"
        )
        twins.filter(pk__in=[row.pk for row in earlier if row.pk in compared]).update(
            kind=Kind.SKIPPED, item=None, adds_film=False, reason=f"line {latest.line} has {has}"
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
    is_preview = batch.stage == RatingImport.Status.PREVIEW
    steered = tags_and_adventure.count_new(batch) if is_preview else batch.counts.get("steering", 0)
    batch.counts = {"steering": steered} | batch.rows.aggregate(
        **{kind: Count("pk", filter=Q(kind=kind)) for kind in Kind.values},
        undated=Count("pk", filter=Q(kind__in=WRITTEN, timestamp=0)),
        tagged=Count("pk", filter=HAS_FILM & Q(tags__isnull=False)),
        films=Count("facts", distinct=True, filter=Q(adds_film=True)),
        undecided=Count("pk", filter=Q(assumed=True) | (HAS_FILM & Q(kind=Kind.DOUBTFUL))),
        outdated=Count("pk", filter=OUTDATED),
    )
    batch.compared_version = changes.version_of(batch.user)
    batch.save(update_fields=["counts", "compared_version"])
