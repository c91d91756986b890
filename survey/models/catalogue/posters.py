from django.db import models

from survey.models.catalogue.films import Item


class Poster(models.Model):
    """An uploaded image, re-encoded. In the database, so that it is saved and backed up with its film."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="+")
    webp = models.BinaryField()
