from django.urls import path

from survey.views.setup import claiming, steps

urlpatterns = [
    path("", claiming.account, name="setup"),
    path("claim/<slug:secret>/", claiming.link, name="setup-link"),
    path("films/", steps.films, name="setup-films"),
    path("lookups/", steps.lookups, name="setup-lookups"),
    path("people/", steps.people, name="setup-people"),
    path("ready/", steps.ready, name="setup-ready"),
]
