from django.db import models


class Attempt(models.Model):
    """One recent try at a password or a reset. Keyed digests, so it names no person and no address."""

    client = models.CharField(max_length=64, db_index=True)
    target = models.CharField(max_length=64)
    made = models.DateTimeField(auto_now_add=True, db_index=True)
