"""A participant's lists. They are drawn once, so that the answers are about what the log holds."""

from dataclasses import replace

import numpy as np
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from recommender.errors import InputError
from survey.models import Impression, Item, Participant, Study
from survey.models.studies import SIDES
from survey.services.engine.site import Site
from survey.services.ratings import watchlist
from survey.services.studies import arms, taking_part


def draw(participant: Participant) -> None:
    """Rank the study's films with each of their arms, and log the result. Only the first call counts."""
    if participant.listed:
        return
    study = participant.study
    if taking_part.rated(participant) < study.minimum_ratings:
        raise InputError(_("Rate %(count)d of these films first.") % {"count": study.minimum_ratings})
    scorer = Site.current().scorer_of_many([participant.user_id])
    inside = np.isin(scorer.site.data.catalogue.ids, list(study.films.values_list("item", flat=True)))
    scorer = replace(scorer, available=scorer.available & inside)
    places = []
    try:
        for arm in participant.arms:
            with arms.running(study.algorithms[arm]):
                items = scorer.lists(study.algorithms[arm])[0]["item"][: study.list_length].tolist()
            places += [(arm, rank, item) for rank, item in enumerate(items, 1)]
    except arms.ArmFailed as fault:
        Study.objects.filter(pk=study.pk).update(fault=str(fault))
        raise InputError(
            _("Your picks cannot be made just now. Your ratings are saved. Tell whoever runs the study.")
        ) from None
    saved = watchlist.saved_ids(participant.user, [place[2] for place in places])
    now = timezone.now()
    with transaction.atomic():
        if Participant.objects.filter(pk=participant.pk, listed=None).update(listed=now):
            Impression.objects.bulk_create(
                Impression(
                    participant=participant,
                    arm=arm,
                    rank=rank,
                    item_id=item,
                    shown=now,
                    already_saved=item in saved,
                )
                for arm, rank, item in places
            )
    participant.refresh_from_db(fields=["listed"])


def shown(participant: Participant) -> dict[str, list[Item]]:
    """By side, best first. Films only: scores and reasons would give the algorithm away."""
    places = participant.impressions.select_related("item").prefetch_related("item__genres").order_by("rank")
    return {
        side: list(dict.fromkeys(place.item for place in places if place.arm == arm))  # two may be merged
        for side, arm in zip(SIDES, participant.arms, strict=False)
    }
