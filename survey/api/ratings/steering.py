from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from recommender.steering import ADVENTURE_SPREADS, Lean
from survey.api.base import Endpoint
from survey.api.catalogue.items import ItemSerializer
from survey.models import Dismissal, SteeredTag
from survey.services.ratings import steering
from survey.views.base import film_or_404


class SteeringSerializer(serializers.Serializer):
    adventure = serializers.IntegerField(
        min_value=min(ADVENTURE_SPREADS),
        max_value=max(ADVENTURE_SPREADS),
        help_text="From familiar to adventurous. 0 changes nothing.",
    )


class SteeredTagName(serializers.Serializer):
    # Not a part of the path, where a tag such as "9/11" or ".." would not survive.
    tag = serializers.CharField(help_text="A genre, or a tag that some film has.")


class SteeredTagSerializer(SteeredTagName):
    lean = serializers.ChoiceField([lean.value for lean in Lean])


class DismissalSerializer(serializers.Serializer):
    item = ItemSerializer(read_only=True)
    dismissed_at = serializers.DateTimeField(source="created", read_only=True)


class SteeringDetail(Endpoint):
    serializer_class = SteeringSerializer

    def get(self, request: Request) -> Response:
        """Where your familiar-to-adventurous control stands."""
        return Response({"adventure": steering.adventure(self.rater)})

    def put(self, request: Request) -> Response:
        """Move the control. Your next list reflects it."""
        steering.set_adventure(self.rater, self.body(SteeringSerializer)["adventure"])
        return self.get(request)


class SteeredTagList(ListAPIView, Endpoint):
    """The tags that you steer, by name."""

    serializer_class = SteeredTagSerializer

    def get_queryset(self) -> QuerySet[SteeredTag]:
        return steering.steered_tags(self.rater)

    def post(self, request: Request) -> Response:
        """Ask for more of a tag, less of it, or never. It replaces what you asked of that tag before."""
        given = self.body(SteeredTagSerializer)
        return Response(
            SteeredTagSerializer(steering.steer_tag(self.rater, given["tag"], given["lean"])).data
        )

    @extend_schema(parameters=[SteeredTagName])
    def delete(self, request: Request) -> Response:
        """Stop steering a tag, if you do."""
        steering.release_tag(self.rater, self.query(SteeredTagName)["tag"])
        return Response(status=204)


class DismissalList(ListAPIView, Endpoint):
    """The films that you are not interested in, the latest first."""

    serializer_class = DismissalSerializer

    def get_queryset(self) -> QuerySet[Dismissal]:
        return steering.dismissals(self.rater)


class DismissalDetail(Endpoint):
    serializer_class = DismissalSerializer

    @extend_schema(request=None)
    def put(self, request: Request, item_id: int) -> Response:
        """Keep a film out of your lists."""
        dismissal = steering.dismiss(self.rater, film_or_404(self.rater, item_id))
        return Response(DismissalSerializer(dismissal).data)

    def delete(self, request: Request, item_id: int) -> Response:
        """Let a film back into your lists."""
        steering.restore(self.rater, film_or_404(self.rater, item_id))
        return Response(status=204)
