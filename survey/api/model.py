from drf_spectacular.plumbing import resolve_type_hint
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from survey.api.base import Endpoint
from survey.services import taste


class ModelQuery(serializers.Serializer):
    support = serializers.ChoiceField(taste.SUPPORTS, default=taste.SUPPORTS[0], help_text="Per cent.")


class ModelDetail(Endpoint):
    @extend_schema(parameters=[ModelQuery], responses={200: resolve_type_hint(taste.Taste)})
    def get(self, request: Request) -> Response:
        """Your patterns, your similar raters under pseudonyms, and the patterns that they added."""
        return Response(taste.describe(self.rater, **self.query(ModelQuery)))
