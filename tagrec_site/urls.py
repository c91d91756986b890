from django.contrib import admin
from django.urls import include, path

handler500 = "survey.views.operations.errors.server_error"
urlpatterns = [
    path("admin/site/", include("survey.admin.engine.urls")),
    path("admin/", admin.site.urls),
    path("api/v1/", include("survey.api.urls")),
    path("setup/", include("survey.views.setup.urls")),
    path("", include("survey.views.urls")),
]
