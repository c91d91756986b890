import re
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from recommender.dataset import fold_tag
from recommender.titles.normalising import imdb_code
from survey.models import Genre
from survey.models.catalogue.films import LONGEST_RUNTIME, TAG_LENGTH
from survey.models.ratings import STARS

LARGEST_ID = 2**63 - 1
IMDB_ID = "^tt0*[1-9][0-9]{0,8}$"  # within what a data set's files may hold
WIKIDATA_ID = "^Q[1-9][0-9]{0,11}$"


class IdField(serializers.IntegerField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(min_value=1, max_value=LARGEST_ID, **kwargs)


class RuntimeField(serializers.IntegerField):
    def __init__(
        self, help_text: str = "In minutes. Leaves out films of unknown length.", **kwargs: Any
    ) -> None:
        super().__init__(
            required=False, min_value=1, max_value=LONGEST_RUNTIME, help_text=help_text, **kwargs
        )


class GenreField(serializers.CharField):
    """Its value is the Genre. Looked up only after the checks that keep a NUL from the database."""

    def __init__(self) -> None:
        super().__init__(required=False, allow_blank=True, max_length=TAG_LENGTH, help_text="See `genres/`.")

    def run_validation(self, *args: Any, **kwargs: Any) -> Any:
        if not (name := super().run_validation(*args, **kwargs)):
            return None
        if genre := Genre.objects.filter(tag=fold_tag(name)).first():
            return genre
        raise serializers.ValidationError(f"There is no genre named {name}.")


@extend_schema_field({"type": "string", "pattern": IMDB_ID, "example": "tt0133093"})
class ImdbIdField(serializers.Field):
    """Its value is the number."""

    def to_internal_value(self, data: Any) -> int:
        if not (isinstance(data, str) and re.fullmatch(IMDB_ID, data.strip().lower())):
            raise serializers.ValidationError("Give an IMDb id such as tt0133093.")
        return int(data.strip()[2:].lstrip("0"))

    def to_representation(self, value: int) -> str:
        return imdb_code(value)


@extend_schema_field({"type": "string", "pattern": WIKIDATA_ID, "example": "Q83495"})
class WikidataIdField(serializers.Field):
    """Its value is the number."""

    def to_internal_value(self, data: Any) -> int:
        if not (isinstance(data, str) and re.fullmatch(WIKIDATA_ID, data.strip().upper())):
            raise serializers.ValidationError("Give a Wikidata id such as Q83495.")
        return int(data.strip()[1:])

    def to_representation(self, value: int) -> str:
        return f"Q{value}"


@extend_schema_field({"type": "number", "minimum": STARS[0], "maximum": STARS[-1], "multipleOf": 0.5})
class StarsField(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        if isinstance(data, bool) or (stars := super().to_internal_value(data)) not in STARS:
            raise serializers.ValidationError("Stars run from 0.5 to 5, in halves.")
        return stars
