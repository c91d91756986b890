import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tagrec_site.settings")

app = Celery("tagrec")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()
