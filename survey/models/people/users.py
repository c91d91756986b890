from typing import Any

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils.translation import gettext_lazy as _

from survey.models.pseudonyms import new_pseudonym


class RaterSource(models.Model):
    """A data set whose raters were imported. User 1 of one source is not user 1 of another."""

    name = models.CharField(max_length=200)
    simulated = models.BooleanField(default=False)
    # It had no ratings, so what its people tagged counts as liked.
    implicit = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name


class User(AbstractUser):
    # Services and workers advance these with UPDATE; saving an instance must not wind them back.
    COUNTERS = frozenset(
        {
            "version",
            "built_version",
            "built_snapshot",
            "last_run",
            "last_active",
            "reminded",
            "active_study",
            "shares_ratings",
        }
    )

    pseudonym = models.CharField(max_length=60, default=new_pseudonym, editable=False)
    public_name = models.CharField(max_length=60, blank=True, db_default="", default="")
    shares_ratings = models.BooleanField(default=False, db_default=False, editable=False)
    source = models.ForeignKey(RaterSource, models.CASCADE, null=True, blank=True, editable=False)
    version = models.BigIntegerField(default=0, editable=False)  # counts changes to what they told us
    built_version = models.BigIntegerField(default=0, editable=False)
    built_snapshot = models.BigIntegerField(default=0, editable=False)
    last_run = models.DateTimeField(_("models last built"), null=True, editable=False)
    last_active = models.DateTimeField(null=True, editable=False)
    # The study that they are part-way through. Here, so that asking costs no query.
    active_study = models.ForeignKey(
        "Study", models.SET_NULL, null=True, blank=True, editable=False, related_name="+"
    )
    reminded = models.DateTimeField(_("last reminded by mail"), null=True, editable=False)

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding and kwargs.get("update_fields") is None:
            names = {field.name for field in self._meta.concrete_fields if not field.primary_key}
            kwargs["update_fields"] = names - self.COUNTERS
        super().save(*args, **kwargs)

    @property
    def shown_name(self) -> str:
        """What other raters see."""
        return (self.shares_ratings and self.public_name) or self.pseudonym


class ApiToken(models.Model):
    """Only a digest is kept, so a copy of the database lets nobody in."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100, blank=True)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name = _("API token")
        ordering = ["-id"]
