from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView, RetrieveDestroyAPIView
from rest_framework.permissions import IsAdminUser
from rest_framework.request import Request
from rest_framework.response import Response

from recommender.errors import InputError
from survey.api.base import Endpoint
from survey.api.staff.base import Search
from survey.models import User
from survey.services.people import accounts, roles


class IsSuperuser(IsAdminUser):
    def has_permission(self, request: Request, view: Any) -> bool:
        return super().has_permission(request, view) and request.user.is_superuser


class RoleField(serializers.ChoiceField):
    def get_attribute(self, user: User) -> str:
        return roles.role_of(user).value


class UserSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    username = serializers.CharField(read_only=True)
    email = serializers.CharField(read_only=True)
    pseudonym = serializers.CharField(read_only=True)
    role = RoleField(roles.Role.values, required=False)
    active = serializers.BooleanField(source="is_active", required=False)
    imported = serializers.SerializerMethodField(help_text="From a data set, and nobody's account.")
    date_joined = serializers.DateTimeField(read_only=True)
    last_active = serializers.DateTimeField(read_only=True, allow_null=True)

    def get_imported(self, user: User) -> bool:
        return user.source_id is not None


class NewUserSerializer(serializers.Serializer):
    username = serializers.CharField(max_length=150)
    email = serializers.EmailField(default="", allow_blank=True, max_length=254)
    role = serializers.ChoiceField(roles.Role.values, default=roles.Role.RATER.value)


class AddedUserSerializer(UserSerializer):
    set_password_link = serializers.SerializerMethodField(help_text="It works once, for three days.")

    def get_set_password_link(self, user: User) -> str:
        return accounts.set_password_link(user)


class UserEndpoint(Endpoint):
    permission_classes = [IsSuperuser]
    serializer_class = UserSerializer
    queryset = User.objects.order_by("pk")


@extend_schema(parameters=[Search], methods=["GET"])
class UserList(ListAPIView, UserEndpoint):
    """Accounts and imported raters. For admins."""

    def filter_queryset(self, users: QuerySet[Any]) -> QuerySet[Any]:
        text = self.query(Search)["q"]
        return users.filter(Q(username__icontains=text) | Q(email__icontains=text))

    @extend_schema(request=NewUserSerializer, responses={201: AddedUserSerializer})
    def post(self, request: Request) -> Response:
        """Add an account with no password yet. Nothing is mailed: pass the link on."""
        given = self.body(NewUserSerializer)
        admin, editor = given["role"] == roles.Role.ADMIN, given["role"] == roles.Role.EDITOR
        user = accounts.add_user(given["username"], admin=admin, editor=editor, email=given["email"])
        return Response(AddedUserSerializer(user).data, status=201)


class UserDetail(RetrieveDestroyAPIView, UserEndpoint):
    """One person. Deleting them erases all their data. The last admin always stays."""

    def patch(self, request: Request, pk: int) -> Response:
        """Change someone's role, or deactivate or reactivate them."""
        user, given = self.get_object(), self.body(UserSerializer, partial=True)
        if user.source_id:
            raise InputError("An imported rater is nobody's account, and cannot be changed.")
        with transaction.atomic():
            if "role" in given:
                roles.set_role(user, given["role"])
            if "is_active" in given:
                roles.set_active(User.objects.filter(pk=pk), given["is_active"])
        return self.retrieve(request)

    def perform_destroy(self, user: User) -> None:
        accounts.leave(user)
