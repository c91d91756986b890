from drf_spectacular.plumbing import resolve_type_hint
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from survey.api.base import Endpoint
from survey.services.engine.site import Site
from survey.services.taste import overview, tag_meanings, user_models


class ModelQuery(serializers.Serializer):
    support = serializers.ChoiceField(
        user_models.SUPPORTS, default=user_models.SUPPORTS[0], help_text="Per cent."
    )


class WholeModel(user_models.Taste, tag_meanings.TagModel, overview.Overview):
    summary: str


class ModelDetail(Endpoint):
    @extend_schema(parameters=[ModelQuery], responses={200: resolve_type_hint(WholeModel)})
    def get(self, request: Request) -> Response:
        """Your taste in words and tags, your patterns, what similar raters added, and your own tags."""
        asked, site = self.query(ModelQuery), Site.current(self.rater.pk)
        patterns = user_models.describe(site, self.rater, **asked)
        taste, tagged = overview.describe(site, self.rater), tag_meanings.describe(site, self.rater)
        return Response({"summary": overview.summary(taste), **taste, **patterns, **tagged})
