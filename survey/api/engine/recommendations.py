from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import JSONParser
from rest_framework.request import Request
from rest_framework.response import Response

from recommender.steering import Filter
from survey.api.base import Endpoint
from survey.api.catalogue.items import ItemSerializer, image_url
from survey.api.fields import GenreField, RuntimeField
from survey.api.ratings.stars import GivenRatingsSerializer
from survey.api.studies import OutsideStudies
from survey.models.catalogue.films import YEARS
from survey.services.engine import predictions
from survey.services.engine.recommendations import GuestRecommendations, Recommendation, Recommendations
from survey.views.base import film_or_404


class ReasonSerializer(serializers.Serializer):
    source: Any = serializers.CharField()
    value = serializers.FloatField()
    text = serializers.CharField()
    tag = serializers.CharField(allow_null=True)
    item = serializers.IntegerField(allow_null=True)
    contrary = serializers.BooleanField(
        help_text="A tag that counts for the film, yet is only on your lower-rated."
    )


class RecommendationSerializer(serializers.Serializer):
    rank = serializers.IntegerField()
    item = ItemSerializer()
    score = serializers.FloatField()
    reasons = ReasonSerializer(many=True, help_text="Their values add up to the score.")


class RecommendationQuery(serializers.Serializer):
    algorithm = serializers.CharField(required=False, allow_blank=True, help_text="Default: the site's.")
    genre = GenreField()
    year_from = serializers.IntegerField(required=False, min_value=YEARS[0], max_value=YEARS[-1])
    year_to = serializers.IntegerField(required=False, min_value=YEARS[0], max_value=YEARS[-1])
    runtime_from = RuntimeField()
    runtime_to = RuntimeField()


class GuestSerializer(GivenRatingsSerializer, RecommendationQuery):
    """The filters may come here or in the query."""


def _filter(asked: dict[str, Any]) -> Filter:
    bounds = {name: asked.get(name) for name in ("year_from", "year_to", "runtime_from", "runtime_to")}
    return Filter(asked["genre"].tag if asked.get("genre") else "", **bounds)


def represent(recommendation: Recommendation) -> dict[str, Any]:
    """What RecommendationSerializer describes. Going through it would cost more than scoring does."""
    item = {name: getattr(recommendation.item, name) for name in ItemSerializer.Meta.fields}
    item["image_url"] = image_url(recommendation.item)
    return vars(recommendation) | {"item": item, "reasons": list(map(vars, recommendation.reasons))}


class RecommendationList(Endpoint):
    permission_classes = [OutsideStudies]
    serializer_class = RecommendationSerializer
    parser_classes = [JSONParser]

    @extend_schema(parameters=[RecommendationQuery], responses=RecommendationSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Your top 100 of the films that pass the filters, each with the reasons for its score."""
        asked = self.query(RecommendationQuery) if request.query_params else {}
        only = _filter(asked)
        ranked: Any = Recommendations(self.rater, asked.get("algorithm", ""), only)
        return self.get_paginated_response(list(map(represent, self.paginate_queryset(ranked) or [])))

    @extend_schema(
        parameters=[RecommendationQuery],
        request=GuestSerializer,
        responses=RecommendationSerializer(many=True),
    )
    def post(self, request: Request) -> Response:
        """The top 100 for someone with just these ratings. Nothing is stored, and yours play no part."""
        asked = self.query(RecommendationQuery) | self.body(GuestSerializer)
        given, algorithm = asked["ratings"], asked.get("algorithm", "")
        ranked: Any = GuestRecommendations(
            given.item_ids, given.stars, given.times, algorithm, _filter(asked)
        )
        return self.get_paginated_response(list(map(represent, self.paginate_queryset(ranked) or [])))


class PredictionSerializer(serializers.Serializer):
    stars = serializers.FloatField(allow_null=True)
    score = serializers.FloatField(allow_null=True, help_text="Before steering. Null for a film you rated.")
    reasons = ReasonSerializer(many=True)


class PredictionDetail(Endpoint):
    permission_classes = [OutsideStudies]
    serializer_class = PredictionSerializer

    def get(self, request: Request, pk: int) -> Response:
        """The stars that you would give a film, and what speaks for and against it."""
        prediction = predictions.predict(self.rater, film_or_404(self.rater, pk))
        return Response(PredictionSerializer(prediction).data)
