from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from rest_framework.request import Request
from rest_framework.views import APIView

from survey.models import Item, Poster

YEAR = 365 * 24 * 3600


class UploadedPoster(APIView):
    """An API view, so that a token opens it as a session does. A new upload gets a new address."""

    schema = None

    def perform_content_negotiation(self, request: Request, force: bool = False) -> tuple:
        return super().perform_content_negotiation(request, force=True)  # clients ask for image/*

    def get(self, request: Request, item_id: int, digest: str) -> HttpResponse:
        film = Item.objects.visible_to(request.user).filter(pk=item_id, upload_digest=digest)
        poster = get_object_or_404(Poster, item=get_object_or_404(film))
        headers = {"Cache-Control": f"private, max-age={YEAR}, immutable"}
        return HttpResponse(bytes(poster.webp), "image/webp", headers=headers)
