from datetime import UTC, datetime

from django.db import models
from django.utils.translation import gettext_lazy as _

from survey.models.catalogue import TITLE_LENGTH, Item
from survey.models.jobs import Job
from survey.models.people import User


class RatingImport(models.Model):
    """One file of one person's ratings."""

    class Status(models.TextChoices):
        READING = "reading", _("Being read")
        FAILED = "failed", _("Could not be read")
        PREVIEW = "preview", _("Waiting for you")
        APPLIED = "applied", _("Imported")
        UNDONE = "undone", _("Undone")

    user = models.ForeignKey(User, models.CASCADE, related_name="rating_imports")
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="rating_import")
    file_name = models.CharField(max_length=255)
    service = models.CharField(max_length=20, blank=True)
    stage = models.CharField(max_length=10, choices=Status, default=Status.READING)
    compared_version = models.BigIntegerField(default=-1)  # the person's, when the preview was worked out
    counts = models.JSONField(default=dict)  # rows of each kind, and "undated" and "tagged" ones
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Rating import {self.pk}"

    @property
    def status(self) -> Status:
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

    item = models.ForeignKey(Item, models.SET_NULL, null=True, related_name="+")
    candidates = models.JSONField(null=True)  # film ids

    # What undoing needs.
    old_stars = models.FloatField(null=True)
    old_timestamp = models.BigIntegerField(default=0)
    added_taggings = models.JSONField(null=True)  # ids

    class Meta:
        indexes = [models.Index(fields=["batch", "kind", "id"], name="import_row_by_kind")]

    def __str__(self) -> str:
        return f"Import row {self.pk}"

    @property
    def when(self) -> datetime | None:
        return datetime.fromtimestamp(self.timestamp, UTC) if self.timestamp else None
