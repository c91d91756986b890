from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from recommender.titles.normalising import imdb_code
from survey.api.base import Endpoint
from survey.api.catalogue.items import ItemSerializer
from survey.api.errors import ERRORS
from survey.services.catalogue.facts import Facts
from survey.services.catalogue.lookups import offers, switch


class Unavailable(exceptions.APIException):
    status_code = 503
    default_code, default_detail = ERRORS[503]


class LookupQuery(serializers.Serializer):
    q = serializers.CharField(max_length=500, help_text="A title, or an IMDb or Wikidata id.")


class OfferSerializer(serializers.Serializer):
    title = serializers.CharField()
    year = serializers.IntegerField(allow_null=True)
    directors = serializers.ListField(child=serializers.CharField())
    wikidata_id = serializers.SerializerMethodField()
    imdb_id = serializers.SerializerMethodField()

    def get_wikidata_id(self, film: Facts) -> str:
        return f"Q{film.wikidata_number}"

    def get_imdb_id(self, film: Facts) -> str | None:
        return imdb_code(film.imdb_number) if film.imdb_number else None


class MatchesSerializer(serializers.Serializer):
    enabled = serializers.BooleanField(help_text="False while lookups are off, when nobody is asked.")
    results = OfferSerializer(many=True, help_text="Films that the site lacks. `POST items/` adds one.")
    known = ItemSerializer(many=True, help_text="Those that it has.")


class Lookup(Endpoint):
    """Wikidata's matches for a search."""

    @extend_schema(parameters=[LookupQuery], responses=MatchesSerializer)
    def get(self, request: Request) -> Response:
        query, is_on = self.query(LookupQuery)["q"], switch.is_on()
        try:
            matches = offers.search(self.rater, query) if is_on else offers.Matches([], [])
        except offers.Unanswered as reason:
            raise Unavailable(str(reason)) from None
        found: dict[str, Any] = {"enabled": is_on, "results": matches.new, "known": matches.known}
        return Response(MatchesSerializer(found).data)
