"""The genres, and what the tag page says."""

from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from recommender.dataset import fold_tag
from survey.api.base import Endpoint
from survey.models import Genre
from survey.models.catalogue.films import TAG_LENGTH
from survey.services.catalogue import browse, tag_insights


class GenreSerializer(serializers.Serializer):
    name = serializers.CharField()
    tag = serializers.CharField(help_text="What the `genre` filters take.")


class TagFactsQuery(serializers.Serializer):
    name = serializers.CharField(max_length=TAG_LENGTH, help_text="A tag or a genre.")


class RecordSerializer(serializers.Serializer):
    films = serializers.IntegerField(help_text="How many of its films you rated.")
    mean = serializers.FloatField(allow_null=True, help_text="Your mean for them.")
    overall = serializers.FloatField(allow_null=True, help_text="Your mean for all films.")


class TagFactsSerializer(TagFactsQuery):
    films = serializers.IntegerField()
    public = serializers.BooleanField()
    related = serializers.ListField(child=serializers.CharField())
    record = RecordSerializer()
    lean = serializers.CharField(allow_null=True, help_text="How you steer it.")


class GenreList(ListAPIView, Endpoint):
    """Every genre."""

    serializer_class = GenreSerializer
    queryset = Genre.objects.all()


class TagFacts(Endpoint):
    serializer_class = TagFactsSerializer

    @extend_schema(parameters=[TagFactsQuery])
    def get(self, request: Request) -> Response:
        """One tag or genre. A hidden tag, or someone else's private one, is not found."""
        name = fold_tag(self.query(TagFactsQuery)["name"])
        listed, tagged = browse.tagged(self.rater, name)
        if not listed:
            raise Http404
        facts = tag_insights.describe(self.rater, name, tagged) | {"films": len(listed)}
        return Response(TagFactsSerializer(facts).data)
