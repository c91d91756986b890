"""Quick rate: the films to ask someone about, and their "haven't seen it" answers."""

from dataclasses import dataclass

import numpy as np
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from recommender.dataset import positions
from recommender.errors import InputError
from recommender.questions import Interviewer
from survey.models import Item, Unseen, User
from survey.services.engine.cache import cached
from survey.services.engine.site import Site
from survey.services.ratings import saving, seen, steering
from survey.services.ratings.locking import hold_film

GOAL = 10
MOST_FILMS = 50


@dataclass(frozen=True)
class Progress:
    answered: int  # films rated, or marked seen or unseen
    rated: int
    goal: int  # ratings to aim for; fewer than GOAL if too few films are left to ask about

    @property
    def done(self) -> bool:
        return self.rated >= self.goal


def next_films(user: User, count: int = 1) -> list[Item]:
    """The best questions given every answer so far, the best first. Fewer when the catalogue runs out."""
    if not 1 <= count <= MOST_FILMS:
        raise InputError(_("Ask for 1 to %(most)d films at a time.") % {"most": MOST_FILMS})
    site = Site.current()
    scorer, data, interviewer = site.scorer(user), site.data, _interviewer(site)
    unseen = positions(data.catalogue.ids, np.fromiter(user.unseen.values_list("item", flat=True), np.int64))
    allowed = scorer.available.copy()
    allowed[scorer.uncounted.items] = False
    if wishes := scorer.wishes.get(0):
        allowed[list(wishes.dismissed)] = False
    chosen = data.catalogue.ids[interviewer.next_films(scorer.profiles, unseen[unseen >= 0], count, allowed)]
    items = Item.objects.filter(retired=False).in_bulk(chosen.tolist())
    return [items[pk] for pk in chosen.tolist() if pk in items]


@transaction.atomic
def skip(user: User, item: Item) -> None:
    """Record "haven't seen it". Recommendations do not use it, so no list goes stale."""
    item = hold_film(user, item)
    if user.ratings.filter(item=item).exists():
        raise InputError(_("You have rated %(film)s. Clear the rating first.") % {"film": item})
    if user.seen.filter(item=item).exists():
        raise InputError(_("You have marked %(film)s as seen. Take that back first.") % {"film": item})
    Unseen.objects.bulk_create([Unseen(user=user, item=item)], ignore_conflicts=True)


@transaction.atomic
def unskip(user: User, item: Item) -> None:
    item = hold_film(user, item)
    user.unseen.filter(item=item).delete()


@transaction.atomic
def take_back(user: User, item: Item, stars: float | None) -> None:
    """Forget the answer about this film. Given its `stars`, 0 for none, any other rating stays."""
    item = hold_film(user, item)
    if stars is not None and user.ratings.filter(item=item).exclude(stars=stars).exists():
        raise InputError(_("You have rated %(film)s since, so that rating stays.") % {"film": item})
    saving.clear(user, item)
    if not stars:
        seen.unmark(user, item)
    unskip(user, item)


def progress(user: User) -> Progress:
    rated = user.ratings.count()
    answered = rated + seen.entries(user).count() + skipped(user).count()
    return Progress(answered, rated, min(GOAL, rated + _unanswered(user)[:GOAL].count()))


def skipped(user: User) -> QuerySet[Unseen]:
    """Their "haven't seen it" answers that no rating or mark as seen has overruled."""
    unrated = user.unseen.exclude(item__in=user.ratings.values("item"))
    return unrated.exclude(item__in=user.seen.values("item"))


@cached(1)
def _interviewer(site: Site) -> Interviewer:
    return Interviewer(site.data)


def _unanswered(user: User) -> QuerySet[Item]:
    return (
        Item.objects.filter(retired=False, private=False)
        .exclude(pk__in=user.ratings.values("item"))
        .exclude(pk__in=user.seen.values("item"))
        .exclude(pk__in=user.unseen.values("item"))
        .exclude(pk__in=user.taggings.values("item"))
        .exclude(pk__in=steering.dismissals(user).values("item"))
    )
