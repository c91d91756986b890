from importlib import import_module

from django.apps import AppConfig
from django.db.models.signals import post_migrate, pre_migrate


class SurveyConfig(AppConfig):
    name = "survey"
    verbose_name = "Films and people"

    def ready(self) -> None:
        from survey.models.ratings import derived
        from survey.services.people import roles

        pre_migrate.connect(derived.drop_views, sender=self)
        post_migrate.connect(derived.create_views, sender=self)
        post_migrate.connect(roles.create_editors_group, sender=self)
        import_module("survey.tasks")  # so that services can send them by name
