from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from survey.admin import operations, ratings
from survey.admin.catalogue import films, tags
from survey.admin.people import invitations, users
from survey.admin.studies import pages

admin.site.site_header = admin.site.site_title = _("tagrec admin")
admin.site.index_title = _("Manage the site")
