from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from survey.admin import catalogue, invitations, jobs, people, ratings, studies, tags

__all__ = ["catalogue", "invitations", "jobs", "people", "ratings", "studies", "tags"]

admin.site.site_header = admin.site.site_title = _("tagrec admin")
admin.site.index_title = _("Manage the site")
