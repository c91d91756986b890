from django.db import models

from survey.models.ratings import Importable


class Watchlist(Importable):
    """A film that someone means to watch. A first rating or a mark as seen, given since, overrules it."""

    again = models.BooleanField(default=False, editable=False)  # they had rated or seen it already

    class Meta:
        default_related_name = "watchlist"
        verbose_name = "watchlist entry"
        verbose_name_plural = "watchlist entries"
        constraints = [models.UniqueConstraint(fields=["user", "item"], name="watchlisted_once_per_item")]

    def __str__(self) -> str:
        return f"Watchlist entry {self.pk}"
