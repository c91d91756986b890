from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListCreateAPIView, RetrieveUpdateDestroyAPIView
from rest_framework.permissions import SAFE_METHODS, IsAdminUser
from rest_framework.request import Request
from rest_framework.response import Response

from survey.api.fields import IdField, ImdbIdField, RuntimeField, WikidataIdField
from survey.api.staff.base import CHANGE, AsInTheAdmin, CatalogueEndpoint, MayMerge, MergeSerializer, Search
from survey.models import Item
from survey.models.catalogue.films import TAG_LENGTH
from survey.services import catalogue
from survey.services.catalogue import browse, film_editing, member_films
from survey.services.catalogue.film_sets import EVERYONE
from survey.services.catalogue.suggestions import count_ratings
from survey.views.base import as_form_error

MOST_NAMES = 900


class Names(serializers.ListField):
    child = serializers.CharField(max_length=TAG_LENGTH)

    def to_representation(self, related: Any) -> list[str]:
        return [label.name for label in related.all()]


class PlainNames(serializers.ListField):
    child = serializers.CharField()

    def to_internal_value(self, data: Any) -> list[str]:
        with as_form_error():
            return film_editing.check_names(super().to_internal_value(data))


class FilmSerializer(serializers.ModelSerializer):
    imdb_id = ImdbIdField(source="imdb_number", required=False, allow_null=True)
    tmdb_id = IdField(required=False, allow_null=True)
    wikidata_id = WikidataIdField(source="wikidata_number", required=False, allow_null=True)
    runtime = RuntimeField("In minutes.", allow_null=True)
    countries = PlainNames(source="country_names", required=False)
    directors = PlainNames(required=False)
    cast = PlainNames(required=False, help_text="The leads first. The first three also become tags.")
    synopsis = serializers.CharField(
        required=False, allow_blank=True, max_length=film_editing.LONGEST_SYNOPSIS
    )
    edited = serializers.BooleanField(
        read_only=True, help_text="An editor saved it, so no lookup changes it."
    )
    awaits_review = serializers.BooleanField(read_only=True, help_text="A member added it.")
    private = serializers.BooleanField(read_only=True, help_text="Only members who added it can see it.")
    genres = Names(required=False, max_length=MOST_NAMES, help_text="By name. New ones are created.")
    tags = Names(required=False, max_length=MOST_NAMES, help_text="Keywords, by name, as `genres`.")
    rating_count = serializers.IntegerField(source="rated", read_only=True, help_text="Shared or not.")

    class Meta:
        model = Item
        fields = ["id", "title", "other_titles", "year", "imdb_id", "tmdb_id", "page_url", "image_url"]
        fields += ["retired", "genres", "tags", "rating_count", "wikidata_id", "runtime", "countries"]
        fields += ["directors", "cast", "synopsis", "synopsis_url", "edited", "awaits_review", "private"]

    def to_representation(self, item: Item) -> dict[str, Any]:
        if not hasattr(item, "rated"):
            count_ratings([item])
        return super().to_representation(item)

    def validate_image_url(self, address: str) -> str:
        with as_form_error():
            return film_editing.check_image_url(address, self.instance)

    def validate_synopsis_url(self, address: str) -> str:
        with as_form_error():
            return film_editing.check_synopsis_url(address, self.instance)

    def create(self, given: dict[str, Any]) -> Item:
        return self.update(Item(), given)

    def update(self, item: Item, given: dict[str, Any]) -> Item:
        lists = {name: given.pop(name, None) for name in ("genres", "tags", "directors", "cast")}
        if "country_names" in given:
            given["countries"] = "\n".join(given.pop("country_names"))
        for name, value in given.items():
            setattr(item, name, value)
        return film_editing.save(item, **lists)


class FilmEndpoint(CatalogueEndpoint):
    serializer_class = FilmSerializer
    queryset = Item.objects.prefetch_related("genres", "tags", "credits").order_by("pk")


class FilmQuery(Search):
    awaits_review = serializers.BooleanField(default=False, help_text="Only the queue of members' films.")


@extend_schema(parameters=[FilmQuery], methods=["GET"])
class FilmList(ListCreateAPIView, FilmEndpoint):
    """Every film, retired ones included. For editors and admins."""

    def filter_queryset(self, films: QuerySet[Any]) -> QuerySet[Any]:
        asked = self.query(FilmQuery)
        films = films & member_films.queue() if asked["awaits_review"] else films
        return browse.matching(films, asked["q"], EVERYONE)

    def paginate_queryset(self, queryset: Any) -> Any:
        count_ratings(page := super().paginate_queryset(queryset) or [])
        return page

    def post(self, request: Request, *args: object, **kwargs: object) -> Response:
        """Add a film."""
        return self.create(request)


class FilmDetail(RetrieveUpdateDestroyAPIView, FilmEndpoint):
    """One film. A rated one cannot be deleted: set `retired` instead."""

    http_method_names = ["get", "patch", "delete", "head", "options"]

    def get_object(self) -> Item:
        """A merged film's id is followed only for reading: a repeated DELETE must not take the survivor."""
        if self.request.method in SAFE_METHODS:
            return get_object_or_404(Item.objects.known_as(self.kwargs["pk"]))
        return super().get_object()

    @transaction.atomic
    def perform_destroy(self, item: Item) -> None:
        list(Item.objects.select_for_update().filter(pk=item.pk))  # so that no rating arrives meanwhile
        catalogue.check_deletable([item])
        self.delete_row(item, "Retire the film instead.")


class MayApprove(AsInTheAdmin):
    perms_map = {**AsInTheAdmin.perms_map, "POST": [CHANGE]}


class FilmApproval(FilmEndpoint):
    permission_classes = [IsAdminUser, MayApprove]

    @extend_schema(request=None)
    def post(self, request: Request, pk: int) -> Response:
        """Approve a member's film, which every member then sees."""
        member_films.approve(Item.objects.filter(pk=self.get_object().pk))
        return Response(FilmSerializer(self.get_object()).data)


class FilmMerge(FilmEndpoint):
    permission_classes = [IsAdminUser, MayMerge]

    @extend_schema(request=MergeSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Merge duplicates into this film, which takes their ratings and tags."""
        catalogue.merge_films(self.get_object(), self.others())
        return Response(FilmSerializer(self.get_object()).data)
