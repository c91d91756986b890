"""The films that are still to be looked up, in order, and how far that has got."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from survey.models import AddedFilm, Item, LookupTrouble, PendingLookup
from survey.services.catalogue.lookups import trouble

ORDER = ("-awaits_review", "-rating_count", "-pk")


@dataclass(frozen=True)
class Progress:
    films: int
    looked_up: int
    unknown: int  # of those, the ones that no film of Wikidata's matched for certain
    synopses: int
    synopses_waiting: int
    failed: int
    troubles: list[LookupTrouble]


def eligible() -> QuerySet[Item]:
    return Item.objects.filter(edited=False, retired=False)


def for_wikidata() -> QuerySet[Item]:
    """Members' films first, then the most rated."""
    is_new = Q(looked_up=None, pending_lookup=None)
    again = Q(pending_lookup__article="", pending_lookup__due__lte=timezone.now())
    return _in_order(eligible().filter(is_new | again))


def for_wikipedia() -> QuerySet[Item]:
    return _in_order(
        eligible().filter(pending_lookup__article__gt="", pending_lookup__due__lte=timezone.now())
    )


def urgent() -> QuerySet[Item]:
    """Added by hand a moment ago, so that someone is looking at them."""
    by_hand = AddedFilm.objects.filter(item=OuterRef("pk"), added_by_imports__isnull=True)
    return for_wikidata().filter(Exists(by_hand), awaits_review=True, pending_lookup=None)


def put_off(item: Item, due: datetime, article: str = "", failures: int = 0) -> None:
    values = {"article": article, "failures": failures, "due": due}
    PendingLookup.objects.update_or_create(item_id=item.pk, defaults=values)


@transaction.atomic
def failed(items: Sequence[Item]) -> None:
    """They wait longer each time, so that one film that cannot be answered holds up no other."""
    for item in (
        Item.objects.filter(pk__in=[item.pk for item in items]).select_for_update(no_key=True).order_by("pk")
    ):
        before = getattr(item, "pending_lookup", PendingLookup())
        failures = before.failures + 1
        put_off(item, trouble.after_failures(failures + 1, trouble.DAY_SECONDS), before.article, failures)


@transaction.atomic
def retry_now() -> None:
    """Except where a service has told us how long to wait."""
    PendingLookup.objects.filter(failures__gt=0).update(due=timezone.now())
    LookupTrouble.objects.filter(stops_everything=False).delete()


def progress() -> Progress:
    """Numbers alone, since a title might be that of a member's private film."""
    films = eligible()
    asked = films.exclude(looked_up=None)
    return Progress(
        films=films.count(),
        looked_up=asked.count(),
        unknown=asked.filter(wikidata_number=None).count(),
        synopses=asked.exclude(synopsis="").count(),
        synopses_waiting=films.filter(pending_lookup__article__gt="").count(),
        failed=films.filter(pending_lookup__failures__gt=0).count(),
        troubles=list(LookupTrouble.objects.order_by("service")),
    )


def _in_order(films: QuerySet[Item]) -> QuerySet[Item]:
    return films.select_related("pending_lookup").order_by(*ORDER)
