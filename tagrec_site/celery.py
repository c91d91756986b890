import os
import sys

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tagrec_site.settings")

# Celery puts the current folder first on the path, where a stray file could stand in for a library.
_path = sys.path.copy()
app = Celery("tagrec")
sys.path[:] = _path
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()
