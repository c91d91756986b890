"""A study's results by arm. Each participant gives one value to a measure, however much they did."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean

from django.utils.translation import gettext as _

from survey.models import Impression, Participant, Study
from survey.services.studies import estimates, outcomes
from survey.services.studies.estimates import Estimate

Values = dict[tuple[int, int], float]  # by (participant, arm)


@dataclass(frozen=True)
class Arm:
    algorithm: str
    joined: int
    listed: int
    empty: int  # people for whom it found nothing
    finished: int


@dataclass(frozen=True)
class Measure:
    name: str
    digits: int
    by_arm: list[Estimate]
    gaps: list[Estimate]  # each later arm, less the first


@dataclass(frozen=True)
class Results:
    arms: list[Arm]
    measures: list[Measure]
    preferred: list[Estimate]  # side by side: by arm, among those who preferred a list
    undecided: int
    comments: list[str]


def summarise(study: Study) -> Results:
    people = list(study.participants.order_by("pk"))
    lists: dict[tuple[int, int], list[Impression]] = defaultdict(list)
    for place in outcomes.observed(Impression.objects.filter(participant__study=study)):
        lists[place.participant_id, place.arm].append(place)

    def share(name: str, counts: Callable[[Impression], object]) -> Measure:
        values = {key: 100 * fmean(bool(counts(place)) for place in own) for key, own in lists.items()}
        return _measure(study, name, values, 0, 100)

    stars = {key: [place.stars for place in own if place.stars] for key, own in lists.items()}
    measures = [
        share(_("Rated, % of the list"), lambda place: place.stars),
        _measure(study, _("Stars given"), {key: fmean(own) for key, own in stars.items() if own}, 0.5, 5),
        share(_("Saved, % of the list"), lambda place: place.saved),
        share(_("Dismissed, % of the list"), lambda place: place.dismissed),
    ]
    for number, statement in enumerate(study.statements):
        answers = {
            (person.pk, arm): given[number]
            for person in people
            for arm, given in zip(person.arms, person.answers, strict=False)
            if given
        }
        measures.append(
            _measure(study, _("“%(statement)s” (1 to 5)") % {"statement": statement}, answers, 1, 5)
        )

    arms = range(len(study.algorithms))
    votes = [person.preferred_arm for person in people if person.preference]
    undecided = votes.count(None)
    preferred = [estimates.percentage(votes.count(arm), len(votes) - undecided) for arm in arms]
    return Results(
        [_arm(study, arm, people, lists) for arm in arms],
        measures,
        preferred if study.is_side_by_side else [],
        undecided,
        [person.comment for person in people if person.comment],
    )


def _arm(
    study: Study, arm: int, people: list[Participant], lists: dict[tuple[int, int], list[Impression]]
) -> Arm:
    own = [person for person in people if arm in person.arms]
    listed = [person for person in own if person.listed]
    empty = sum((person.pk, arm) not in lists for person in listed)
    return Arm(study.algorithms[arm], len(own), len(listed), empty, sum(bool(one.finished) for one in own))


def _measure(study: Study, name: str, values: Values, least: float, most: float) -> Measure:
    groups: list[dict[int, float]] = [{} for _name in study.algorithms]
    for (person, arm), value in values.items():
        groups[arm][person] = value
    span, gaps = most - least, []
    for group in groups[1:]:
        if study.is_side_by_side:
            paired = [value - groups[0][person] for person, value in group.items() if person in groups[0]]
            gaps.append(estimates.mean(paired, -span, span))
        else:
            gaps.append(estimates.gap(list(group.values()), list(groups[0].values()), span))
    by_arm = [estimates.mean(list(group.values()), least, most) for group in groups]
    return Measure(name, 0 if most == 100 else 2, by_arm, gaps)
