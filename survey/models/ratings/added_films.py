from django.db import models

from survey.models.ratings import Importable


class AddedFilm(Importable):
    """A member has a film that members brought, and so sees it even while it is private."""

    class Meta:
        default_related_name = "added_films"
        constraints = [models.UniqueConstraint(fields=["user", "item"], name="added_once_per_item")]

    def __str__(self) -> str:
        return f"Added film {self.pk}"
