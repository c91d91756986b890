from typing import Any

from drf_spectacular.plumbing import resolve_type_hint
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from survey.api.base import Endpoint
from survey.models.catalogue.films import TAG_LENGTH
from survey.services.engine.site import Site
from survey.services.taste import overview, tag_meanings, user_models, weights


class ModelQuery(serializers.Serializer):
    support = serializers.ChoiceField(
        user_models.SUPPORTS, default=user_models.SUPPORTS[0], help_text="Per cent."
    )


class WholeModel(user_models.Taste, tag_meanings.TagModel, overview.Overview):
    summary: str


class ModelDetail(Endpoint):
    @extend_schema(parameters=[ModelQuery], responses={200: resolve_type_hint(WholeModel)})
    def get(self, request: Request) -> Response:
        """Your taste in words and tags, your patterns, what similar raters added, and your own tags."""
        asked, site = self.query(ModelQuery), Site.current()
        patterns = user_models.describe(site, self.rater, **asked)
        taste, tagged = overview.describe(site, self.rater), tag_meanings.describe(site, self.rater)
        return Response({"summary": overview.summary(taste), **taste, **patterns, **tagged})


class MeanWeightQuery(serializers.Serializer):
    q = serializers.CharField(default="", allow_blank=True, max_length=500, help_text="Part of a tag.")


class MeanWeightSerializer(serializers.Serializer):
    tag = serializers.CharField()
    films = serializers.IntegerField(help_text="How many of your rated films carry it.")
    positive = serializers.FloatField(allow_null=True, help_text="Over those at or above your mean rating.")
    negative = serializers.FloatField(allow_null=True, help_text="Over the others.")
    overall = serializers.FloatField(help_text="The mean of those two that are not null.")


class FilmWeightQuery(serializers.Serializer):
    tag = serializers.CharField(max_length=TAG_LENGTH, help_text="A tag or a genre.")


class FilmWeightSerializer(serializers.Serializer):
    item = serializers.IntegerField()
    stars = serializers.FloatField()
    weight = serializers.FloatField(help_text="The stars over the Euclidean norm of all your ratings.")
    positive = serializers.BooleanField(help_text="Whether the stars are at or above your mean rating.")


@extend_schema(parameters=[MeanWeightQuery])
class MeanWeightList(ListAPIView, Endpoint):
    """The mean weight of each tag on your rated films (Tags_M_Weights), the commonest tag first."""

    serializer_class = MeanWeightSerializer

    def get_queryset(self) -> Any:
        return weights.mean_weights(self.rater, self.query(MeanWeightQuery)["q"])


@extend_schema(parameters=[FilmWeightQuery])
class FilmWeightList(ListAPIView, Endpoint):
    """The weight that each of your rated films gives one tag (WTags), the heaviest first."""

    serializer_class = FilmWeightSerializer

    def get_queryset(self) -> Any:
        return weights.film_weights(self.rater, **self.query(FilmWeightQuery))
