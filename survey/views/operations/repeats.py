"""Makes every form safe to repeat: a double click or a reload gets the first answer, cookies and all.

A form is known by its CSRF token, which Django masks anew for each rendering. A request that changed nothing
is not remembered, so a retry after a refusal runs again.
"""

import hashlib
import json
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from typing import Any

from django.conf import settings
from django.contrib import auth
from django.contrib.sessions.backends.db import SessionStore
from django.db import connection
from django.http import HttpRequest, HttpResponse, UnreadablePostError

from survey.services.operations import locks, outages, repeats
from survey.services.operations.repeats import Submission
from survey.services.operations.writes import Writes

# A browser repeats a form that redirects only until it has the answer. A page can be reloaded at any time.
REDIRECT_SECONDS = 15 * 60


@dataclass(frozen=True)
class Answer:
    status: int
    headers: dict[str, str]
    cookies: dict[str, tuple[str, str, dict[str, Any]]]  # value, coded value, attributes
    content: str
    before: list[str]  # the browser's session and CSRF cookies when it sent the form
    after: list[str]  # and once it has taken this answer
    user_id: int | None  # whom that session logs in
    given: float

    def put_on(self, response: HttpResponse) -> None:
        response.status_code, response.content = self.status, self.content.encode("latin-1")
        for name, value in self.headers.items():
            response[name] = value
        response.cookies.clear()
        for name, (value, coded, attributes) in self.cookies.items():
            response.cookies[name] = value
            response.cookies[name].set(name, value, coded)
            response.cookies[name].update(attributes)


@dataclass
class FormState:
    """What is learnt about one request on its way in."""

    began: float
    held: ExitStack
    submission: Submission | None = None
    earlier: Answer | None = None
    has_acted: bool = False  # in a way that the request's own queries do not show


def note_action(request: Any) -> None:
    """For a view whose work happens on another thread."""
    request.form_state.has_acted = True


class Repeats:
    """Stands outside all that sets a cookie, and before the CSRF check, whose token a login changes."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: Any) -> HttpResponse:
        if request.method in ("GET", "HEAD", "OPTIONS"):
            return self.get_response(request)
        writes = Writes()
        with ExitStack() as held, connection.execute_wrapper(writes):
            state = request.form_state = FormState(time.time(), held)
            response = self.get_response(request)
            if state.earlier:
                state.earlier.put_on(response)
            elif response.status_code < 400 and (
                writes or state.has_acted or _browser(request) != _browser(request, response)
            ):
                with outages.ignored():
                    _remember(request, response, state.submission)
        return response

    def process_view(self, request: Any, view: Any, *arguments: Any) -> HttpResponse | None:
        is_form = request.method == "POST" and not getattr(view, "csrf_exempt", False)  # the API is exempt
        if not is_form or not (submission := _submission(request)):
            return None
        state: FormState = request.form_state
        state.submission = submission
        state.held.enter_context(locks.exclusive(f"form-{submission.name}", keep_file=False))
        if kept := submission.recall():
            answer = Answer(**json.loads(kept))
            if _still_answers(answer, request, submission):
                state.earlier = answer
                return HttpResponse()
        return None


def _submission(request: HttpRequest) -> Submission | None:
    """None for what the CSRF check is about to refuse."""
    if settings.CSRF_COOKIE_NAME not in request.COOKIES:
        return None
    try:
        token = request.POST.get("csrfmiddlewaretoken") or request.META.get(settings.CSRF_HEADER_NAME)
    except UnreadablePostError:
        return None
    if not token:
        return None
    files = [(name, file.name, _digest(file)) for name, sent in request.FILES.lists() for file in sent]
    content = json.dumps([request.get_full_path(), sorted(request.POST.lists()), files])
    return Submission(token, hashlib.sha256(content.encode()).digest())


def _digest(upload: Any) -> str:
    digest = hashlib.file_digest(upload.file, "sha256").hexdigest()
    upload.seek(0)
    return digest


def _browser(request: HttpRequest, response: HttpResponse | None = None) -> list[str]:
    """The cookies that tell one browser from another, once it has taken any that the response sets."""
    cookies = request.COOKIES | {
        name: new.value for name, new in (response.cookies if response else {}).items()
    }
    return [cookies.get(name, "") for name in (settings.SESSION_COOKIE_NAME, settings.CSRF_COOKIE_NAME)]


def _still_answers(answer: Answer, request: Any, submission: Submission) -> bool:
    if _browser(request) not in (answer.before, answer.after):
        return False
    if answer.user_id is None:
        return True
    later = HttpRequest()
    later.session = SessionStore(answer.after[0])
    if auth.get_user(later).pk != answer.user_id:
        return False  # that login has ended
    # After doing something else, sending a form again is meant: rate 5, rate 3, Back, rate 5.
    return (
        answer.status == 200
        or answer.given > request.form_state.began
        or submission.is_latest(answer.user_id)
    )


def _remember(request: HttpRequest, response: HttpResponse, submission: Submission | None) -> None:
    user_id = request.user.pk if hasattr(request, "user") else None
    if user_id:
        repeats.forget_latest(user_id)
    if submission is None or response.streaming:
        return
    answer = Answer(
        status=response.status_code,
        headers=dict(response.headers),
        cookies={name: (new.value, new.coded_value, dict(new)) for name, new in response.cookies.items()},
        content=response.content.decode("latin-1"),
        before=_browser(request),
        after=_browser(request, response),
        user_id=user_id,
        given=time.time(),
    )
    seconds = settings.SESSION_COOKIE_AGE if answer.status == 200 else REDIRECT_SECONDS
    submission.remember(json.dumps(asdict(answer)).encode(), seconds)
    if user_id:
        submission.mark_latest(user_id, REDIRECT_SECONDS)
