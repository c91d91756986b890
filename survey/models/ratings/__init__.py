import time
from datetime import UTC, datetime
from functools import cache

from django.db import models

from survey.models.catalogue.films import Item, Tag
from survey.models.people.users import User

STARS = [halves / 2 for halves in range(1, 11)]
AGREEING_PEOPLE = 3  # who must put an unreviewed tag on a film before it joins the film's tag set


def unix_now() -> int:
    return int(time.time())


def moment(seconds: int | None) -> datetime | None:
    return datetime.fromtimestamp(seconds, UTC) if seconds else None


class Opinion(models.Model):
    user = models.ForeignKey(User, models.CASCADE, db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, verbose_name="film")
    # Unix seconds, 0 when unknown: millions of these are read straight into arrays.
    timestamp = models.BigIntegerField(default=unix_now, editable=False)

    class Meta:
        abstract = True

    @property
    def when(self) -> datetime | None:
        return moment(self.timestamp)


class Importable(Opinion):
    # The ids of the person's rating imports that brought it. It goes when all of them are undone.
    added_by_imports = models.JSONField(null=True, editable=False)

    class Meta:
        abstract = True


class Rating(Opinion):
    # No index: only rare admin work asks by film, and one would make every write touch scattered pages.
    item = models.ForeignKey(Item, models.CASCADE, verbose_name="film", db_index=False)
    stars = models.FloatField(choices=[(stars, f"{stars:g}") for stars in STARS])

    class Meta:
        default_related_name = "ratings"
        constraints = [
            models.UniqueConstraint(fields=["user", "item"], name="one_rating_per_item"),
            models.CheckConstraint(condition=models.Q(stars__in=STARS), name="stars_in_halves"),
        ]

    def __str__(self) -> str:
        return f"Rating {self.pk}"


class Tagging(Importable):
    """A tag that one person put on a film."""

    tag = models.ForeignKey(Tag, models.CASCADE, db_index=False)
    imported = models.BooleanField(default=False, editable=False)
    # True if its tag was approved when an editor hid it, so that Never still knows the film.
    was_approved = models.BooleanField(null=True, editable=False)

    class Meta:
        default_related_name = "taggings"
        constraints = [models.UniqueConstraint(fields=["user", "item", "tag"], name="one_tagging_per_tag")]
        indexes = [models.Index(fields=["tag", "item"], name="tagging_by_tag_and_item")]


@cache  # slow to compose, and a query takes a copy
def is_public(*, even_if_hidden: bool = False) -> models.Case:
    """Whether a tagging joins its film's tag set. The view survey_itemtag states the same rule in SQL."""
    same = Tagging.objects.filter(item=models.OuterRef("item"), tag=models.OuterRef("tag"))
    agreed = same.values("tag").annotate(people=models.Count("pk")).filter(people__gte=AGREEING_PEOPLE)
    hidden = models.Q(tag__status=Tag.Status.HIDDEN)
    return models.Case(
        models.When(hidden, was_approved=True, then=True)
        if even_if_hidden
        else models.When(hidden, then=False),
        models.When(models.Q(imported=True) | models.Q(tag__status=Tag.Status.APPROVED), then=True),
        default=models.Exists(agreed),
        output_field=models.BooleanField(),
    )
