from django.urls import path

from survey.admin.catalogue import lookups
from survey.admin.engine import views

app_name = "dashboard"
urlpatterns = [
    path("rebuild/", views.start_once, {"kind": "rebuild"}, name="rebuild"),
    path("export/", views.start_once, {"kind": "export_data"}, name="export"),
    path("algorithm/", views.algorithm, name="algorithm"),
    path("lookups/", lookups.change, name="lookups"),
    path("preview/", views.preview, name="preview"),
    path("evaluate/", views.evaluate, name="evaluate"),
    path("jobs/<int:job_id>/retry/", views.retry, name="retry"),
    path("jobs/<int:job_id>/report/", views.report, name="report"),
    path("jobs/<int:job_id>/download/", views.download, name="download"),
]
