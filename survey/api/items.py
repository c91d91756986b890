from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView, RetrieveAPIView

from survey.api.base import Endpoint
from survey.models import Genre, Item
from survey.services import browse, film_insights, tags


class ItemSerializer(serializers.ModelSerializer):
    imdb_id = serializers.CharField(allow_null=True, read_only=True)
    link = serializers.CharField(read_only=True)

    class Meta:
        model = Item
        fields = ["id", "title", "year", "imdb_id", "link", "image_url"]


class ItemDetailSerializer(ItemSerializer):
    genres: Any = serializers.SlugRelatedField("name", many=True, read_only=True)
    tags = serializers.SerializerMethodField()

    class Meta(ItemSerializer.Meta):
        fields = [*ItemSerializer.Meta.fields, "genres", "tags"]

    def get_tags(self, item: Item) -> list[str]:
        return tags.of_film(item)


class ItemQuery(serializers.Serializer):
    q = serializers.CharField(source="query", required=False, allow_blank=True, max_length=500)
    genre = serializers.SlugRelatedField("tag", queryset=Genre.objects.all(), required=False)
    order = serializers.ChoiceField(list(browse.ORDERS), required=False)


@extend_schema(parameters=[ItemQuery])
class ItemList(ListAPIView, Endpoint):
    """Films, the most rated first unless `order` says otherwise."""

    serializer_class = ItemSerializer

    def get_queryset(self) -> QuerySet[Item]:
        return browse.films(**self.query(ItemQuery))


class ItemDetail(RetrieveAPIView, Endpoint):
    """One film, with its genres and tags."""

    serializer_class = ItemDetailSerializer
    queryset = Item.objects.all()


class SimilarList(ListAPIView, Endpoint):
    """The films most like this one."""

    serializer_class = ItemSerializer
    queryset = Item.objects.none()

    def get_queryset(self) -> Any:
        return film_insights.similar(get_object_or_404(Item, pk=self.kwargs["pk"]))
