from django.db import models

from survey.models.ratings import Opinion


class Unseen(Opinion):
    """The answer "haven't seen it". Rating the film, or marking it as seen, overrules it."""

    class Meta:
        default_related_name = "unseen"
        verbose_name = "unseen film"
        constraints = [models.UniqueConstraint(fields=["user", "item"], name="unseen_once_per_item")]

    def __str__(self) -> str:
        return f"Unseen film {self.pk}"
