from django.db import models


class LookupSettings(models.Model):
    """At most one row. Without it, the site asks nobody about films."""

    contact = models.CharField(max_length=200)  # the owner's, which Wikimedia wants with every request

    def __str__(self) -> str:
        return self.contact
