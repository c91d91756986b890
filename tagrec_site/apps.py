from importlib import import_module

from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "tagrec_site"

    def ready(self) -> None:
        import_module("tagrec_site.celery")
        import_module("survey.services.people.revocations")
