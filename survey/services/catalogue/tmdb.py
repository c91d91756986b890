"""Filling missing posters from TMDB, and keeping them no longer than its terms allow.

Its terms bar use with machine learning, so nothing else that it knows of a film is kept.
"""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from recommender.errors import InputError
from recommender.progress import Progress, silent
from survey.models import Item, Job, User
from survey.models.catalogue.films import URL_LENGTH
from survey.services.catalogue.tmdb_client import Client, Film
from survey.services.engine import changes
from survey.services.operations import bulk, jobs
from survey.services.operations.locks import exclusive

KIND = "fetch_posters"
RENEW_AFTER, KEEP_FOR = timedelta(days=150), timedelta(days=180)  # the terms allow six months
THREADS, FILMS_PER_BATCH = 4, 100
FAULTS_NAMED = 10


def start(item_ids: list[int] | None = None, owner: User | None = None) -> Job:
    """Queue a fetch for these films, or for all."""
    _require_key()
    return jobs.start(KIND, owner, {"items": item_ids})


def run_job(job: Job, progress: Progress) -> dict[str, int]:
    return fetch(job.arguments.get("items"), progress)


def fetch(item_ids: list[int] | None = None, progress: Progress = silent) -> dict[str, int]:
    """Counts of films, for `summary`. A second run skips what the first one did.

    Films that got no answer are named in an InputError, once all the others are saved.
    """
    _require_key()
    counts, faults = Counter(asked=0, unknown=0, posters=0, corrected=0), []
    with exclusive("tmdb"), ThreadPoolExecutor(THREADS) as pool:
        chosen = None if item_ids is None else set(item_ids)
        items = [item for item in _lacking() if chosen is None or item.pk in chosen]
        if not items:
            return dict(counts)
        client = Client()
        for batch in bulk.batches(len(items), FILMS_PER_BATCH):
            answers: list[tuple[Item, Film]] = []
            try:
                for item, film in zip(items[batch], pool.map(client.film, items[batch]), strict=True):
                    answers.append((item, film))
                    progress(_("Asking TMDB"), batch.start + len(answers), len(items))
            finally:
                counts.update(_save([(item, film) for item, film in answers if not film.fault]))
            faults += [f"{item} [{film.fault}]" for item, film in answers if film.fault]
    if faults:
        raise InputError(f"{_unanswered(faults)} {summary(counts)}")
    return dict(counts)


def summary(counts: dict[str, int]) -> str:
    return _(
        "Films answered for: {asked:,}. Given a poster: {posters:,}. TMDB ids corrected: {corrected:,}. "
        "Unknown to TMDB: {unknown:,}."
    ).format_map(Counter(counts))


def is_shown() -> bool:
    """Whether any film's poster is one of TMDB's."""
    return Item.objects.filter(shows_tmdb_image=True).exists()


def forget_if_ids_changed(item: Item) -> None:
    """Before saving an edited film: TMDB's answer was about its former ids."""
    if item.tmdb_fetched and not _with_same_ids(item).exists():
        item.tmdb_image_url, item.tmdb_fetched = "", None


def renew_or_expire() -> None:
    """For the sweep: ask again about ageing posters, once a day at most, and drop those not renewed."""
    now = timezone.now()
    ageing = Item.objects.filter(tmdb_fetched__lt=now - RENEW_AFTER)
    if not ageing.exists():
        return
    expired = ageing.filter(tmdb_fetched__lt=now - KEEP_FOR)
    if expired.exists():
        with transaction.atomic():
            expired.update(tmdb_image_url="", tmdb_fetched=None)
            changes.catalogue_changed()
    asked_today = Job.objects.filter(kind=KIND, created__gt=now - timedelta(days=1))
    due = _lacking().filter(tmdb_fetched__isnull=False).values_list("pk", flat=True)
    if settings.TMDB_KEY and not asked_today.exists() and due:
        start(list(due))


def _require_key() -> None:
    if not settings.TMDB_KEY:
        raise InputError(_("Set TAGREC_TMDB_KEY to your TMDB API key or read access token first."))


def _lacking() -> QuerySet[Item]:
    """The most rated first."""
    return (
        Item.objects.filter(Q(tmdb_id__isnull=False) | Q(imdb_number__isnull=False))
        .filter(retired=False, image_url="", upload_digest="")
        .exclude(tmdb_fetched__gte=timezone.now() - RENEW_AFTER)
        .only("title", "year", "tmdb_id", "imdb_number")
        .order_by("-rating_count", "pk")
    )


def _with_same_ids(item: Item) -> QuerySet[Item]:
    return Item.objects.filter(pk=item.pk, tmdb_id=item.tmdb_id, imdb_number=item.imdb_number)


@transaction.atomic
def _save(answers: list[tuple[Item, Film]]) -> Counter[str]:
    """TMDB's image has a column of its own, so an editor's can never be overwritten."""
    counts: Counter[str] = Counter()
    for item, film in sorted(answers, key=lambda answer: answer[0].pk):  # in the order that merges lock them
        image = film.image_url if len(film.image_url) <= URL_LENGTH else ""
        tmdb_id = film.tmdb_id or item.tmdb_id
        if _with_same_ids(item).update(tmdb_id=tmdb_id, tmdb_image_url=image, tmdb_fetched=timezone.now()):
            counts.update(
                asked=1,
                unknown=int(not film.tmdb_id),
                posters=int(bool(image)),
                corrected=int(item.tmdb_id not in (None, tmdb_id)),
            )
    if counts:
        changes.catalogue_changed(at_once=False)
    return counts


def _unanswered(faults: list[str]) -> str:
    return ngettext(
        "TMDB gave no answer for %(count)d film, which the next run asks about again: %(films)s.",
        "TMDB gave no answer for %(count)d films, which the next run asks about again: %(films)s.",
        len(faults),
    ) % {
        "count": len(faults),
        "films": "; ".join(faults[:FAULTS_NAMED] + ["…"] * (len(faults) > FAULTS_NAMED)),
    }
