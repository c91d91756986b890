from drf_spectacular.plumbing import resolve_type_hint
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from survey.api.base import Endpoint
from survey.services import portrait, tag_meanings, taste


class ModelQuery(serializers.Serializer):
    support = serializers.ChoiceField(taste.SUPPORTS, default=taste.SUPPORTS[0], help_text="Per cent.")


class WholeModel(taste.Taste, tag_meanings.TagModel, portrait.Portrait):
    summary: str


class ModelDetail(Endpoint):
    @extend_schema(parameters=[ModelQuery], responses={200: resolve_type_hint(WholeModel)})
    def get(self, request: Request) -> Response:
        """Your taste in words and tags, your patterns, what similar raters added, and your own tags."""
        patterns = taste.describe(self.rater, **self.query(ModelQuery))
        drawn, tagged = portrait.describe(self.rater), tag_meanings.describe(self.rater)
        return Response({"summary": portrait.summary(drawn), **drawn, **patterns, **tagged})
