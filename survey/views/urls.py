from django.contrib.auth.views import LogoutView
from django.urls import path

from survey.views import (
    account,
    accounts,
    film,
    films,
    health,
    jobs,
    rating_imports,
    recommendations,
    shelves,
    steering,
    tag,
    taste,
)

urlpatterns = [
    path("", films.home, name="home"),
    path("films/", films.survey, name="survey"),
    path("films/<int:item_id>/", film.film, name="film"),
    path("films/<int:item_id>/rate/", films.rate, name="rate"),
    path("films/<int:item_id>/watch/", shelves.watch, name="watch"),
    path("tag/", tag.tag, name="tag"),
    path("ratings/", shelves.my_ratings, name="my-ratings"),
    path("watchlist/", shelves.my_watchlist, name="watchlist"),
    path("model/", taste.my_model, name="my-model"),
    path("recommendations/", recommendations.recommendations, name="recommendations"),
    path("steering/", steering.steer, name="steering"),
    path("account/", account.account, name="account"),
    path("import/", rating_imports.upload, name="import-ratings"),
    path("jobs/<int:job_id>/", jobs.status, name="job-status"),
    path("login/", accounts.LogIn.as_view(), name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("password/set/<uidb64>/<token>/", accounts.SetPassword.as_view(), name="set-password"),
    path("healthz", health.healthz, name="healthz"),
]
