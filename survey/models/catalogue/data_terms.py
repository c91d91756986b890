from django.db import models


class DataTerms(models.Model):
    """What an imported data set says of its use. Exports pass it on."""

    name = models.CharField(max_length=200)
    text = models.TextField()

    class Meta:
        verbose_name_plural = "data terms"
        ordering = ["id"]
