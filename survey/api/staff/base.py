from typing import Any

from rest_framework import serializers
from rest_framework.exceptions import PermissionDenied, ValidationError
from rest_framework.permissions import DjangoModelPermissions, IsAdminUser

from survey.api.base import Endpoint
from survey.api.fields import IdField
from survey.services import catalogue
from survey.services.catalogue import losses
from survey.services.catalogue.merging import MOST_AT_ONCE

VIEW, CHANGE, DELETE = (f"%(app_label)s.{verb}_%(model_name)s" for verb in ("view", "change", "delete"))


class AsInTheAdmin(DjangoModelPermissions):
    perms_map = {**DjangoModelPermissions.perms_map, "GET": [VIEW], "HEAD": [VIEW], "OPTIONS": [VIEW]}


class MayMerge(AsInTheAdmin):
    perms_map = {**AsInTheAdmin.perms_map, "POST": [CHANGE, DELETE]}


class Search(serializers.Serializer):
    q = serializers.CharField(default="", allow_blank=True, max_length=500)


class MergeSerializer(serializers.Serializer):
    others = serializers.ListField(
        child=IdField(), min_length=1, max_length=MOST_AT_ONCE - 1, help_text="Ids. These are deleted."
    )


class CatalogueEndpoint(Endpoint):
    permission_classes: Any = [IsAdminUser, AsInTheAdmin]

    def others(self) -> list[Any]:
        """The rows that the body asks to merge into this one."""
        ids = self.body(MergeSerializer)["others"]
        found = self.get_queryset().in_bulk(ids)
        if missing := {str(at): "There is no such record." for at, pk in enumerate(ids) if pk not in found}:
            raise ValidationError({"others": missing})
        return list(found.values())

    def delete_row(self, row: Any, instead: str) -> None:
        rows = type(row).objects.filter(pk=row.pk)
        if losses.are_forbidden(rows, self.rater):
            raise PermissionDenied(f"Only an admin can delete people's own tags. {instead}")
        catalogue.delete(rows)
