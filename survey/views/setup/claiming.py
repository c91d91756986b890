"""The first step of setting up: from the link that `serve` printed to an admin who is logged in."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from survey.models import User
from survey.services.people import accounts, first_run
from survey.views.people.signup import SignUpForm

DIGEST = "setup_link"  # in the session


class OwnerForm(SignUpForm):
    def create(self, name: str, hashed_password: str, email: str, shares_ratings: bool) -> User:
        return first_run.claim(self.request.session[DIGEST], name, hashed_password, email, shares_ratings)


@login_not_required
@never_cache
def link(request: HttpRequest, secret: str) -> HttpResponse:
    """It leads on at once, so that no page shows the secret in its address or sends it as a referrer."""
    if not first_run.is_open_to(digest := accounts.digest_of(secret)):
        return _turn_away(request, has_link=True)
    request.session.cycle_key()
    request.session[DIGEST] = digest
    return redirect("setup")


@login_not_required
@sensitive_post_parameters()
@never_cache
def account(request: HttpRequest) -> HttpResponse:
    if not first_run.is_open_to(request.session.get(DIGEST, "")):
        return _turn_away(request, has_link=DIGEST in request.session)
    form = OwnerForm(request, request.POST if request.method == "POST" else None)
    if form.is_valid() and form.join():
        del request.session[DIGEST]
        return redirect("setup-films")
    return render(request, "setup/account.html", {"form": form, "step": 1}, status=form.status)


def _turn_away(request: HttpRequest, has_link: bool) -> HttpResponse:
    if isinstance(request.user, User) and request.user.is_superuser:
        return redirect("setup-films")
    if first_run.is_waiting():
        return render(request, "setup/waiting.html", {"has_link": has_link}, status=404 if has_link else 200)
    return render(request, "setup/closed.html", status=404)
