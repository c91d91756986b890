from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from recommender.steering import Filter
from survey.api.base import Endpoint
from survey.api.items import ItemSerializer
from survey.models import Genre, Item
from survey.models.catalogue import YEARS
from survey.services import film_insights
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
    genre = serializers.SlugRelatedField("tag", queryset=Genre.objects.all(), required=False)
    year_from = serializers.IntegerField(required=False, min_value=YEARS[0], max_value=YEARS[-1])
    year_to = serializers.IntegerField(required=False, min_value=YEARS[0], max_value=YEARS[-1])


def represent(recommendation: Recommendation) -> dict[str, Any]:
    """What RecommendationSerializer describes. Going through it would cost more than scoring does."""
    item = {name: getattr(recommendation.item, name) for name in ItemSerializer.Meta.fields}
    return vars(recommendation) | {"item": item, "reasons": list(map(vars, recommendation.reasons))}


class RecommendationList(Endpoint):
    serializer_class = RecommendationSerializer

    @extend_schema(parameters=[RecommendationQuery], responses=RecommendationSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Your top 100 of the films that pass the filters, each with the reasons for its score."""
        asked = self.query(RecommendationQuery)
        genre = asked["genre"].tag if asked.get("genre") else ""
        only = Filter(genre, asked.get("year_from"), asked.get("year_to"))
        ranked: Any = Recommendations(self.rater, asked.get("algorithm", ""), only)
        return self.get_paginated_response(list(map(represent, self.paginate_queryset(ranked) or [])))


class PredictionSerializer(serializers.Serializer):
    stars = serializers.FloatField(allow_null=True)
    score = serializers.FloatField(allow_null=True, help_text="Before steering. Null for a film you rated.")
    reasons = ReasonSerializer(many=True)


class PredictionDetail(Endpoint):
    serializer_class = PredictionSerializer

    def get(self, request: Request, pk: int) -> Response:
        """The stars that you would give a film, and what speaks for and against it."""
        prediction = film_insights.predict(self.rater, get_object_or_404(Item, pk=pk))
        return Response(PredictionSerializer(prediction).data)
