from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListCreateAPIView, RetrieveUpdateDestroyAPIView
from rest_framework.permissions import IsAdminUser
from rest_framework.request import Request
from rest_framework.response import Response

from recommender.dataset import fold_tag
from survey.api.staff.base import CatalogueEndpoint, MayMerge, MergeSerializer, Search
from survey.models import Tag
from survey.models.catalogue.films import TAG_LENGTH
from survey.services import catalogue
from survey.services.catalogue.labels import add_tag
from survey.services.ratings import own_tags


class CatalogueTagSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=TAG_LENGTH)
    status = serializers.ChoiceField(Tag.Status.choices, required=False, help_text="Empty until reviewed.")

    def create(self, given: dict[str, Any]) -> Tag:
        tag, is_new = add_tag(given["name"], given.get("status", Tag.Status.APPROVED))
        if not is_new:
            raise serializers.ValidationError({"name": f"That is tag {tag.pk} already."})
        return tag

    @transaction.atomic
    def update(self, tag: Tag, given: dict[str, Any]) -> Tag:
        if "name" in given:
            catalogue.rename_tag(tag, given["name"])
        if "status" in given:
            own_tags.review(Tag.objects.filter(pk=tag.pk), given["status"])
        tag.refresh_from_db()
        return tag


class TagEndpoint(CatalogueEndpoint):
    serializer_class = CatalogueTagSerializer
    queryset = Tag.objects.all()


@extend_schema(parameters=[Search], methods=["GET"])
class TagList(ListCreateAPIView, TagEndpoint):
    """Every tag, hidden and unreviewed ones included. For editors and admins."""

    def filter_queryset(self, every: QuerySet[Any]) -> QuerySet[Any]:
        return every.filter(name__contains=fold_tag(self.query(Search)["q"]))

    def post(self, request: Request, *args: object, **kwargs: object) -> Response:
        """Add a tag. It is approved unless you say otherwise."""
        return self.create(request)


class TagDetail(RetrieveUpdateDestroyAPIView, TagEndpoint):
    """One tag: rename, approve, hide or delete it."""

    http_method_names = ["get", "patch", "delete", "head", "options"]

    @transaction.atomic
    def perform_destroy(self, tag: Tag) -> None:
        self.delete_row(tag, "Hide the tag instead.")


class TagMerge(TagEndpoint):
    permission_classes = [IsAdminUser, MayMerge]

    @extend_schema(request=MergeSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Merge synonyms into this tag, which takes their films."""
        return Response(CatalogueTagSerializer(catalogue.merge_tags(self.get_object(), self.others())).data)
