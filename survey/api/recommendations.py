from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from survey.api.base import Endpoint
from survey.api.items import ItemSerializer
from survey.services.recommendations import Recommendation, Recommendations


class ReasonSerializer(serializers.Serializer):
    source: Any = serializers.CharField()
    value = serializers.FloatField()
    text = serializers.CharField()
    tag = serializers.CharField(allow_null=True)
    item = serializers.IntegerField(allow_null=True)


class RecommendationSerializer(serializers.Serializer):
    rank = serializers.IntegerField()
    item = ItemSerializer()
    score = serializers.FloatField()
    reasons = ReasonSerializer(many=True, help_text="Their values add up to the score.")


class RecommendationQuery(serializers.Serializer):
    algorithm = serializers.CharField(required=False, allow_blank=True, help_text="Default: the site's.")


def represent(recommendation: Recommendation) -> dict[str, Any]:
    """What RecommendationSerializer describes. Going through it would cost more than scoring does."""
    item = {name: getattr(recommendation.item, name) for name in ItemSerializer.Meta.fields}
    return vars(recommendation) | {"item": item, "reasons": list(map(vars, recommendation.reasons))}


class RecommendationList(Endpoint):
    serializer_class = RecommendationSerializer

    @extend_schema(parameters=[RecommendationQuery], responses=RecommendationSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Your top 100, each with the reasons for its score."""
        ranked: Any = Recommendations(self.rater, **self.query(RecommendationQuery))
        return self.get_paginated_response(list(map(represent, self.paginate_queryset(ranked) or [])))
