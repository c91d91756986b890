from django.db import models

from survey.models.catalogue.films import TITLE_LENGTH, Item


class LookupSettings(models.Model):
    """At most one row. Without it, the site asks nobody about films."""

    contact = models.CharField(max_length=200)  # the owner's, which Wikimedia wants with every request

    def __str__(self) -> str:
        return self.contact


class LookupTrouble(models.Model):
    """There is a row while a service is failing, so that every process knows when to ask it again."""

    service = models.CharField(max_length=20, unique=True)
    cause = models.CharField(max_length=200)
    failures = models.PositiveIntegerField(default=0)  # in a row
    retry_at = models.DateTimeField()
    stops_everything = models.BooleanField(default=False)  # it refused us, so searches wait too

    def __str__(self) -> str:
        return f"{self.service}: {self.cause}"


class PendingLookup(models.Model):
    """What is still to be asked about a film after the first try: its article, or else the film again."""

    item = models.OneToOneField(Item, models.CASCADE, related_name="pending_lookup")
    article = models.CharField(max_length=TITLE_LENGTH, blank=True)  # in Wikipedia, for the synopsis
    failures = models.PositiveIntegerField(default=0)
    due = models.DateTimeField()
