from typing import Any, cast

from rest_framework.generics import GenericAPIView
from rest_framework.metadata import SimpleMetadata
from rest_framework.serializers import Serializer

from survey.models import User


class WithoutFields(SimpleMetadata):
    """The schema describes bodies. For OPTIONS, DRF would expect every endpoint to stand for one model."""

    def determine_actions(self, request: Any, view: Any) -> dict[str, Any]:
        return {}


class Endpoint(GenericAPIView):
    metadata_class = WithoutFields

    @property
    def rater(self) -> User:
        return cast(User, self.request.user)

    def query(self, shape: type[Serializer]) -> dict[str, Any]:
        return _validated(shape(data=self.request.query_params))

    def body(self, shape: type[Serializer], **options: Any) -> dict[str, Any]:
        return _validated(shape(data=self.request.data, context={"rater": self.rater}, **options))


def _validated(serializer: Serializer) -> dict[str, Any]:
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data
