"""Setting an import's rows against the ratings that the person has now."""

from django.db.models import Case, Count, F, OuterRef, Q, QuerySet, Subquery, Value, When
from django.db.models.functions import Coalesce
from django.utils.translation import gettext as _

from recommender.errors import InputError
from survey.models import ImportRow, Rating, RatingImport, User

Kind = ImportRow.Kind
MATCHED = (Kind.NEW, Kind.CHANGED, Kind.UNCHANGED)
WRITTEN = (Kind.NEW, Kind.CHANGED)


def lock(user: User) -> None:
    """One change to a person's imports at a time. Call it inside a transaction."""
    user.version = User.objects.select_for_update(no_key=True).get(pk=user.pk).version


def lock_at(batch: RatingImport, *stages: RatingImport.Status) -> None:
    lock(batch.user)
    stage = RatingImport.objects.filter(pk=batch.pk).values_list("stage", flat=True).first()
    if stage not in stages:
        state = RatingImport.Status(stage).label if stage else _("Discarded")
        raise InputError(_("That cannot be done to this import now. Its state is: %s.") % state)
    batch.stage = stage


def compare(batch: RatingImport, rows: QuerySet[ImportRow]) -> None:
    """Mark each matched row of these as new, changed or unchanged, and note what it would replace."""
    matched = rows.filter(kind__in=MATCHED)
    matched.filter(item=None).update(kind=Kind.SKIPPED, reason="the film has left the catalogue")
    _skip_merged_twins(matched)
    own = Rating.objects.filter(user=batch.user, item=OuterRef("item"))
    matched.update(
        old_stars=Subquery(own.values("stars")), old_timestamp=Coalesce(Subquery(own.values("timestamp")), 0)
    )
    matched.update(
        kind=Case(
            When(old_stars=None, then=Value(Kind.NEW)),
            When(old_stars=F("stars"), then=Value(Kind.UNCHANGED)),
            default=Value(Kind.CHANGED),
        )
    )
    recount(batch)


def _skip_merged_twins(matched: QuerySet[ImportRow]) -> None:
    """Merging films can leave two rows with one film. As in the merge itself, the later rating stays."""
    shared = matched.values_list("item", flat=True).alias(rows=Count("pk")).filter(rows__gt=1)
    for item in shared:
        latest, *earlier = matched.filter(item=item).order_by("-timestamp", "-pk")
        matched.filter(pk__in=[row.pk for row in earlier]).update(
            kind=Kind.SKIPPED, item=None, reason=f"line {latest.line} has a later rating of this film"
        )


def recount(batch: RatingImport) -> None:
    batch.counts = batch.rows.aggregate(
        **{kind: Count("pk", filter=Q(kind=kind)) for kind in Kind.values},
        undated=Count("pk", filter=Q(kind__in=WRITTEN, timestamp=0)),
        tagged=Count("pk", filter=Q(kind__in=MATCHED, tags__isnull=False)),
    )
    batch.compared_version = batch.user.version
    batch.save(update_fields=["counts", "compared_version"])
