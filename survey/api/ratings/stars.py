import time
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.parsers import JSONParser
from rest_framework.request import Request
from rest_framework.response import Response

from survey.api.base import Endpoint
from survey.api.fields import IdField, ImdbIdField, StarsField
from survey.models import Rating
from survey.models.ratings import STARS, unix_now
from survey.services.catalogue import browse
from survey.services.ratings import rating_lists, saving
from survey.views.base import film_or_404

CLOCK_SLACK_SECONDS = 24 * 3600


class RatingSerializer(serializers.Serializer):
    item = serializers.IntegerField(source="item_id", read_only=True)
    stars = StarsField()
    rated_at = serializers.DateTimeField(source="when", read_only=True, allow_null=True)


class GivenRatingSerializer(serializers.Serializer):
    item = IdField(required=False)
    imdb_id = ImdbIdField(required=False, help_text="Instead of `item`.")
    stars = StarsField()
    rated_at = serializers.DateTimeField(
        required=False, allow_null=True, help_text="Default: now. Null if unknown."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("item" in attrs) == ("imdb_id" in attrs):
            raise serializers.ValidationError("Name the film by either item or imdb_id.")
        if "rated_at" in attrs:
            seconds, now = int(attrs["rated_at"].timestamp()) if attrs["rated_at"] else 0, unix_now()
            if not 0 <= seconds <= now + CLOCK_SLACK_SECONDS:
                raise serializers.ValidationError({"rated_at": "Give a time between 1970 and now."})
            attrs["timestamp"] = min(seconds, now)
        return attrs


class GivenRatingsSerializer(serializers.Serializer):
    ratings = serializers.ListField(child=GivenRatingSerializer(), max_length=rating_lists.MOST_RATINGS)

    def to_internal_value(self, data: Any) -> Any:
        # DRF would check each entry before it checks how many there are.
        entries = data.get("ratings") if isinstance(data, dict) else None
        if isinstance(entries, list) and len(entries) > rating_lists.MOST_RATINGS:
            words = f"Send at most {rating_lists.MOST_RATINGS:,} in one request."
            raise serializers.ValidationError({"ratings": [words]})
        return super().to_internal_value(data)

    def validate_ratings(self, entries: list[dict[str, Any]]) -> rating_lists.RatingList:
        try:
            return rating_lists.resolve(self.context["rater"], entries)
        except rating_lists.BadEntries as error:
            raise serializers.ValidationError({str(at): why for at, why in error.by_index.items()}) from None


class AgeQuery(serializers.Serializer):
    age = serializers.FloatField(
        required=False,
        min_value=0,
        max_value=10**9,
        help_text="When sending a choice again: seconds since it was made. 409 if a newer one stands.",
    )


class LateQuery(AgeQuery):
    was = serializers.ListField(
        child=serializers.FloatField(),
        default=[0],
        max_length=len(STARS) + 1,
        help_text="With `age`: the stars that it was to replace, or 0 for none. It can repeat.",
    )


def lateness(query: dict[str, Any]) -> saving.Late | None:
    """An age, not a time, so that the caller's clock need not be right."""
    return saving.Late(int(time.time() - query["age"]), query.get("was", ())) if "age" in query else None


class SavedSerializer(serializers.Serializer):
    saved = serializers.IntegerField()


class OwnFilmsQuery(serializers.Serializer):
    q = serializers.CharField(source="query", default="", allow_blank=True, max_length=500)
    order = serializers.ChoiceField(
        [sign + name for name in browse.OWN_FILM_ORDERS for sign in ("", "-")], default="-date"
    )


class UnratedFilmsQuery(OwnFilmsQuery):
    order = serializers.ChoiceField(["date", "-date", "title", "-title", "year", "-year"], default="-date")


@extend_schema(parameters=[OwnFilmsQuery], methods=["GET"])
class RatingList(ListAPIView, Endpoint):
    """Your ratings, the latest first unless `order` says otherwise."""

    serializer_class = RatingSerializer
    parser_classes = [JSONParser]

    def get_queryset(self) -> QuerySet[Rating]:
        return browse.own_films(
            self.rater, self.rater.ratings.all(), **self.query(OwnFilmsQuery)
        ).prefetch_related(None)

    @extend_schema(request=GivenRatingsSerializer, responses=SavedSerializer)
    def post(self, request: Request) -> Response:
        """Rate up to 20,000 films. If any entry is wrong, none is saved."""
        given = self.body(GivenRatingsSerializer)["ratings"]
        rating_lists.store(self.rater, given)
        return Response({"saved": len(given.item_ids)})


class RatingDetail(Endpoint):
    serializer_class = RatingSerializer

    def get(self, request: Request, item_id: int) -> Response:
        """Your rating of a film."""
        item = film_or_404(self.rater, item_id)
        return Response(RatingSerializer(get_object_or_404(self.rater.ratings, item=item)).data)

    @extend_schema(parameters=[LateQuery])
    def put(self, request: Request, item_id: int) -> Response:
        """Rate a film, or change your rating. Your next list reflects it."""
        item = film_or_404(self.rater, item_id)
        rating = saving.rate(self.rater, item, self.body(RatingSerializer)["stars"], self._late())
        return Response(RatingSerializer(rating).data)

    @extend_schema(parameters=[LateQuery])
    def delete(self, request: Request, item_id: int) -> Response:
        """Clear your rating, if there is one."""
        saving.clear(self.rater, film_or_404(self.rater, item_id), self._late())
        return Response(status=204)

    def _late(self) -> saving.Late | None:
        return lateness(self.query(LateQuery))
