"""The background work, in rounds short enough to share a worker and long enough to rebuild seldom."""

import time
from contextlib import suppress

from django.db.models import QuerySet

from recommender.dataset import fold_tag
from survey.models import Credit, Genre, Item, ItemTag
from survey.services.catalogue.lookups import (
    backlog,
    describing,
    identifying,
    saving,
    switch,
    trouble,
    wikidata,
)
from survey.services.catalogue.lookups.client import Client, Paused
from survey.services.catalogue.lookups.entities import plain_text
from survey.services.catalogue.lookups.saving import Answer
from survey.services.catalogue.lookups.vocabulary import Vocabulary
from survey.services.operations.bulk import chunks
from survey.services.operations.fetching import NoAnswer
from survey.services.operations.locks import exclusive

FILMS_PER_ROUND, FILMS_PER_BATCH = 300, wikidata.IDS_PER_SEARCH
FACTS_SECONDS, SYNOPSES_SECONDS = 45, 90
LONGEST_SYNOPSIS = 5000


def is_due() -> bool:
    queues = {trouble.WIKIDATA: backlog.for_wikidata(), trouble.WIKIPEDIA: backlog.for_wikipedia()}
    return switch.is_on() and any(
        not trouble.holding_up(name) and films.exists() for name, films in queues.items()
    )


def run() -> None:
    """One round, unless one is under way. The sweep starts the next."""
    with exclusive("lookups", wait=False) as had:
        if had and is_due():
            client = Client()
            urgent = backlog.urgent()
            _find_facts(client, urgent if urgent.exists() else backlog.for_wikidata())
            with suppress(Paused):
                _find_synopses(client)


def _find_facts(client: Client, films: QuerySet[Item]) -> None:
    items, until = list(films[:FILMS_PER_ROUND]), time.monotonic() + FACTS_SECONDS
    if not items or trouble.holding_up(trouble.WIKIDATA):
        return
    answers: list[Answer] = []
    labels: dict[int, str] = {}
    vocabulary = Vocabulary()
    for batch in _batches(items):
        try:
            answers += _ask(client, batch, labels, vocabulary)
        except Paused:
            break
        except NoAnswer:
            backlog.failed(batch)
            break
        trouble.clear(trouble.WIKIDATA)
        if time.monotonic() > until or backlog.urgent().exclude(pk__in=[item.pk for item in items]).exists():
            break
    try:
        saving.save(answers)
    except Exception:
        backlog.failed([answer.item for answer in answers])  # or each sweep would ask about them again
        raise


def _batches(items: list[Item]) -> list[list[Item]]:
    """Films of a batch that failed are asked about singly, and last, in case one of them was the cause."""
    again = [item for item in items if hasattr(item, "pending_lookup") and item.pending_lookup.failures]
    again.sort(key=lambda item: item.pending_lookup.failures)
    rest = [item for item in items if item not in again]
    return chunks(rest, FILMS_PER_BATCH) + [[item] for item in again]


def _ask(client: Client, items: list[Item], labels: dict[int, str], vocabulary: Vocabulary) -> list[Answer]:
    found, bare = identifying.identify(client, items), _bare(items)
    unnamed = []
    for pk, film in found.items():
        unnamed += describing.to_be_named(
            film, describing.DETAILS | (describing.THEMES if pk in bare else {})
        )
    labels |= wikidata.labels(client, [number for number in unnamed if number not in labels])
    answers = []
    for item in items:
        if not (match := found.get(item.pk)):
            answers.append(Answer(item))
        elif item.pk in bare:
            described = describing.with_tags(match, labels, vocabulary)
            answers.append(Answer(item, described, match.article, is_bare=True))
        else:
            answers.append(Answer(item, describing.details(match, labels), match.article))
    return answers


def _bare(items: list[Item]) -> set[int]:
    """The films that are given genres and tags: members' films, and those with no tag but their people."""
    tags = ItemTag.objects.filter(item__in=items).exclude(tag__in=Genre.objects.values("tag"))
    people = {(one.item_id, fold_tag(one.name)) for one in Credit.objects.filter(item__in=items)}
    tagged = {item for item, _ in set(tags.values_list("item", "tag")) - people}
    return {item.pk for item in items if item.awaits_review or item.pk not in tagged}


def _find_synopses(client: Client) -> None:
    until = time.monotonic() + SYNOPSES_SECONDS
    for item in backlog.for_wikipedia()[:FILMS_PER_ROUND]:
        article = item.pending_lookup.article
        try:
            page = client.summary(article)
        except NoAnswer:
            backlog.failed([item])
            return
        trouble.clear(trouble.WIKIPEDIA)
        # A film without an article of its own may lead to that of its novel or its director.
        subject = page.get("wikibase_item") if item.wikidata_id else None
        is_ours = page.get("type") == "standard" and subject in (None, item.wikidata_id)
        saving.save_synopsis(
            item, article, plain_text(page.get("extract"), LONGEST_SYNOPSIS) if is_ours else ""
        )
        if time.monotonic() > until or (
            backlog.urgent().exists() and not trouble.holding_up(trouble.WIKIDATA)
        ):
            return
