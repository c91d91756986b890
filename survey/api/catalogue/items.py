from typing import Any

from django.conf import settings
from django.db.models import prefetch_related_objects
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView, RetrieveAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from survey.api.base import Endpoint
from survey.api.fields import GenreField, ImdbIdField, RuntimeField, WikidataIdField
from survey.api.studies import OutsideStudies
from survey.models import Credit, Item
from survey.models.catalogue.films import TAG_LENGTH, TITLE_LENGTH, YEARS
from survey.services.catalogue import adding, browse, film_tags
from survey.services.catalogue.facts import Facts
from survey.services.engine import predictions
from survey.views.base import film_or_404


def image_url(item: Item) -> str:
    return settings.SITE_URL + item.poster_url if item.upload_digest else item.poster_url


class ItemSerializer(serializers.ModelSerializer):
    imdb_id = serializers.CharField(allow_null=True, read_only=True)
    link = serializers.CharField(read_only=True)
    image_url = serializers.SerializerMethodField()
    poster_notice = serializers.CharField(read_only=True, help_text="If any, show it with the image.")

    class Meta:
        model = Item
        fields = ["id", "title", "year", "runtime", "imdb_id", "link", "image_url", "poster_notice"]

    def get_image_url(self, item: Item) -> str:
        return image_url(item)


class ListedItemSerializer(ItemSerializer):
    directors = serializers.ListField(child=serializers.CharField(), read_only=True)
    cast = serializers.ListField(child=serializers.CharField(), read_only=True, help_text="The leads first.")
    countries = serializers.ListField(source="country_names", child=serializers.CharField(), read_only=True)

    class Meta(ItemSerializer.Meta):
        fields = [*ItemSerializer.Meta.fields, "directors", "cast", "countries"]


class ItemDetailSerializer(ListedItemSerializer):
    wikidata_id = serializers.CharField(allow_null=True, read_only=True)
    synopsis_notice = serializers.CharField(
        read_only=True, help_text="If any, show it with the synopsis, and link to `synopsis_url`."
    )
    genres: Any = serializers.SlugRelatedField("name", many=True, read_only=True)
    tags = serializers.SerializerMethodField(help_text="The most relevant first.")
    private = serializers.BooleanField(read_only=True, help_text="Only members who added it can see it.")

    class Meta(ListedItemSerializer.Meta):
        fields = [*ListedItemSerializer.Meta.fields, "genres", "tags", "private", "wikidata_id"]
        fields += ["synopsis", "synopsis_url", "synopsis_notice"]

    def get_tags(self, item: Item) -> list[str]:
        telling, repeats = film_tags.by_relevance(item)
        return telling + repeats


class ItemQuery(serializers.Serializer):
    q = serializers.CharField(source="query", required=False, allow_blank=True, max_length=500)
    genre = GenreField()
    tag = serializers.ListField(
        source="tags",
        child=serializers.CharField(max_length=TAG_LENGTH),
        max_length=browse.MOST_TAGS,
        required=False,
        help_text="Repeat it for films that have them all.",
    )
    decade = serializers.ChoiceField(list(browse.DECADES), required=False, help_text="Such as 1990.")
    runtime_from = RuntimeField()
    runtime_to = RuntimeField()
    person = serializers.CharField(required=False, max_length=TAG_LENGTH, help_text="A name from `people/`.")
    role = serializers.ChoiceField(Credit.Role.values, required=False, help_text="That person's part in it.")
    unrated = serializers.BooleanField(
        required=False, help_text="Only films that you have not rated or seen."
    )
    order = serializers.ChoiceField(list(browse.ORDERS), required=False)

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if "role" in given and "person" not in given:
            raise serializers.ValidationError({"role": "Give a `person` too."})
        return given


def _names() -> serializers.ListField:
    name = serializers.CharField(max_length=TAG_LENGTH)
    return serializers.ListField(child=name, max_length=adding.MOST_NAMES, required=False)


class NewItemSerializer(serializers.Serializer):
    title = serializers.CharField(required=False, allow_blank=True, max_length=TITLE_LENGTH)
    year = serializers.IntegerField(required=False, allow_null=True, min_value=YEARS[0], max_value=YEARS[-1])
    imdb_id = ImdbIdField(source="imdb_number", required=False, allow_null=True)
    wikidata_id = WikidataIdField(source="wikidata_number", required=False, allow_null=True)
    genres = _names()
    directors = _names()


@extend_schema(parameters=[ItemQuery], methods=["GET"])
class ItemList(ListAPIView, Endpoint):
    """Films: the best match for `q` first, or else the most rated, unless `order` says otherwise."""

    serializer_class = ListedItemSerializer

    def get_queryset(self) -> Any:
        return browse.find(self.rater, **self.query(ItemQuery))

    def paginate_queryset(self, queryset: Any) -> Any:
        prefetch_related_objects(page := super().paginate_queryset(queryset) or [], "credits")
        return page

    @extend_schema(request=NewItemSerializer, responses=dict.fromkeys((200, 201), ItemDetailSerializer))
    def post(self, request: Request) -> Response:
        """Add a film by `title` and `year`, `imdb_id` or `wikidata_id`. 200 if the site already had it."""
        item, is_new = adding.add_film(self.rater, Facts(**self.body(NewItemSerializer)))
        return Response(ItemDetailSerializer(item).data, status=201 if is_new else 200)


class ItemDetail(RetrieveAPIView, Endpoint):
    """One film, with its people, synopsis, genres and tags."""

    serializer_class = ItemDetailSerializer

    def get_object(self) -> Item:
        return film_or_404(self.rater, self.kwargs["pk"])


class SimilarList(ListAPIView, Endpoint):
    """The films most like this one."""

    permission_classes = [OutsideStudies]
    serializer_class = ItemSerializer

    def get_queryset(self) -> Any:
        return predictions.similar(film_or_404(self.rater, self.kwargs["pk"]))
