from django.db import models

from survey.models.ratings import Importable


class Seen(Importable):
    """A film that someone has watched. It matters only while they have not rated it."""

    class Meta:
        default_related_name = "seen"
        verbose_name = "seen film"
        constraints = [models.UniqueConstraint(fields=["user", "item"], name="seen_once_per_item")]

    def __str__(self) -> str:
        return f"Seen film {self.pk}"
