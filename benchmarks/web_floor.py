"""The site's URLs, and the floor: a bare authenticated view that reads or writes one row."""

from django.http import HttpResponse
from django.urls import path
from django.utils import timezone

from survey.models import Item, User
from survey.views.base import RaterRequest
from tagrec_site import urls


def floor(request: RaterRequest, item_id: int) -> HttpResponse:
    if request.method == "PUT":
        return HttpResponse(str(User.objects.filter(pk=request.user.pk).update(last_login=timezone.now())))
    return HttpResponse(Item.objects.get(pk=item_id).title)


urlpatterns = [path("floor/<int:item_id>/", floor), *urls.urlpatterns]
