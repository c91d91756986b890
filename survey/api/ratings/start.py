from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from survey.api.base import Endpoint
from survey.api.catalogue.items import ItemSerializer
from survey.services import start
from survey.views.base import film_or_404


class StartQuery(serializers.Serializer):
    count = serializers.IntegerField(default=1, min_value=1, max_value=start.MOST_FILMS)


class StartProgressSerializer(serializers.Serializer):
    answered = serializers.IntegerField(help_text="Films rated, or marked seen or unseen.")
    rated = serializers.IntegerField()
    goal = serializers.IntegerField(help_text="Ratings to aim for.")
    done = serializers.BooleanField()


class StartSerializer(serializers.Serializer):
    items = ItemSerializer(many=True)
    progress = StartProgressSerializer()


class Start(Endpoint):
    serializer_class = StartSerializer

    @extend_schema(parameters=[StartQuery])
    def get(self, request: Request) -> Response:
        """The films to ask you about next, given all your answers so far."""
        items = start.next_films(self.rater, **self.query(StartQuery))
        return Response(StartSerializer({"items": items, "progress": start.progress(self.rater)}).data)


@extend_schema(request=None, responses={204: None})
class UnseenDetail(Endpoint):
    def put(self, request: Request, item_id: int) -> Response:
        """Say that you have not seen a film. It can still be recommended."""
        start.skip(self.rater, film_or_404(self.rater, item_id))
        return Response(status=204)

    def delete(self, request: Request, item_id: int) -> Response:
        """Take that answer back, if you gave it."""
        start.unskip(self.rater, film_or_404(self.rater, item_id))
        return Response(status=204)
