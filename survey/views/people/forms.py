from typing import Any

from django import forms
from django.contrib.auth import forms as auth_forms
from django.http import HttpRequest
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _

from survey.models import User
from survey.services.people import accounts, privacy, throttle, usernames
from survey.views.base import as_form_error
from survey.views.people.known_browsers import login_client


def email_field(label: Any, **options: Any) -> forms.EmailField:
    widget = forms.EmailInput({"autocomplete": "email"})
    return forms.EmailField(label=label, max_length=254, widget=widget, **options)


def sharing_field(**options: Any) -> forms.BooleanField:
    words = format_lazy(
        "{}\n\n{}\n\n{}",
        _(
            "On: other members' recommendations draw on your ratings. They can see or work out what you "
            "rated, under your public name if you choose one."
        ),
        _(
            "Off: a rating of yours counts for others only once at least five members who do not share "
            "have rated that film, and you appear only under a pseudonym."
        ),
        _("Either way, your own recommendations use all your ratings, and the site's admins can see them."),
    )
    return forms.BooleanField(label=_("Share my ratings"), required=False, help_text=words, **options)


class ThrottledLoginForm(auth_forms.AuthenticationForm):
    request: HttpRequest
    error_messages = {
        **auth_forms.AuthenticationForm.error_messages,
        "invalid_login": _("Please enter a correct username and password. Capitals matter in the password."),
    }

    def clean_username(self) -> str:
        """As the account spells it. Unknown names are folded, so that their tries add up in the same way."""
        typed = self.cleaned_data["username"]
        return next(iter(usernames.matching(typed)), usernames.fold(typed))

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
    email = email_field(_("Email address"))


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


class SharingForm(OwnForm):
    # With what the page showed, so that a tick left standing in an old tab is not taken for a choice.
    shares_ratings = sharing_field(show_hidden_initial=True)


class NameForm(OwnForm):
    public_name = forms.CharField(
        label=_("Public name"),
        required=False,
        max_length=accounts.LONGEST_NAME,
        help_text=_("Shown only while you share your ratings. Leave it empty to keep your pseudonym."),
    )


class EmailForm(ConfirmedForm):
    email = email_field(_("Email address"), required=False)
    field_order = ["email", "password"]


class NewPasswordForm(auth_forms.SetPasswordForm):
    """What a set-password link leads to."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["new_password1"].help_text = _("At least 8 characters, and not a common password.")
        self.fields["new_password2"].label = _("New password again")
        self.fields["new_password2"].help_text = ""

    def save(self, commit: bool = True) -> User:
        accounts.replace_password(self.user, self.cleaned_data["new_password1"])
        return self.user


class FirstPasswordForm(NewPasswordForm):
    """How someone joins whose account was made for them."""

    shares_ratings = sharing_field()

    def save(self, commit: bool = True) -> User:
        if self.cleaned_data["shares_ratings"]:
            privacy.set_sharing(self.user, True)
        return super().save()


class PasswordForm(NewPasswordForm, auth_forms.PasswordChangeForm):
    revoke_tokens = forms.BooleanField(label=_("Also revoke my API tokens"), required=False, initial=True)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["old_password"].widget.attrs.pop("autofocus")
        self.fields["old_password"].label = _("Current password")

    def clean_old_password(self) -> str:
        with as_form_error():
            accounts.confirm_password(self.user, self.cleaned_data["old_password"])
        return self.cleaned_data["old_password"]

    def save(self, commit: bool = True) -> User:
        given = self.cleaned_data
        accounts.replace_password(self.user, given["new_password1"], keep_tokens=not given["revoke_tokens"])
        return self.user


class TokenForm(OwnForm):
    name = forms.CharField(label=_("What is it for?"), max_length=100)
