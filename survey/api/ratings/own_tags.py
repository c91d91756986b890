from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView, get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from survey.api.base import Endpoint
from survey.api.fields import IdField
from survey.models import Tag, Tagging
from survey.services.ratings import own_tags
from survey.views.base import film_or_404


class TagSerializer(serializers.Serializer):
    name = serializers.CharField()


class TagQuery(serializers.Serializer):
    q = serializers.CharField(default="", allow_blank=True, max_length=500)
    steerable = serializers.BooleanField(default=False, help_text="Only tags that steering accepts.")


class TaggingSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    item = serializers.IntegerField(source="item_id")
    tag = serializers.CharField(help_text=f"At most {own_tags.LONGEST_TAG} characters.")
    public = serializers.BooleanField(read_only=True, help_text="Whether it joins the film's tag set.")
    tagged_at = serializers.DateTimeField(source="when", read_only=True, allow_null=True)


class TaggingQuery(serializers.Serializer):
    item = IdField(source="item__pk", required=False)


@extend_schema(parameters=[TagQuery])
class TagList(ListAPIView, Endpoint):
    """Public tags and your own that contain `q`, those that start with it first."""

    serializer_class = TagSerializer

    def get_queryset(self) -> QuerySet[Tag]:
        asked = self.query(TagQuery)
        return own_tags.suggestions(self.rater, asked["q"], steerable=asked["steerable"])


@extend_schema(parameters=[TaggingQuery], methods=["GET"])
class TaggingList(ListAPIView, Endpoint):
    """The tags that you put on films, the latest first."""

    serializer_class = TaggingSerializer

    def get_queryset(self) -> QuerySet[Tagging]:
        return own_tags.own(self.rater).filter(**self.query(TaggingQuery))

    @extend_schema(responses={200: TaggingSerializer, 201: TaggingSerializer})
    def post(self, request: Request) -> Response:
        """Put a tag on a film. Repeating it changes nothing and answers 200."""
        given = self.body(TaggingSerializer)
        tagging, is_new = own_tags.add(self.rater, film_or_404(self.rater, given["item_id"]), given["tag"])
        return Response(TaggingSerializer(tagging).data, status=201 if is_new else 200)


class TaggingDetail(Endpoint):
    serializer_class = TaggingSerializer

    def delete(self, request: Request, pk: int) -> Response:
        """Take one of your tags off a film."""
        own_tags.remove(self.rater, get_object_or_404(self.rater.taggings.all(), pk=pk).pk)
        return Response(status=204)
