"""Names that were renamed or merged away, so that importing or typing one again finds its successor."""

from django.db import models

from survey.models.catalogue.films import TAG_LENGTH, Genre, Tag


class Spelling(models.Model):
    name = models.CharField(max_length=TAG_LENGTH, unique=True)  # folded

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name


class TagAlias(Spelling):
    tag = models.ForeignKey(Tag, models.CASCADE, related_name="aliases")


class GenreAlias(Spelling):
    genre = models.ForeignKey(Genre, models.CASCADE, related_name="aliases")


def tag_respellings() -> dict[str, str]:
    """Old name to present name. A tag that an editor has since made under the old name is itself."""
    return dict(
        TagAlias.objects.exclude(name__in=Tag.objects.values("name")).values_list("name", "tag__name")
    )


def genre_respellings() -> dict[str, str]:
    aliases = GenreAlias.objects.exclude(name__in=Genre.objects.values("tag"))
    return dict(aliases.values_list("name", "genre__tag"))
