"""The way into a study, and the way out."""

from django import forms
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from recommender.errors import InputError
from survey.models import Study, User
from survey.services.studies import taking_part
from survey.views.base import RaterRequest
from survey.views.people.signup import SignUpForm


class ConsentForm(forms.Form):
    agree = forms.BooleanField(
        label=_("I have read this, and I agree to take part."),
        error_messages={"required": _("Tick the box to take part.")},
    )


@login_not_required
@sensitive_post_parameters()
@never_cache
def join(request: HttpRequest, secret: str) -> HttpResponse:
    study = Study.objects.filter(secret=secret).first()
    user = request.user if isinstance(request.user, User) else None
    if study and user and study.participants.filter(user=user).exists():
        return redirect("study")
    if not (study and study.is_open):
        return render(request, "studies/closed.html", status=404)
    data = request.POST if request.method == "POST" else None
    consent = ConsentForm(data)
    account = SignUpForm(request, data) if study.creates_accounts and not user else None
    if consent.is_valid():
        accepted = request.POST.get("wording", "")
        try:
            taking_part.check_entry(study, accepted)  # before any account is made
            if person := user or (account and account.is_valid() and account.join()):
                taking_part.join(study, person, accepted, made_account=not user)
                return redirect("study")
        except InputError as refusal:
            consent = ConsentForm()
            messages.error(request, str(refusal))
    context = {"study": study, "consent": consent, "form": account, "wording": taking_part.wording(study)}
    return render(request, "studies/join.html", context, status=account.status if account else 200)


@never_cache
def withdraw(request: RaterRequest, study_id: int) -> HttpResponse:
    participant = get_object_or_404(request.user.participations.select_related("study"), study=study_id)
    context = {"participant": participant, "erases": taking_part.withdrawal_erases_account(participant)}
    if request.method != "POST":
        return render(request, "studies/withdraw.html", context)
    taking_part.withdraw(participant)
    if context["erases"]:
        logout(request)
        messages.success(request, _("You have withdrawn. Your account and all of its data are erased."))
        return redirect("login")
    messages.success(request, _("You have withdrawn, and your study data is deleted."))
    return redirect("study")
