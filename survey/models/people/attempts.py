from django.db import models


class Attempt(models.Model):
    """One recent try at a password or a reset. Keyed digests, so it names no person and no address."""

    client = models.CharField(max_length=64, db_index=True)
    forwarded = models.CharField(max_length=64, default="")
    target = models.CharField(max_length=64)
    made = models.DateTimeField(auto_now_add=True, db_index=True)
