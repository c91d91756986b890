"""Making an account: by invitation, or for anyone when sign-up is open."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth import login, password_validation
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import UsernameField
from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from recommender.errors import InputError
from survey.models import Invitation, User
from survey.services.people import accounts, first_run, invitations, throttle, usernames
from survey.services.studies import design
from survey.views.base import refusal_on, way_back
from survey.views.people.forms import email_field, sharing_field
from survey.views.people.login import WHEN_THE_BROWSER_CLOSES


class SignUpForm(forms.Form):
    username = UsernameField(
        label=_("Username"),
        max_length=150,
        validators=[User.username_validator],
        help_text=_("For logging in. Other raters see a pseudonym instead."),
    )
    email = email_field(
        _("Email address (optional)"),
        required=False,
        help_text=_("For reminders and invitations, and in case you forget your password."),
    )
    password = forms.CharField(
        label=_("Password"),
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=_("At least 8 characters, and not a common password."),
    )
    shares_ratings = sharing_field()

    def __init__(self, request: HttpRequest, data: Any = None, invitation: Invitation | None = None) -> None:
        self.request, self.invitation = request, invitation
        super().__init__(data, initial={"email": invitation.email if invitation else ""})

    def clean_password(self) -> str:
        person = User(
            username=self.cleaned_data.get("username", ""), email=self.cleaned_data.get("email", "")
        )
        password_validation.validate_password(self.cleaned_data["password"], person)
        return self.cleaned_data["password"]

    def join(self) -> User | None:
        """Create the account and log it in, or put the reason on the form."""
        given = self.cleaned_data
        with refusal_on(self, None):
            who = (
                throttle.Client(self.invitation.digest) if self.invitation else throttle.visitor(self.request)
            )
            throttle.SIGNUP.count(who, usernames.fold(given["username"]))
            hashed = make_password(given["password"])  # slow, so before anything is locked
            user = self.create(given["username"], hashed, given["email"], given["shares_ratings"])
            login(self.request, user, "django.contrib.auth.backends.ModelBackend")
            self.request.session.set_expiry(WHEN_THE_BROWSER_CLOSES)
            return user
        return None

    def create(self, name: str, hashed_password: str, email: str, shares_ratings: bool) -> User:
        with transaction.atomic():
            user = accounts.sign_up(name, hashed_password, email, shares_ratings)
            if self.invitation:
                invitations.accept(self.invitation, user)
        return user

    @property
    def status(self) -> int:
        return 429 if self.has_error("__all__", "throttled") else 200


@login_not_required
@sensitive_post_parameters()
@never_cache
def sign_up(request: HttpRequest) -> HttpResponse:
    if not settings.OPEN_SIGNUP:
        raise Http404
    if first_run.is_waiting():  # a stranger's account would end the owner's link
        return redirect("setup")
    form = SignUpForm(request, request.POST if request.method == "POST" else None)
    if request.user.is_authenticated or (form.is_valid() and form.join()):
        return redirect(way_back(request, "home"))
    context = {"form": form, "next": request.POST.get("next") or request.GET.get("next", "")}
    return render(request, "people/signup.html", context, status=form.status)


@login_not_required
@sensitive_post_parameters()
@never_cache
def invitation(request: HttpRequest, token: str) -> HttpResponse:
    """Only a POST uses the link up, so a mail scanner's visit does not."""
    if (invited := invitations.find(token)) is None:
        if isinstance(request.user, User) and (own := invitations.find_accepted(token, request.user)):
            return redirect(own.next_url or "home")
        return render(request, "people/invitation_gone.html", {"days": invitations.DAYS}, status=404)
    if design.is_closed_link(invited.next_url):
        return render(request, "studies/closed.html", {"invitation": invited})
    form = SignUpForm(request, request.POST if request.method == "POST" else None, invited)
    if isinstance(request.user, User):
        # An invitation to the site alone has nothing to give someone who is in it.
        if request.method == "POST" and invited.next_url:
            try:
                invitations.accept(invited, request.user)
            except InputError:
                return redirect(request.path)
            return redirect(invited.next_url)
    elif form.is_valid() and form.join():
        return redirect(invited.next_url or "home")
    return render(request, "people/signup.html", {"form": form, "invitation": invited}, status=form.status)
