"""The parts of a score, in plain words that state facts: the value's sign says which way each counts."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from recommender.algorithm import Part, Source
from recommender.dataset import Dataset
from recommender.profiles import Profiles

NAMED_PARTS = 8
ALWAYS_NAMED = (Source.STEERING, Source.VARIETY)
ROUNDING = 1e-3
LIKED_FROM, DISLIKED_TO = 3.5, 2.5  # stars: either side of "Fair", whatever the person's average
LEAST_SHARE, LEAST_COSINE = 0.1, 0.1  # of the largest part, and of two films' tags
REST = "other"
GENERAL_WORDS = {
    Source.OWN_TAG: gettext_lazy("Your tags"),
    Source.LEARNED_TAG: gettext_lazy("Tags from raters like you"),
    Source.OTHER_RATINGS: gettext_lazy("The rest of your ratings, together"),
    Source.SIMILAR_RATERS: gettext_lazy("What raters like you chose"),
    Source.POPULARITY: gettext_lazy("How widely seen it is"),
    Source.RECEPTION: gettext_lazy("How highly people rate it"),
    Source.ERA: gettext_lazy("How often you choose films of its time"),
    Source.TIMELINESS: gettext_lazy("How new it is"),
    Source.STEERING: gettext_lazy("How familiar or adventurous you asked the list to be"),
    Source.VARIETY: gettext_lazy("Films of the same series are higher in your list"),
    Source.BASELINE: gettext_lazy("The starting score, the same for every film"),
}


@dataclass(frozen=True)
class Reason:
    source: str
    value: float
    text: str
    tag: str | None = None
    item: int | None = None
    liked: str | None = None  # the item's title, if “because you liked it” would be fair to say
    contrary: bool = False  # a tag that counts for the film, though it is only on their lower-rated films


class Explainer:
    """Words for one person's scores."""

    def __init__(self, data: Dataset, profile: Profiles) -> None:
        self.catalogue, self.vectors = data.catalogue, data.tag_vectors
        self.own_words = Counter(profile.taggings.tags.tolist())
        self.stars = dict(zip(profile.ratings.indices.tolist(), profile.ratings.data.tolist(), strict=True))
        self.seen = set() if profile.seen is None else set(profile.seen.indices.tolist())
        item_tags = profile.whole_tags(data.item_tags)
        self.liked, self.disliked = (
            (films @ item_tags).toarray()[0] for films in (profile.whole.positives, profile.whole.negatives)
        )

    def reasons(self, film: int, parts: list[Part], score: float) -> list[Reason]:
        """The largest parts by name, those in favour first, and the rest as one. They add up to the score."""
        particular = [part for part in parts if part.value and part.source != Source.BASELINE]
        particular.sort(key=lambda part: (part.source not in ALWAYS_NAMED, -abs(part.value)))
        named, rest = sorted(particular[:NAMED_PARTS], key=lambda part: -part.value), particular[NAMED_PARTS:]
        reasons = [self._reason(part, self._is_worth_naming(film, part, named[0])) for part in named]
        if rest:
            text = ngettext("%(count)d smaller reason", "%(count)d smaller reasons", len(rest))
            reasons.append(Reason(REST, sum(part.value for part in rest), text % {"count": len(rest)}))
        start = sum((part.value for part in parts if part.source == Source.BASELINE), 0.0)
        if start or not reasons:
            reasons.append(self._reason(Part(Source.BASELINE, start)))
        # Scores are summed in single precision and parts in double, so the last digits can differ.
        if abs(gap := score - sum(reason.value for reason in reasons)) < ROUNDING:
            reasons[-1] = replace(reasons[-1], value=reasons[-1].value + gap)
        return reasons

    def _reason(self, part: Part, may_lead: bool = False) -> Reason:
        if part.tag is not None and not self.catalogue.tags[part.tag]:
            part = Part(Source.OWN_TAG, part.value)  # their private words, which the models know by no name
        tag = None if part.tag is None else self.catalogue.tags[part.tag]
        item = None if part.item is None else int(self.catalogue.ids[part.item])
        liked = None
        if may_lead and part.item is not None and self.stars.get(part.item, 0) >= LIKED_FROM:
            liked = self.catalogue.titles[part.item]
        return Reason(
            part.source.value, part.value, self._text(part), tag, item, liked, self._is_contrary(part)
        )

    def _is_worth_naming(self, film: int, part: Part, largest: Part) -> bool:
        """Whether it is a rated film's, counts for much, and that film has tags in common with the pick."""
        if part.item is None or part.value < LEAST_SHARE * largest.value:
            return False
        (ours, our_weights), (theirs, their_weights) = self._tags(film), self._tags(part.item)
        _, here, there = np.intersect1d(ours, theirs, assume_unique=True, return_indices=True)
        return bool(our_weights[here] @ their_weights[there] >= LEAST_COSINE)

    def _tags(self, film: int) -> tuple[np.ndarray, np.ndarray]:
        cells = slice(*self.vectors.indptr[film : film + 2])
        return self.vectors.indices[cells], self.vectors.data[cells]

    def _is_contrary(self, part: Part) -> bool:
        if part.source != Source.OWN_TAG or part.tag is None or part.value < 0:
            return False
        return bool(self.disliked[part.tag] and not self.liked[part.tag])

    def _own_film(self, film: int, value: float) -> str:
        """A rating can count against its own direction, and then the words say so."""
        stars = self.stars.get(film, 0)
        if film in self.seen:
            text = _("You have seen %(film)s")
        elif not stars:
            text = _("You tagged %(film)s")
        elif stars >= LIKED_FROM and value < 0:
            text = _("You gave %(film)s %(stars)g★, which points more to other films than to this one")
        elif stars <= DISLIKED_TO and value > 0:
            text = _("You gave %(film)s only %(stars)g★, but even that points to this film")
        else:
            text = _("You gave %(film)s %(stars)g★")
        return text % {"film": self.catalogue.titles[film], "stars": stars}

    def _text(self, part: Part) -> str:
        if part.item is not None:
            return self._own_film(part.item, part.value)
        if part.tag is not None:
            if part.source == Source.OWN_TAG:
                return self._own_tag(part.tag, part.value)
            if part.source == Source.STEERING:
                text = (
                    _("You asked for more “%(tag)s”") if part.value > 0 else _("You asked for less “%(tag)s”")
                )
                return text % {"tag": self.catalogue.tags[part.tag]}
            return _("“%(tag)s” comes from raters like you") % {"tag": self.catalogue.tags[part.tag]}
        if part.source == Source.ERA and part.value < 0:
            return _("How seldom you choose films of its time")
        return str(GENERAL_WORDS[part.source])

    def _own_tag(self, tag: int, value: float) -> str:
        liked, disliked = int(self.liked[tag]), int(self.disliked[tag])
        used = self.own_words[tag]
        # Not "liked": someone who gives only fours and fives has fours below their average.
        if 0 < liked <= disliked and value > 0:
            text = _(
                "“%(tag)s” is on %(liked)d of your higher-rated films and %(disliked)d of your lower, "
                "yet counts for this one"
            )
        elif liked and disliked:
            text = _("“%(tag)s” is on %(liked)d of your higher-rated films and %(disliked)d of your lower")
        elif liked and value < 0:
            text = _("“%(tag)s” is on %(liked)d of your higher-rated films, yet counts against this one")
        elif liked:
            text = _("“%(tag)s” is on %(liked)d of your higher-rated films")
        elif disliked and value > 0:
            text = _("“%(tag)s” is on %(disliked)d of your lower-rated films, yet counts for this one")
        elif disliked:
            text = _("“%(tag)s” is on %(disliked)d of your lower-rated films")
        elif used:
            text = ngettext("You put “%(tag)s” on %(used)d film", "You put “%(tag)s” on %(used)d films", used)
        elif value < 0:
            text = _("“%(tag)s” is on none of the films you rated")
        else:
            text = _("“%(tag)s” goes with the tags of your films")
        return text % {"tag": self.catalogue.tags[tag], "liked": liked, "disliked": disliked, "used": used}
