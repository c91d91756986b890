"""Joining a study, finishing it and withdrawing from it."""

import hashlib
import secrets
from collections import Counter

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from recommender.errors import InputError
from survey.models import Impression, Item, Participant, Study, User
from survey.services.people import accounts
from survey.services.studies import design, outcomes


def wording(study: Study) -> str:
    """Names the consent text, so that nobody is recorded as accepting words that they were not shown."""
    return hashlib.sha256(study.consent.encode()).hexdigest()


def check_entry(study: Study, accepted: str) -> None:
    if not study.is_open:
        raise InputError(_("This study is closed."))
    if accepted != wording(study):
        raise InputError(_("The consent text has just changed. Please read it again."))


@transaction.atomic
def join(study: Study, user: User, accepted: str, *, made_account: bool = False) -> Participant:
    """`accepted` is the `wording` that they saw. Joining twice changes nothing."""
    study = design.locked(study)
    if existing := study.participants.filter(user=user).first():
        return existing
    check_entry(study, accepted)
    if not User.objects.filter(pk=user.pk, active_study=None).update(active_study=study):
        raise InputError(_("You are in another study. Finish it or withdraw from it first."))
    user.active_study = study
    Study.objects.filter(pk=study.pk, first_joined=None).update(first_joined=timezone.now())
    made_account = made_account or _came_by_invitation(study, user)
    return study.participants.create(
        user=user, consent=study.consent, made_account=made_account, arm=_draw_arm(study)
    )


def _came_by_invitation(study: Study, user: User) -> bool:
    """Their account dates from an invitation to this study, and they have not yet used it to rate."""
    invited = design.invitations_to(study).filter(user=user, created__lte=user.date_joined)
    return invited.exists() and not user.ratings.exists()


def _draw_arm(study: Study) -> int:
    """At random among the smallest arms."""
    sizes = Counter(study.participants.values_list("arm", flat=True))
    arms = range(len(study.algorithms))
    smallest = min(sizes[arm] for arm in arms)
    return secrets.choice([arm for arm in arms if sizes[arm] == smallest])


def current(user: User) -> Participant | None:
    return user.participations.select_related("study").filter(finished=None).first()


def films(study: Study) -> QuerySet[Item]:
    return Item.objects.filter(study_films__study=study, retired=False).order_by("study_films__pk")


def rated(participant: Participant) -> int:
    """Ratings of the study's films, including any from before they joined."""
    subset = participant.study.films.values("item")
    return participant.user.ratings.filter(item__in=subset).count()


@transaction.atomic
def finish(participant: Participant, answers: list[list[int]], preference: str, comment: str) -> None:
    """The first submission stands. It also settles what they did with their lists."""
    if not participant.listed:
        raise InputError(_("Look at your recommendations first."))
    impressions = outcomes.observed(participant.impressions.all())
    unfinished = Participant.objects.filter(pk=participant.pk, finished=None)
    if unfinished.update(finished=timezone.now(), answers=answers, preference=preference, comment=comment):
        Impression.objects.bulk_update(impressions, outcomes.FIELDS)
        _release(participant)


def withdrawal_erases_account(participant: Participant) -> bool:
    """Not once the account has come to serve for staff work or for another study."""
    user = participant.user
    return participant.made_account and not user.is_staff and user.participations.count() == 1


@transaction.atomic
def withdraw(participant: Participant) -> None:
    if withdrawal_erases_account(participant):
        accounts.leave(participant.user)
    else:
        _release(participant)
        participant.delete()


def _release(participant: Participant) -> None:
    User.objects.filter(pk=participant.user_id, active_study=participant.study_id).update(active_study=None)
