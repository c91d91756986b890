"""What the buttons on the dashboard's card for lookups do."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from survey.admin.engine.views import for_superusers
from survey.services.catalogue.lookups import backlog, switch
from survey.views.base import RaterRequest, refusal_as_message


@for_superusers
@require_POST
def change(request: RaterRequest) -> HttpResponse:
    with refusal_as_message(request):
        if "off" in request.POST:
            switch.turn_off()
            messages.success(request, _("Lookups are off. Films keep what they were given."))
        elif "retry" in request.POST:
            backlog.retry_now()
            messages.success(
                request, _("The site will try again in a few seconds, unless it was told to wait.")
            )
        else:
            switch.turn_on(request.POST.get("contact", ""))
            messages.success(request, _("Lookups are on."))
    return redirect("admin:index")
