import uuid

from django.db import models
from django.utils.translation import gettext_lazy as _

from survey.models.people.users import User


def upload_path(job: "Job", name: str) -> str:
    """Nothing that a person typed becomes part of a path."""
    return f"jobs/{uuid.uuid4().hex}"


class Job(models.Model):
    """Long work for a worker. This row, not a message, is the record that it is still to do."""

    class Status(models.TextChoices):
        QUEUED = "queued", _("Waiting")
        RUNNING = "running", _("Running")
        DONE = "done", _("Done")
        FAILED = "failed", _("Failed")

    kind = models.CharField(max_length=50)
    owner = models.ForeignKey(User, models.CASCADE, null=True, blank=True, related_name="jobs")
    arguments = models.JSONField(default=dict, blank=True)
    upload = models.FileField(upload_to=upload_path, blank=True)
    upload_name = models.CharField(max_length=255, blank=True)

    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED, db_index=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    step = models.CharField(max_length=200, blank=True)
    percent = models.PositiveSmallIntegerField(default=0)  # of that step
    result = models.JSONField(default=dict, blank=True)
    error = models.TextField(blank=True)
    created = models.DateTimeField(auto_now_add=True)
    finished = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"

    @property
    def is_pending(self) -> bool:
        return self.status in (self.Status.QUEUED, self.Status.RUNNING)
