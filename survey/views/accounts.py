from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView, PasswordResetConfirmView
from django.http import HttpResponse
from django.urls import reverse_lazy
from django.utils.translation import gettext_lazy as _

from survey.models import User

WHEN_THE_BROWSER_CLOSES = 0


class LoginForm(AuthenticationForm):
    remember = forms.BooleanField(label=_("Remember me"), required=False)


class LogIn(LoginView):
    form_class = LoginForm
    template_name = "survey/login.html"

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_valid(form)
        self.request.session.set_expiry(None if form.cleaned_data["remember"] else WHEN_THE_BROWSER_CLOSES)
        return response

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(has_admin=User.objects.filter(is_superuser=True).exists(), **kwargs)


class SetPassword(PasswordResetConfirmView):
    template_name = "survey/set_password.html"
    post_reset_login = True
    post_reset_login_backend = "django.contrib.auth.backends.ModelBackend"
    success_url = reverse_lazy("home")

    def form_valid(self, form: Any) -> HttpResponse:
        response = super().form_valid(form)
        self.request.session.set_expiry(WHEN_THE_BROWSER_CLOSES)
        messages.success(self.request, _("Your password is set, and you are logged in."))
        return response
