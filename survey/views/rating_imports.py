from django.http import HttpResponse
from django.shortcuts import render

from survey.views.base import RaterRequest


def upload(request: RaterRequest) -> HttpResponse:
    return render(request, "base.html")
