from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from recommender.errors import InputError
from recommender.readers.personal.rating_column import LISTS, Answers
from recommender.readers.personal.scales import HIGHEST_SCALE, LOWEST_SCALE
from survey.api.base import Endpoint
from survey.api.fields import IdField
from survey.models import ImportRow, RatingImport
from survey.services.ratings import imports


class ImportColumnSerializer(serializers.Serializer):
    name = serializers.CharField()
    examples = serializers.ListField(child=serializers.CharField())


class ImportQuestionSerializer(serializers.Serializer):
    text = serializers.CharField()
    asks = serializers.CharField(help_text="column, scale or unrated")
    columns = ImportColumnSerializer(many=True)


class ImportAnswersSerializer(serializers.Serializer):
    column = serializers.CharField(required=False, allow_blank=True, help_text="That holds your own ratings.")
    scale = serializers.IntegerField(
        required=False,
        allow_null=True,
        min_value=LOWEST_SCALE,
        max_value=HIGHEST_SCALE,
        help_text="What they are out of.",
    )
    unrated = serializers.ChoiceField(
        LISTS, required=False, write_only=True, help_text="The list for films with no rating."
    )


class ImportChangeSerializer(ImportAnswersSerializer):
    replace_newer = serializers.BooleanField(required=False, allow_null=True)


class RatingImportSerializer(ImportAnswersSerializer):
    id = serializers.IntegerField(read_only=True)
    file = serializers.FileField(write_only=True)
    file_name = serializers.CharField(read_only=True)
    service = serializers.CharField(read_only=True)
    status = serializers.CharField(read_only=True, help_text=", ".join(RatingImport.Status.values))
    step = serializers.CharField(source="job.step", read_only=True, default="")
    percent = serializers.IntegerField(source="job.percent", read_only=True, default=0)
    error = serializers.CharField(read_only=True)
    question = ImportQuestionSerializer(read_only=True, allow_null=True)
    replace_newer = serializers.BooleanField(read_only=True)
    counts = serializers.DictField(child=serializers.IntegerField(), read_only=True)
    unused = serializers.ListField(
        child=serializers.CharField(), read_only=True, allow_null=True, help_text="A zip's other files."
    )
    recoverable = serializers.IntegerField(read_only=True, help_text="Rows that `skipped/` would bring in.")
    created = serializers.DateTimeField(read_only=True)


class ImportRowSerializer(serializers.ModelSerializer):
    rated_at = serializers.DateTimeField(source="when", allow_null=True)
    candidates = serializers.ListField(child=serializers.IntegerField(), allow_null=True)
    tags = serializers.ListField(child=serializers.CharField(), allow_null=True)

    class Meta:
        model = ImportRow
        exclude = ["batch", "timestamp", "old_timestamp", "facts"]


class RowQuery(serializers.Serializer):
    kind = serializers.ChoiceField(ImportRow.Kind.choices, required=False)


class ImportChoiceSerializer(serializers.Serializer):
    row = IdField()
    item = IdField(allow_null=True, required=False)
    add = serializers.BooleanField(default=False, help_text="Add it as a new film, in place of an item.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs.get("item") if attrs["add"] else "item" not in attrs:
            raise serializers.ValidationError(_("Give either an item, which may be null, or add."))
        return attrs


class ImportChoicesSerializer(serializers.Serializer):
    choices = ImportChoiceSerializer(many=True)


class ImportEndpoint(Endpoint):
    serializer_class: type[serializers.Serializer] = RatingImportSerializer

    def batch(self) -> RatingImport:
        return imports.current(get_object_or_404(self.rater.rating_imports, pk=self.kwargs["pk"]))

    def described(self, batch: RatingImport, status: int = 200) -> Response:
        now = get_object_or_404(imports.kept(self.rater), pk=batch.pk)
        return Response(RatingImportSerializer(now).data, status=status)


class ImportList(ListAPIView, ImportEndpoint):
    """Your imports, the latest first."""

    parser_classes = [MultiPartParser]

    def get_queryset(self) -> QuerySet[RatingImport]:
        return imports.kept(self.rater)

    @extend_schema(responses={202: RatingImportSerializer})
    def post(self, request: Request) -> Response:
        """Upload an export. Poll it until its status is no longer `reading`."""
        given = self.body(RatingImportSerializer)
        upload = given.pop("file")
        return self.described(imports.start(self.rater, upload, Answers(**given)), 202)


class ImportDetail(ImportEndpoint):
    def get(self, request: Request, pk: int) -> Response:
        """An import's status and counts."""
        return self.described(self.batch())

    @extend_schema(request=ImportChangeSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """Answer its `question`, and poll it again. In a preview, say whether it replaces newer ratings."""
        batch, given = self.batch(), self.body(ImportChangeSerializer)
        replace_newer = given.pop("replace_newer", None)
        if given and replace_newer is not None:
            raise InputError(_("Answer the question first, and give replace_newer once there is a preview."))
        if replace_newer is None:
            imports.answer(batch, Answers(**given))
        else:
            imports.replace_newer(batch, replace_newer)
        return self.described(batch)

    def delete(self, request: Request, pk: int) -> Response:
        """Forget an import. Ratings that it has made stay."""
        imports.forget(self.batch())
        return Response(status=204)


@extend_schema(parameters=[RowQuery])
class RowList(ListAPIView, ImportEndpoint):
    """What becomes of each row of the file."""

    serializer_class = ImportRowSerializer

    def get_queryset(self) -> QuerySet[ImportRow]:
        return self.batch().rows.filter(**self.query(RowQuery)).order_by("pk")


class Choices(ImportEndpoint):
    @extend_schema(request=ImportChoicesSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Give doubtful rows one of their candidates, a new film, or null to skip them."""
        batch, choices = self.batch(), self.body(ImportChoicesSerializer)["choices"]
        imports.choose(
            batch, {one["row"]: imports.NEW_FILM if one["add"] else one["item"] for one in choices}
        )
        return self.described(batch)


class Apply(ImportEndpoint):
    @extend_schema(request=None)
    def post(self, request: Request, pk: int) -> Response:
        """Add the new films, and make the ratings and entries."""
        imports.apply(batch := self.batch())
        return self.described(batch)


class Skipped(ImportEndpoint):
    @extend_schema(request=None)
    def post(self, request: Request, pk: int) -> Response:
        """Bring in the rows that it skipped before imports could add films."""
        imports.bring_in(batch := self.batch())
        return self.described(batch)


class Undo(ImportEndpoint):
    @extend_schema(request=None)
    def post(self, request: Request, pk: int) -> Response:
        """Leave everything as if it had never been applied."""
        imports.undo(batch := self.batch())
        return self.described(batch)
