from django.db import models


class Revocation(models.Model):
    """Something that was taken back, and that a restore must not revive. A digest, so it names nobody."""

    digest = models.CharField(max_length=64, primary_key=True)
    made = models.DateTimeField()
