from drf_spectacular.plumbing import resolve_type_hint
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from survey.api.base import Endpoint
from survey.services import tag_meanings, taste


class ModelQuery(serializers.Serializer):
    support = serializers.ChoiceField(taste.SUPPORTS, default=taste.SUPPORTS[0], help_text="Per cent.")


class WholeModel(taste.Taste, tag_meanings.TagModel):
    pass


class ModelDetail(Endpoint):
    @extend_schema(parameters=[ModelQuery], responses={200: resolve_type_hint(WholeModel)})
    def get(self, request: Request) -> Response:
        """Your patterns, your similar raters under pseudonyms, what they added, and what your tags mean."""
        patterns = taste.describe(self.rater, **self.query(ModelQuery))
        return Response({**patterns, **tag_meanings.describe(self.rater)})
