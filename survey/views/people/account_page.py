"""The account page, its downloads, and leaving."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import logout, update_session_auth_hash
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from survey.models import User
from survey.services.people import accounts, personal_export, privacy, roles
from survey.views.base import RaterRequest, refusal_on
from survey.views.people import forms

FORMS: dict[str, Any] = {
    "sharing": forms.SharingForm,
    "name": forms.NameForm,
    "email": forms.EmailForm,
    "password": forms.PasswordForm,
    "token": forms.TokenForm,
}


@never_cache
@sensitive_post_parameters()
def account(request: RaterRequest) -> HttpResponse:
    user, sent, secret = request.user, request.POST.get("form", ""), ""
    initial = {"public_name": user.public_name, "email": user.email, "shares_ratings": user.shares_ratings}
    shown = {
        name: kind(user, request.POST if name == sent else None, initial=initial, auto_id=f"{name}_%s")
        for name, kind in FORMS.items()
    }
    if (form := shown.get(sent)) and form.is_valid():
        with refusal_on(form, next(iter(form.fields))):
            if sent != "token":
                messages.success(request, _save(request, sent, form))
                return redirect("account")
            # Shown in this answer, since a redirect would have to store it somewhere.
            secret = accounts.issue_token(user, form.cleaned_data["name"])
            shown[sent] = forms.TokenForm(user, auto_id="token_%s")
    if not user.tokens.exists():
        del shown["password"].fields["revoke_tokens"]
    if form and form.errors:
        form.fields[next(iter(form.errors))].widget.attrs["autofocus"] = True
    context = {
        "forms": shown,
        "secret": secret,
        "tokens": user.tokens.all(),
        "participations": user.participations.select_related("study"),
    }
    return render(request, "people/account.html", context)


def _save(request: RaterRequest, name: str, form: Any) -> str:
    user: User = request.user
    if name == "sharing":
        wanted = form.cleaned_data["shares_ratings"]
        if form.has_changed() or not wanted:
            privacy.set_sharing(user, wanted)
        return _("You share your ratings.") if user.shares_ratings else _("You do not share your ratings.")
    if name == "name":
        accounts.choose_public_name(user, form.cleaned_data["public_name"])
        if user.public_name and not user.shares_ratings:
            return _("Your public name is saved. Others will see it once you share your ratings.")
        return _("Others now see you as %(name)s.") % {"name": user.shown_name}
    if name == "email":
        accounts.set_email(user, form.cleaned_data["email"])
        return _("Your email address is saved.") if user.email else _("Your email address is removed.")
    update_session_auth_hash(request, form.save())
    return _("Your password is changed, and your other devices are logged out.")


@require_POST
def revoke_token(request: RaterRequest, token_id: int) -> HttpResponse:
    accounts.revoke_token(get_object_or_404(request.user.tokens, pk=token_id))
    messages.success(request, _("The token no longer works."))
    return redirect("account")


@never_cache
def export(request: RaterRequest) -> FileResponse:
    return FileResponse(personal_export.everything(request.user), as_attachment=True, filename="tagrec.zip")


@never_cache
def export_for_letterboxd(request: RaterRequest) -> FileResponse:
    name, file = personal_export.for_letterboxd(request.user)
    return FileResponse(file, as_attachment=True, filename=name)


@sensitive_post_parameters()
def delete(request: RaterRequest) -> HttpResponse:
    user = request.user
    form = forms.ConfirmedForm(user, request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusal_on(form, "password"):
            accounts.leave(user)
            logout(request)
            messages.success(request, _("Your account and its data are deleted."))
            return redirect("login")
    is_last_admin = roles.are_the_last_admins(User.objects.filter(pk=user.pk))
    return render(request, "people/delete.html", {"form": form, "is_last_admin": is_last_admin})
