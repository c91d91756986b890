"""A person's rows of the thesis's two tables of weights, Tags_M_Weights and WTags."""

from typing import Any

from django.db.models import Count

from recommender.dataset import fold_tag
from recommender.ranking import TIE_DECIMALS
from survey.models import TagMeanWeight, User, WTag
from survey.services.engine.cache import Stamp, cached


def mean_weights(user: User, text: str = "") -> list[dict[str, Any]]:
    """Of the tags that contain the text. Those on most of their films come first, then the heaviest."""
    wanted = fold_tag(text)
    return [row for row in _read_means(Stamp.read(), user) if wanted in row["tag"]]


def film_weights(user: User, tag: str) -> list[dict[str, Any]]:
    """Of their rated films that carry the tag, the heaviest first."""
    stars = dict(user.ratings.values_list("item", "stars"))
    rows = WTag.objects.filter(user=user, tag=fold_tag(tag)).order_by("-weight", "item_id")
    found = rows.values("item", "weight", "positive")
    return [{**row, "stars": stars[row["item"]]} for row in found if row["item"] in stars]


@cached(20)
def _read_means(stamp: Stamp, user: User) -> list[dict[str, Any]]:
    films = dict(WTag.objects.filter(user=user).values_list("tag").annotate(Count("item")))
    means = TagMeanWeight.objects.filter(user=user).values("tag", "positive", "negative", "overall")
    rows: list[dict[str, Any]] = [{**row, "films": films[row["tag"]]} for row in means if row["tag"] in films]
    return sorted(rows, key=lambda row: (-row["films"], -round(row["overall"], TIE_DECIMALS), row["tag"]))
