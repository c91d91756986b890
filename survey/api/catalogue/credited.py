from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView

from survey.api.base import Endpoint
from survey.services.catalogue import credited
from survey.services.catalogue.search import LONGEST_QUERY


class CreditedPersonSerializer(serializers.Serializer):
    name = serializers.CharField(help_text="What the `person` filter of `items/` takes.")
    films = serializers.IntegerField()
    directed = serializers.IntegerField()
    acted = serializers.IntegerField()


class PersonQuery(serializers.Serializer):
    q = serializers.CharField(default="", allow_blank=True, max_length=LONGEST_QUERY)


@extend_schema(parameters=[PersonQuery])
class PersonList(ListAPIView, Endpoint):
    """Directors and actors whose name fits `q`, a word of it or at least four letters. The best is first."""

    serializer_class = CreditedPersonSerializer

    def get_queryset(self) -> Any:
        return credited.search(self.rater, self.query(PersonQuery)["q"])
