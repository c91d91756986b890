from django.db import models
from django.utils.translation import gettext_lazy as _

from survey.models.catalogue.films import TAG_LENGTH, Item


class Credit(models.Model):
    """Someone who directed a film or led its cast. People are known by name alone."""

    class Role(models.TextChoices):
        DIRECTOR = "director", _("Director")
        CAST = "cast", _("Cast")

    item = models.ForeignKey(Item, models.CASCADE, related_name="credits", db_index=False)
    role = models.CharField(max_length=10, choices=Role)
    name = models.CharField(max_length=TAG_LENGTH)
    folded_name = models.CharField(max_length=TAG_LENGTH, db_index=True)

    class Meta:
        ordering = ["id"]  # the order of billing
        constraints = [
            models.UniqueConstraint(fields=["item", "role", "folded_name"], name="credit_once_per_role")
        ]

    def __str__(self) -> str:
        return self.name
