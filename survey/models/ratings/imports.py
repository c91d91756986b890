from datetime import datetime

from django.db import models
from django.utils.translation import gettext_lazy as _

from recommender.readers.personal.rows import About
from survey.models.catalogue.films import TITLE_LENGTH, Item
from survey.models.jobs import Job
from survey.models.people.users import User
from survey.models.ratings import moment


class RatingImport(models.Model):
    """One file of one person's ratings, watched films or watchlist."""

    class Status(models.TextChoices):
        READING = "reading", _("Being read")
        FAILED = "failed", _("Could not be read")
        QUESTION = "question", _("Needs an answer")
        PREVIEW = "preview", _("Waiting for you")
        APPLIED = "applied", _("Imported")
        UNDONE = "undone", _("Undone")

    user = models.ForeignKey(User, models.CASCADE, related_name="rating_imports")
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="rating_import")
    file_name = models.CharField(max_length=255)
    digest = models.CharField(max_length=64, blank=True)  # tells the same upload when it comes again
    service = models.CharField(max_length=20, blank=True)
    column = models.TextField(blank=True)  # that the ratings were read from
    scale = models.PositiveSmallIntegerField(null=True)  # the highest rating that the column can hold
    question = models.JSONField(null=True)  # what the file does not settle
    replace_newer = models.BooleanField(default=False)
    stage = models.CharField(max_length=10, choices=Status, default=Status.READING)
    compared_version = models.BigIntegerField(default=-1)  # the person's, when the preview was worked out
    counts = models.JSONField(default=dict)  # rows of each kind, and others: see `recount`
    unused = models.JSONField(null=True)  # the names of a zip's other files
    steering = models.JSONField(null=True)  # "adventure", and "tags" with their leans
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Rating import {self.pk}"

    @property
    def status(self) -> Status:
        if self.stage == self.Status.QUESTION and self.job and self.job.is_pending:
            return self.Status.READING  # only a job that has finished can be queued again with the answer
        stopped = self.stage == self.Status.READING and not (
            self.job and self.job.status != Job.Status.FAILED
        )
        return self.Status.FAILED if stopped else self.Status(self.stage)

    @property
    def error(self) -> str:
        return self.job.error if self.job else ""


class ImportRow(models.Model):
    class Kind(models.TextChoices):
        NEW = "new", _("New")
        CHANGED = "changed", _("Changed")
        # A row with no rating that changes something is named after what it is about.
        SEEN = About.SEEN.value, _("Seen")
        WATCHLIST = About.WATCHLIST.value, _("Watchlist")
        DISMISSAL = About.DISMISSAL.value, _("Not interested")
        FILM = About.FILM.value, _("Film or tags only")
        UNCHANGED = "unchanged", _("Unchanged")
        DOUBTFUL = "doubtful", _("To review")
        SKIPPED = "skipped", _("Skipped")

    batch = models.ForeignKey(RatingImport, models.CASCADE, related_name="rows", db_index=False)
    kind = models.CharField(max_length=10, choices=Kind)
    reason = models.TextField(blank=True)  # why it is doubtful or skipped
    note = models.TextField(blank=True)  # what could not be read of it

    # As the file has it.
    file = models.CharField(max_length=255)
    line = models.PositiveIntegerField()
    title = models.CharField(max_length=TITLE_LENGTH, blank=True)
    year = models.PositiveSmallIntegerField(null=True)
    stars = models.FloatField(null=True)
    timestamp = models.BigIntegerField(default=0)
    tags = models.JSONField(null=True)
    about = models.CharField(
        max_length=10, choices=[(about.value, about.value) for about in About], default=About.RATING.value
    )
    facts = models.JSONField(null=True)  # that a new film would be made of

    # A skipped row has a film too if its rating is older than the person's.
    # A doubtful row's `item` or `adds_film` is what it takes unless the person decides.
    item = models.ForeignKey(Item, models.SET_NULL, null=True, related_name="+")
    candidates = models.JSONField(null=True)  # film ids
    adds_film = models.BooleanField(default=False)  # one that the person's catalogue lacked
    assumed = models.BooleanField(default=False)  # it was doubtful, and was applied undecided

    # The person's rating of the film before the import.
    old_stars = models.FloatField(null=True)
    old_timestamp = models.BigIntegerField(default=0)

    class Meta:
        indexes = [models.Index(fields=["batch", "kind", "id"], name="import_row_by_kind")]

    def __str__(self) -> str:
        return f"Import row {self.pk}"

    @property
    def when(self) -> datetime | None:
        return moment(self.timestamp)


class RatingStep(models.Model):
    """One of the ratings that a person's rating of a film comes from, kept while an import can be undone."""

    user = models.ForeignKey(User, models.CASCADE, related_name="rating_steps")
    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    # None for a step that cannot be undone: the person's own rating, or that of a forgotten import.
    batch = models.ForeignKey(RatingImport, models.SET_NULL, null=True, related_name="steps")
    stars = models.FloatField()
    timestamp = models.BigIntegerField()
    as_of = models.BigIntegerField()  # it gives way to a rating dated after this
    # For each merge of films since, the latest first: "s" on the survivor's side, "m" on the merged one's.
    branch = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Rating step {self.pk}"
