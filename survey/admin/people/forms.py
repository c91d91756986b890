from typing import Any

from django import forms
from django.contrib.admin.forms import AdminAuthenticationForm
from django.contrib.auth import forms as auth_forms
from django.utils.translation import gettext_lazy as _

from survey.models import User
from survey.services.people import accounts, roles, usernames
from survey.views.base import as_form_error, refusal_on
from survey.views.people.forms import ThrottledLoginForm


class LoginForm(ThrottledLoginForm, AdminAuthenticationForm):
    error_messages = {
        **ThrottledLoginForm.error_messages,
        "invalid_login": _("Please enter the correct username and password of an admin or editor."),
    }


class TakesAFreeName(forms.ModelForm):
    def clean_username(self) -> str:
        with as_form_error():
            usernames.check_free(self.cleaned_data["username"], own=self.instance.username)
        return self.cleaned_data["username"]


class NewPersonForm(TakesAFreeName, auth_forms.AdminUserCreationForm):
    pass


class PersonForm(TakesAFreeName, auth_forms.UserChangeForm):
    role = forms.ChoiceField(
        label=_("Role"),
        choices=roles.Role.choices,
        widget=forms.RadioSelect({"class": "radiolist"}),
        help_text=_("An editor manages films, genres and tags, and sees nobody's name or ratings."),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["role"].initial = roles.role_of(self.instance)
        self.fields["role"].disabled = bool(self.instance.source_id)

    def clean(self) -> dict[str, Any] | None:
        if self.cleaned_data.get("role") != roles.Role.ADMIN or not self.cleaned_data.get("is_active"):
            with as_form_error():
                roles.keep_an_admin(User.objects.filter(pk=self.instance.pk))
        return super().clean()


class PasswordForm(auth_forms.AdminPasswordChangeForm):
    user: User

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if switch := self.fields.get("usable_password"):
            switch.help_text = _("Changing or disabling it logs them out and revokes their API tokens.")

    def clean(self) -> dict[str, Any] | None:
        cleaned = super().clean()
        if not self.cleaned_data["set_usable_password"]:
            with refusal_on(self, "usable_password"):  # the page shows no other errors than fields'
                roles.keep_an_admin(User.objects.filter(pk=self.user.pk))
        return cleaned

    def clean_password1(self) -> str:
        if self.user.source_id:
            raise forms.ValidationError(_("An imported rater is nobody's account, and cannot log in."))
        return self.cleaned_data["password1"]

    def save(self, commit: bool = True) -> User:
        given = self.cleaned_data
        accounts.replace_password(self.user, given["password1"] if given["set_usable_password"] else None)
        return self.user
