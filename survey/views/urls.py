from django.contrib.auth.views import LogoutView
from django.urls import path

from survey.views import taste
from survey.views.catalogue import adding, browsing, film_page, lookups, person_page, posters, tag_page
from survey.views.engine import compare, recommendations
from survey.views.operations import health, jobs, metrics
from survey.views.people import account_page, login, signup
from survey.views.ratings import imports, own_films, stars, start, steering
from survey.views.studies import joining, steps

urlpatterns = [
    path("", start.home, name="home"),
    path("start/", start.questions, name="start"),
    path("compare/", compare.compare, name="compare"),
    path("films/", browsing.survey, name="survey"),
    path("films/add/", adding.add_film, name="add-film"),
    path("films/look-up/", lookups.look_up, name="look-up"),
    path("films/<int:item_id>/", film_page.film, name="film"),
    path("films/<int:item_id>/rate/", stars.rate, name="rate"),
    path("films/<int:item_id>/watch/", own_films.watch, name="watch"),
    path("tag/", tag_page.tag, name="tag"),
    path("person/", person_page.person, name="person"),
    path("ratings/", own_films.my_ratings, name="my-ratings"),
    path("seen/", own_films.my_seen_films, name="seen"),
    path("watchlist/", own_films.my_watchlist, name="watchlist"),
    path("model/", taste.my_model, name="my-model"),
    path("recommendations/", recommendations.recommendations, name="recommendations"),
    path("steering/", steering.steer, name="steering"),
    path("study/", steps.step, name="study"),
    path("study/questions/", steps.questions, name="study-questions"),
    path("study/join/<slug:secret>/", joining.join, name="study-join"),
    path("study/<int:study_id>/withdraw/", joining.withdraw, name="study-withdraw"),
    path("account/", account_page.account, name="account"),
    path("account/export/", account_page.export, name="account-export"),
    path("account/export/letterboxd/", account_page.export_for_letterboxd, name="account-letterboxd"),
    path("account/tokens/<int:token_id>/revoke/", account_page.revoke_token, name="revoke-token"),
    path("account/delete/", account_page.delete, name="account-delete"),
    path("password/reset/", login.reset_password, name="reset-password"),
    path("posters/<int:item_id>/<slug:digest>.webp", posters.UploadedPoster.as_view(), name="poster"),
    path("import/", imports.upload, name="import-ratings"),
    path("import/<int:import_id>/", imports.detail, name="rating-import"),
    path("jobs/<int:job_id>/", jobs.status, name="job-status"),
    path("login/", login.LogIn.as_view(), name="login"),
    path("signup/", signup.sign_up, name="signup"),
    path("invitation/<slug:token>/", signup.invitation, name="invitation"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("password/set/<uidb64>/<token>/", login.SetPassword.as_view(), name="set-password"),
    path("metrics", metrics.metrics, name="metrics"),
    path("healthz", health.healthz, name="healthz"),
]
