from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView, get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from survey.api.base import Endpoint
from survey.models import ApiToken
from survey.services.people import accounts, personal_export, privacy


class AccountSerializer(serializers.Serializer):
    username = serializers.CharField(read_only=True)
    email = serializers.CharField(read_only=True)
    pseudonym = serializers.CharField(read_only=True)
    public_name = serializers.CharField(
        required=False,
        allow_blank=True,
        max_length=accounts.LONGEST_NAME,
        help_text="Shown only while you share your ratings. An empty one brings back your pseudonym.",
    )
    shares_ratings = serializers.BooleanField(
        required=False, help_text="Whether other members may see or work out what you rated. False at first."
    )

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if not given:
            raise serializers.ValidationError("Give public_name, shares_ratings or both.")
        return given


class ConfirmationSerializer(serializers.Serializer):
    password = serializers.CharField(write_only=True, trim_whitespace=False)


class TokenSerializer(ConfirmationSerializer):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=100)
    created = serializers.DateTimeField(read_only=True)


class NewTokenSerializer(serializers.Serializer):
    token = serializers.CharField()


class AccountDetail(Endpoint):
    serializer_class = AccountSerializer

    def get(self, request: Request) -> Response:
        """Your account."""
        return Response(AccountSerializer(self.rater).data)

    def put(self, request: Request) -> Response:
        """Choose your public name, whether you share your ratings, or both. What is not given stays."""
        given = self.body(AccountSerializer, partial=True)  # or a form without the box would mean false
        with transaction.atomic():
            if "public_name" in given:
                accounts.choose_public_name(self.rater, given["public_name"])
            if "shares_ratings" in given:
                privacy.set_sharing(self.rater, given["shares_ratings"])
        return self.get(request)


class AccountDeletion(Endpoint):
    @extend_schema(request=ConfirmationSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Delete your account for good."""
        accounts.confirm_password(self.rater, self.body(ConfirmationSerializer)["password"])
        accounts.leave(self.rater)
        return Response(status=204)


class AccountExport(Endpoint):
    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request) -> FileResponse:
        """Everything that the site holds about you."""
        return FileResponse(personal_export.everything(self.rater), as_attachment=True, filename="tagrec.zip")


class LetterboxdExport(Endpoint):
    @extend_schema(responses={(200, kind): OpenApiTypes.BINARY for kind in ("text/csv", "application/zip")})
    def get(self, request: Request) -> FileResponse:
        """Your films as Letterboxd imports them: a CSV file, or a zip of several."""
        name, file = personal_export.for_letterboxd(self.rater)
        return FileResponse(file, as_attachment=True, filename=name)


class TokenList(ListAPIView, Endpoint):
    """Your tokens, without their secrets."""

    serializer_class = TokenSerializer

    def get_queryset(self) -> QuerySet[ApiToken]:
        return self.rater.tokens.all()

    @extend_schema(responses={201: NewTokenSerializer})
    def post(self, request: Request) -> Response:
        """Create a token, shown only now. It takes your password, so that a leaked token cannot breed."""
        given = self.body(TokenSerializer)
        accounts.confirm_password(self.rater, given["password"])
        return Response({"token": accounts.issue_token(self.rater, given["name"])}, status=201)


class TokenDetail(Endpoint):
    serializer_class = TokenSerializer

    def delete(self, request: Request, pk: int) -> Response:
        """Revoke a token."""
        accounts.revoke_token(get_object_or_404(self.rater.tokens.all(), pk=pk))
        return Response(status=204)
