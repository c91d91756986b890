from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from survey.api.base import Endpoint
from survey.api.catalogue.items import ItemSerializer
from survey.api.fields import IdField, RuntimeField
from survey.api.ratings.stars import UnratedFilmsQuery
from survey.models import Item, Watchlist
from survey.services.catalogue import browse
from survey.services.ratings import watchlist
from survey.views.base import film_or_404


class WatchlistEntrySerializer(serializers.Serializer):
    item = ItemSerializer(read_only=True)
    added_at = serializers.DateTimeField(source="when", read_only=True, allow_null=True)


class WatchlistQuery(UnratedFilmsQuery):
    item = IdField(required=False, help_text="Only this film, if it is on the list.")
    runtime_from = RuntimeField()
    runtime_to = RuntimeField()


@extend_schema(parameters=[WatchlistQuery])
class EntryList(ListAPIView, Endpoint):
    """The films that you mean to watch, the latest first."""

    serializer_class = WatchlistEntrySerializer

    def get_queryset(self) -> QuerySet[Watchlist]:
        entries, wanted = watchlist.entries(self.rater), self.query(WatchlistQuery)
        if item_id := wanted.pop("item", None):
            entries = entries.filter(item__in=Item.objects.known_as(item_id))
        entries = browse.of_runtime(entries, wanted.pop("runtime_from", None), wanted.pop("runtime_to", None))
        return browse.own_films(self.rater, entries, **wanted)


class EntryDetail(Endpoint):
    serializer_class = WatchlistEntrySerializer

    @extend_schema(request=None)
    def put(self, request: Request, item_id: int) -> Response:
        """Put a film on your watchlist. Its first rating, or marking it as seen, takes it off."""
        entry = watchlist.add(self.rater, film_or_404(self.rater, item_id))
        return Response(WatchlistEntrySerializer(entry).data)

    def delete(self, request: Request, item_id: int) -> Response:
        """Take a film off your watchlist, if it is there."""
        watchlist.remove(self.rater, film_or_404(self.rater, item_id))
        return Response(status=204)
