from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView, PasswordResetConfirmView
from django.core.exceptions import NON_FIELD_ERRORS
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.utils.translation import gettext_lazy as _

from survey.models import User
from survey.services.people import first_run, password_reset, roles, throttle
from survey.views.base import refusal_on
from survey.views.operations import repeats
from survey.views.people.forms import FirstPasswordForm, LoginForm, NewPasswordForm, ResetForm

WHEN_THE_BROWSER_CLOSES = 0


class LogIn(LoginView):
    form_class = LoginForm
    template_name = "people/login.html"

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect("setup") if first_run.is_waiting() else super().get(request, *args, **kwargs)

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_valid(form)
        self.request.session.set_expiry(None if form.cleaned_data["remember"] else WHEN_THE_BROWSER_CLOSES)
        return response

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        context = self.get_context_data(form=form)
        return self.render_to_response(context, status=429 if context["throttled"] else 200)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        context = super().get_context_data(open_signup=settings.OPEN_SIGNUP, **kwargs)
        return context | {
            "has_admin": roles.admins().exists(),
            "admin_can_log_in": roles.admins_with_a_password().exists(),
            "throttled": context["form"].has_error(NON_FIELD_ERRORS, "throttled"),
        }


class SetPassword(PasswordResetConfirmView):
    template_name = "people/set_password.html"
    post_reset_login = True
    post_reset_login_backend = "django.contrib.auth.backends.ModelBackend"
    success_url = reverse_lazy("home")
    user: User | None

    def get_form_class(self) -> type[NewPasswordForm]:
        is_joining = self.user and self.user.last_login is None and not self.user.shares_ratings
        return FirstPasswordForm if is_joining else NewPasswordForm

    def get_user(self, uidb64: str) -> User | None:
        user = super().get_user(uidb64)
        return user if isinstance(user, User) and user.is_active else None

    def form_valid(self, form: Any) -> HttpResponse:
        response = super().form_valid(form)
        self.request.session.set_expiry(WHEN_THE_BROWSER_CLOSES)
        messages.success(self.request, _("Your password is set, and you are logged in."))
        return response


@login_not_required
def reset_password(request: HttpRequest) -> HttpResponse:
    can_email = bool(settings.EMAIL_HOST)
    form = ResetForm(request.POST if request.method == "POST" else None)
    if can_email and form.is_valid():
        with refusal_on(form, "email"):
            password_reset.request_link(form.cleaned_data["email"], throttle.visitor(request))
            repeats.note_action(request)
            messages.success(request, _("If an account has that address, a link is on its way to it."))
            return redirect("login")
    status = 429 if form.has_error("email", "throttled") else 200
    return render(request, "people/reset.html", {"form": form, "can_email": can_email}, status=status)
