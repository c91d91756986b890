from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from survey.api.base import Endpoint
from survey.api.catalogue.items import ItemSerializer
from survey.api.ratings.stars import AgeQuery, UnratedFilmsQuery, lateness
from survey.models import Seen
from survey.services.catalogue import browse
from survey.services.ratings import seen
from survey.views.base import film_or_404


class SeenSerializer(serializers.Serializer):
    item = ItemSerializer(read_only=True)
    marked_at = serializers.DateTimeField(source="when", read_only=True, allow_null=True)


@extend_schema(parameters=[UnratedFilmsQuery])
class SeenList(ListAPIView, Endpoint):
    """The films that you have seen but not rated, the latest first."""

    serializer_class = SeenSerializer

    def get_queryset(self) -> QuerySet[Seen]:
        return browse.own_films(self.rater, seen.entries(self.rater), **self.query(UnratedFilmsQuery))


class SeenDetail(Endpoint):
    serializer_class = SeenSerializer

    def get(self, request: Request, item_id: int) -> Response:
        """Your mark on a film, even if you have rated the film too."""
        item = film_or_404(self.rater, item_id)
        return Response(SeenSerializer(get_object_or_404(self.rater.seen, item=item)).data)

    @extend_schema(request=None, parameters=[AgeQuery])
    def put(self, request: Request, item_id: int) -> Response:
        """Mark a film as seen. It is no longer recommended or asked about."""
        mark = seen.mark(self.rater, film_or_404(self.rater, item_id), lateness(self.query(AgeQuery)))
        return Response(SeenSerializer(mark).data)

    @extend_schema(parameters=[AgeQuery])
    def delete(self, request: Request, item_id: int) -> Response:
        """Take the mark back, if there is one."""
        seen.unmark(self.rater, film_or_404(self.rater, item_id), lateness(self.query(AgeQuery)))
        return Response(status=204)
