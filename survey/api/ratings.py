from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from survey.api.base import Endpoint
from survey.models import Item, Rating
from survey.models.ratings import STARS
from survey.services import ratings


class StarsField(serializers.FloatField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(min_value=STARS[0], max_value=STARS[-1], help_text="In halves.", **kwargs)

    def to_internal_value(self, data: Any) -> float:
        if isinstance(data, bool) or (stars := super().to_internal_value(data)) not in STARS:
            raise serializers.ValidationError("Stars run from 0.5 to 5, in halves.")
        return stars


class RatingSerializer(serializers.Serializer):
    item = serializers.IntegerField(source="item_id", read_only=True)
    stars = StarsField()
    rated_at = serializers.DateTimeField(source="when", read_only=True, allow_null=True)


class RatingList(ListAPIView, Endpoint):
    """Your ratings, the latest first."""

    serializer_class = RatingSerializer

    def get_queryset(self) -> QuerySet[Rating]:
        return self.rater.ratings.order_by("-timestamp", "-pk")


class RatingDetail(Endpoint):
    serializer_class = RatingSerializer

    def get(self, request: Request, item_id: int) -> Response:
        """Your rating of a film."""
        item = get_object_or_404(Item, pk=item_id)
        return Response(RatingSerializer(get_object_or_404(self.rater.ratings, item=item)).data)

    def put(self, request: Request, item_id: int) -> Response:
        """Rate a film, or change your rating. Your next list reflects it."""
        item = get_object_or_404(Item, pk=item_id)
        return Response(
            RatingSerializer(ratings.rate(self.rater, item, self.body(RatingSerializer)["stars"])).data
        )

    def delete(self, request: Request, item_id: int) -> Response:
        """Clear your rating, if there is one."""
        ratings.clear(self.rater, get_object_or_404(Item, pk=item_id))
        return Response(status=204)
