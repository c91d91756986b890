"""Experiments on volunteers. A participant's rows hold arms as numbers, so their own export stays blind."""

import secrets

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from survey.models.catalogue.films import Genre, Item
from survey.models.people.users import User

SIDES = "AB"


def new_secret() -> str:
    return secrets.token_urlsafe(18)


def default_questions() -> str:
    return "\n".join(
        [
            gettext("These films suit my taste."),
            gettext("I found a film here that I want to watch."),
            gettext("The list is varied enough."),
            gettext("Some of these films are new to me."),
        ]
    )


class Study(models.Model):
    class Design(models.TextChoices):
        ONE_LIST = "one-list", _("Each person gets one algorithm, at random")
        SIDE_BY_SIDE = "side-by-side", _("Each person sees two lists, side by side")

    class Subset(models.TextChoices):
        MOST_RATED = "most-rated", _("The most rated films")
        GENRES = "genres", _("Films of some genres")
        FILMS = "films", _("Films that I choose")

    name = models.CharField(max_length=200, help_text=_("Participants see it, so name no algorithm."))
    consent = models.TextField(
        _("consent text"),
        max_length=20_000,
        help_text=_("Plain text. The wording that each person accepted is kept."),
    )
    creates_accounts = models.BooleanField(
        _("the join link may create accounts"),
        default=False,
        help_text=_("Anyone who has the link can then get an account on this site."),
    )
    secret = models.CharField(max_length=40, default=new_secret, editable=False)  # empty once revoked
    is_open = models.BooleanField(_("open"), default=False, editable=False)
    first_joined = models.DateTimeField(null=True, editable=False)  # the design is locked from then on
    fault = models.TextField(default="", editable=False)  # why a list could not be drawn

    design = models.CharField(max_length=20, choices=Design, default=Design.ONE_LIST)
    algorithms = models.JSONField(default=list)  # an arm is a position in this list
    minimum_ratings = models.PositiveSmallIntegerField(
        default=10, validators=[MinValueValidator(1), MaxValueValidator(500)]
    )
    list_length = models.PositiveSmallIntegerField(
        _("films in a list"), default=10, validators=[MinValueValidator(1), MaxValueValidator(50)]
    )
    questions = models.TextField(
        default=default_questions,
        blank=True,
        max_length=5000,
        help_text=_("One statement a line. People say how far they agree, for each list that they saw."),
    )

    subset = models.CharField(_("draw on"), max_length=20, choices=Subset, default=Subset.MOST_RATED)
    most_rated = models.PositiveIntegerField(
        _("how many"), default=200, validators=[MinValueValidator(2), MaxValueValidator(100_000)]
    )
    genres = models.ManyToManyField(Genre, blank=True, related_name="+")
    chosen_films = models.ManyToManyField(Item, blank=True, related_name="+")

    class Meta:
        verbose_name_plural = _("studies")
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    @property
    def is_side_by_side(self) -> bool:
        return self.design == self.Design.SIDE_BY_SIDE

    @property
    def statements(self) -> list[str]:
        return [line.strip() for line in self.questions.splitlines() if line.strip()]


class StudyFilm(models.Model):
    """The subset as it was fixed. Ids give the order, so pages do not shift as ratings arrive."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="films", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="study_films")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "item"], name="film_once_per_study")]


class Participant(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="participants", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="participations")
    consent = models.TextField()  # the wording that they accepted
    consented = models.DateTimeField(default=timezone.now)
    made_account = models.BooleanField(default=False)
    arm = models.PositiveSmallIntegerField()  # side by side, that of list A
    listed = models.DateTimeField(null=True)
    finished = models.DateTimeField(null=True)
    answers = models.JSONField(default=list)  # for each of their lists, 1 to 5 for each statement
    preference = models.CharField(max_length=10, blank=True)  # a side, or "neither"
    comment = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "user"], name="once_per_study")]

    def __str__(self) -> str:
        return f"Participant {self.pk}"

    @property
    def arms(self) -> list[int]:
        """Those of their lists, from left to right."""
        return [self.arm, 1 - self.arm] if self.study.is_side_by_side else [self.arm]

    @property
    def preferred_arm(self) -> int | None:
        return dict(zip(SIDES, self.arms, strict=False)).get(self.preference)


class Impression(models.Model):
    """A place in a list that someone was shown, and what they had done about it when they finished."""

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="impressions", db_index=False)
    arm = models.PositiveSmallIntegerField()
    rank = models.PositiveSmallIntegerField()
    item = models.ForeignKey(Item, models.CASCADE, related_name="impressions")
    shown = models.DateTimeField()
    already_saved = models.BooleanField(default=False)

    stars = models.FloatField(null=True)
    rated = models.DateTimeField(null=True)
    saved = models.DateTimeField(null=True)
    dismissed = models.DateTimeField(null=True)
    # By outcome, the person's row as a merge of films left it. While it stays so, the field above stands.
    after_merge = models.JSONField(default=dict)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["participant", "arm", "rank"], name="place_shown_once")
        ]
