"""Giving films what Wikidata and Wikipedia said of them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from urllib.parse import quote

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from recommender.errors import InputError
from survey.models import Credit, Item, PendingLookup
from survey.services.catalogue import facts, films, member_films
from survey.services.catalogue.facts import Facts
from survey.services.catalogue.lookups import backlog
from survey.services.engine import changes
from survey.services.ratings.locking import hold_members

ASK_AGAIN_AFTER = timedelta(days=30)  # Wikidata may not have a member's film yet
ARTICLES = "https://en.wikipedia.org/wiki/"


@dataclass(frozen=True)
class Answer:
    item: Item  # as it was when the question was asked
    facts: Facts | None = None
    article: str = ""
    is_bare: bool = False


def save(answers: Sequence[Answer]) -> None:
    """All of them cause one rebuild at most."""
    for answer in answers:
        if answer.facts and answer.item.awaits_review and facts.is_untitled(answer.item):
            _merge_if_known(answer.item, answer.facts)
    with transaction.atomic():
        hold_members()  # or on PostgreSQL, rating one of these films just now could deadlock
        items = _unchanged([answer.item for answer in answers])
        current = [(items[answer.item.pk], answer) for answer in answers if answer.item.pk in items]
        found = [(item, answer.facts) for item, answer in current if answer.facts]
        # No list, search or filter reads this id, so alone it calls for no rebuild.
        facts.fill([(item, Facts(wikidata_number=given.wikidata_number)) for item, given in found])
        credited = _credit([(item, one.facts) for item, one in current if one.facts and not one.is_bare])
        if facts.fill(found) or credited:
            changes.catalogue_changed(wait=False)
        now = timezone.now()
        Item.objects.filter(pk__in=items).update(looked_up=now)
        PendingLookup.objects.filter(item__in=items).delete()
        for item, answer in current:
            if answer.article and not item.synopsis:
                backlog.put_off(item, now, answer.article)
            elif not answer.facts and item.awaits_review:
                backlog.put_off(item, now + ASK_AGAIN_AFTER)


@transaction.atomic
def save_synopsis(item: Item, article: str, synopsis: str) -> None:
    """Only a film's own page shows it, so it needs no rebuild."""
    address = ARTICLES + quote(article.replace(" ", "_"), safe="!$()*,/:;@")
    if synopsis and (current := _unchanged([item]).get(item.pk)):
        facts.fill([(current, Facts(synopsis=synopsis, synopsis_url=address))])
    PendingLookup.objects.filter(item=item.pk).delete()


def _credit(tagged: list[tuple[Item, Facts]]) -> bool:
    """Before `facts.fill`, which would make tags of their people too."""
    had = set(Credit.objects.filter(item__in=[item for item, _ in tagged]).values_list("item", "role"))
    credits = [
        credit
        for item, given in tagged
        for role, people in ((Credit.Role.DIRECTOR, given.directors), (Credit.Role.CAST, given.cast))
        if (item.pk, role) not in had
        for credit in facts.credits_of(item, role, people)
    ]
    return bool(Credit.objects.bulk_create(credits))


def _unchanged(asked: list[Item]) -> dict[int, Item]:
    """Locked. An answer is of no use to a film that has since been deleted, edited or given another id."""

    def identity(item: Item) -> tuple[object, ...]:
        return item.pk, item.title, item.year, item.imdb_number, item.wikidata_number

    before = set(map(identity, asked))
    now = (
        backlog.eligible()
        .filter(pk__in=[item.pk for item in asked])
        .select_for_update(no_key=True)
        .order_by("pk")
    )
    return {item.pk: item for item in now if identity(item) in before}


def _merge_if_known(item: Item, given: Facts) -> None:
    """A film that is only an id holds nothing of its member's. Other duplicates are for editors."""
    same = Q(wikidata_number=given.wikidata_number)
    if given.imdb_number:
        same |= Q(imdb_number=given.imdb_number)
    others = list(Item.objects.filter(same).exclude(pk=item.pk))
    if len(others) != 1 or others[0].retired:
        return
    with suppress(InputError), transaction.atomic():  # an import is running, or one of the two has gone
        hold_members()
        if _unchanged([item]):
            Item.objects.filter(pk=item.pk).update(title=others[0].title)  # so that the id becomes no title
            member_films.settle(Item.objects.filter(pk=films.merge_films(others[0], [item]).pk), wait=False)
