"""Which service is failing, and when it may be asked again."""

from datetime import datetime, timedelta

from django.db.models import Q
from django.utils import timezone

from survey.models import LookupTrouble

WIKIDATA, WIKIPEDIA = "Wikidata", "Wikipedia"
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS, DAY_SECONDS = 5, 300, 24 * 3600


def after_failures(failures: int, longest: int = LONGEST_PAUSE_SECONDS) -> datetime:
    """Each pause doubles."""
    return timezone.now() + timedelta(seconds=min(FIRST_PAUSE_SECONDS * 2 ** min(failures - 1, 20), longest))


def note(service: str, cause: str, retry_after: float = 0, *, stops_everything: bool = False) -> None:
    failures = 1 + sum(LookupTrouble.objects.filter(service=service).values_list("failures", flat=True))
    asked_for = timezone.now() + timedelta(seconds=min(retry_after, DAY_SECONDS))
    found = {
        "cause": cause[:200],
        "failures": failures,
        "retry_at": max(asked_for, after_failures(failures)),
        "stops_everything": stops_everything,
    }
    LookupTrouble.objects.update_or_create(service=service, defaults=found)


def clear(service: str) -> None:
    """After an answer. A pause that is still running stands."""
    if (rows := LookupTrouble.objects.filter(service=service, retry_at__lte=timezone.now())).exists():
        rows.delete()


def holding_up(service: str, *, background: bool = True) -> LookupTrouble | None:
    """The services share one limit. A member's search waits only when one has told us to."""
    applies = Q(stops_everything=True) | Q(service=service) if background else Q(stops_everything=True)
    return LookupTrouble.objects.filter(applies, retry_at__gt=timezone.now()).first()
