from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib.auth import forms as auth_forms
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from recommender.errors import InputError
from survey.models import User
from survey.services import accounts, throttle
from survey.views.known_browsers import login_client


@contextmanager
def as_form_error() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        code = "throttled" if isinstance(error, throttle.TooManyTries) else "invalid"
        raise forms.ValidationError(str(error), code) from None


class ThrottledLoginForm(auth_forms.AuthenticationForm):
    request: HttpRequest

    def clean(self) -> dict[str, Any]:
        if self.errors:
            return self.cleaned_data
        username = self.cleaned_data["username"]
        who = login_client(self.request, username), username
        with as_form_error():
            throttle.LOGIN.count(*who)
        cleaned = super().clean()
        throttle.LOGIN.forgive(*who)
        return cleaned


class LoginForm(ThrottledLoginForm):
    remember = forms.BooleanField(label=_("Remember me"), required=False)


class ResetForm(forms.Form):
    email = forms.EmailField(
        label=_("Email address"), max_length=254, widget=forms.EmailInput({"autocomplete": "email"})
    )


class OwnForm(forms.Form):
    """One of the account page's forms."""

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        self.user = user
        super().__init__(*args, **kwargs)


class ConfirmedForm(OwnForm):
    password = forms.CharField(
        label=_("Current password"),
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )

    def clean_password(self) -> None:
        with as_form_error():
            accounts.confirm_password(self.user, self.cleaned_data["password"])


class NameForm(OwnForm):
    public_name = forms.CharField(
        label=_("Public name"),
        required=False,
        max_length=accounts.LONGEST_NAME,
        help_text=_("Leave it empty to keep your pseudonym."),
    )


class EmailForm(ConfirmedForm):
    email = forms.EmailField(
        label=_("Email address"),
        required=False,
        max_length=254,
        widget=forms.EmailInput({"autocomplete": "email"}),
    )
    field_order = ["email", "password"]


class PasswordForm(auth_forms.PasswordChangeForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["old_password"].widget.attrs.pop("autofocus")
        self.fields["old_password"].label = _("Current password")
        self.fields["new_password1"].help_text = _("At least 8 characters, and not a common password.")
        self.fields["new_password2"].label = _("New password again")
        self.fields["new_password2"].help_text = ""

    def clean_old_password(self) -> str:
        with as_form_error():
            accounts.confirm_password(self.user, self.cleaned_data["old_password"])
        return self.cleaned_data["old_password"]


class TokenForm(OwnForm):
    name = forms.CharField(label=_("What is it for?"), max_length=100)
