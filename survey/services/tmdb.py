"""Filling missing posters and keywords from TMDB, and keeping them no longer than its terms allow."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from recommender.dataset import fold_tag
from recommender.errors import InputError
from recommender.progress import Progress, silent
from survey.models import Item, Job, Tag, TaggedItem, Tagging
from survey.models.catalogue import TAG_LENGTH, URL_LENGTH
from survey.models.spellings import tag_respellings
from survey.services import bulk, changes, jobs
from survey.services.locks import exclusive
from survey.services.tmdb_client import Client, Film

KIND = "fetch_posters"
RENEW_AFTER, KEEP_FOR = timedelta(days=150), timedelta(days=180)  # the terms allow six months
THREADS, FILMS_PER_TURN = 4, 100

_OWN_KEYWORDS = TaggedItem.objects.filter(from_tmdb=False)


def start(item_ids: list[int] | None = None) -> Job:
    """Queue a fetch for these films, or for all."""
    _require_key()
    return jobs.start(KIND, None, {"items": item_ids})


def run_job(job: Job, progress: Progress) -> dict[str, int]:
    return fetch(job.arguments.get("items"), progress)


def fetch(item_ids: list[int] | None = None, progress: Progress = silent) -> dict[str, int]:
    """Counts of films: asked, unknown, posters and keywords. A second run skips what the first one did."""
    _require_key()
    counts = Counter(asked=0, unknown=0, posters=0, keywords=0)
    with exclusive("tmdb"), ThreadPoolExecutor(THREADS) as pool:
        chosen = None if item_ids is None else set(item_ids)
        items = [item for item in _lacking() if chosen is None or item.pk in chosen]
        if not items:
            return dict(counts)
        client = Client()
        for turn in bulk.turns(len(items), FILMS_PER_TURN):
            answers: dict[int, Film] = {}
            try:
                for item, film in zip(items[turn], pool.map(client.film, items[turn]), strict=True):
                    answers[item.pk] = film
                    progress(_("Asking TMDB"), turn.start + len(answers), len(items))
            finally:
                counts.update(_save(answers))
    return dict(counts)


def is_used() -> bool:
    return Item.objects.filter(tmdb_fetched__isnull=False).exists()


def renew_or_expire() -> None:
    """For the sweep: ask again about ageing data, once a day at most, and drop what could not be renewed."""
    now = timezone.now()
    ageing = Item.objects.filter(tmdb_fetched__lt=now - RENEW_AFTER)
    if not ageing.exists():
        return
    expired = ageing.filter(tmdb_fetched__lt=now - KEEP_FOR)
    if expired.exists():
        with transaction.atomic():
            _drop_keywords(TaggedItem.objects.filter(item__in=expired, from_tmdb=True))
            expired.update(tmdb_image_url="", tmdb_fetched=None)
            changes.catalogue_changed()
    if settings.TMDB_KEY and not Job.objects.filter(kind=KIND, created__gt=now - timedelta(days=1)).exists():
        start(list(ageing.values_list("pk", flat=True)))


def _require_key() -> None:
    if not settings.TMDB_KEY:
        raise InputError(_("Set TAGREC_TMDB_KEY to your TMDB API key or read access token first."))


def _lacking() -> QuerySet[Item]:
    """The most rated first."""
    return (
        Item.objects.filter(Q(tmdb_id__isnull=False) | Q(imdb_number__isnull=False), retired=False)
        .filter(Q(image_url="", upload_digest="") | ~Exists(_OWN_KEYWORDS.filter(item=OuterRef("pk"))))
        .exclude(tmdb_fetched__gte=timezone.now() - RENEW_AFTER)
        .only("tmdb_id", "imdb_number")
        .order_by("-rating_count", "pk")
    )


@transaction.atomic
def _save(answers: dict[int, Film]) -> Counter[str]:
    """TMDB's image has a column of its own, so an editor's can never be overwritten."""
    counts: Counter[str] = Counter()
    described = set(_OWN_KEYWORDS.filter(item__in=answers).values_list("item", flat=True))
    links: set[tuple[int, str]] = set()
    for item in Item.objects.select_for_update(no_key=True).filter(pk__in=answers).order_by("pk"):
        film = answers[item.pk]
        image = film.image_url if len(film.image_url) <= URL_LENGTH else ""
        Item.objects.filter(pk=item.pk).update(tmdb_image_url=image, tmdb_fetched=timezone.now())
        words = set() if item.pk in described else {fold_tag(word) for word in film.keywords}
        links |= {(item.pk, word) for word in words if 0 < len(word) <= TAG_LENGTH and word.isprintable()}
        counts.update(
            asked=1,
            unknown=int(not film.found),
            posters=int(bool(image) and not (item.image_url or item.upload_digest)),
            keywords=int(bool(words)),
        )
    respelt = tag_respellings()
    links = {(item, respelt.get(word, word)) for item, word in links}
    earlier = TaggedItem.objects.filter(item__in=answers, from_tmdb=True)
    gone = [pk for pk, *link in earlier.values_list("pk", "item", "tag__name") if tuple(link) not in links]
    _drop_keywords(earlier.filter(pk__in=gone))
    names = sorted({word for _item, word in links})
    Tag.objects.bulk_create([Tag(name=name) for name in names], ignore_conflicts=True)
    tags = Tag.objects.in_bulk(names, field_name="name")
    TaggedItem.objects.bulk_create(
        [TaggedItem(item_id=item, tag=tags[word], from_tmdb=True) for item, word in links],
        ignore_conflicts=True,
    )
    if answers:
        changes.catalogue_changed(at_once=False)
    return counts


def _drop_keywords(links: QuerySet[TaggedItem]) -> None:
    """With the words that nothing else uses."""
    others = TaggedItem.objects.filter(tag=OuterRef("pk")).exclude(pk__in=links.values("pk"))
    words = Tag.objects.filter(pk__in=links.values("tag"), status=Tag.Status.UNREVIEWED)
    words.filter(~Exists(others), ~Exists(Tagging.objects.filter(tag=OuterRef("pk")))).delete()
    links.delete()
