import re
from collections import Counter

from django.contrib import messages
from django.http import HttpResponse, HttpResponseRedirect, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.cache import never_cache

from recommender.errors import InputError
from recommender.readers.personal.rating_column import Answers
from recommender.readers.personal.rows import MAX_BYTES, MAX_MEGABYTES, MAX_ROWS
from recommender.readers.personal.scales import HIGHEST_SCALE, LOWEST_SCALE
from survey.models import ImportRow, RatingImport
from survey.services.ratings import imports
from survey.views.base import RaterRequest, choice, page_of, refusal_as_message

Kind = ImportRow.Kind
UNRATED = (Kind.SEEN, Kind.WATCHLIST, Kind.DISMISSAL, Kind.FILM)  # whose tabs show only if they have rows
FIRST_SHOWN = (Kind.DOUBTFUL, Kind.CHANGED, Kind.NEW, *UNRATED, Kind.SKIPPED, Kind.UNCHANGED)
ROWS_A_PAGE = 25
_ID = re.compile(r"[0-9]{1,18}")


@never_cache
def upload(request: RaterRequest) -> HttpResponse:
    """The form, and earlier imports."""
    error = ""
    if request.method == "POST":
        try:
            if not (file := request.FILES.get("file")):
                raise InputError(_("Choose a file first."))
            return redirect("rating-import", imports.start(request.user, file).pk)
        except InputError as refusal:
            error = str(refusal)
    context = {
        "error": error,
        "history": imports.kept(request.user),
        "most": {"bytes": MAX_BYTES, "megabytes": MAX_MEGABYTES, "rows": MAX_ROWS},
    }
    return render(request, "ratings/import_upload.html", context, status=400 if error else 200)


@never_cache
def detail(request: RaterRequest, import_id: int) -> HttpResponse:
    if request.method == "POST" and not RatingImport.objects.filter(pk=import_id).exists():
        messages.info(request, _("That import has been discarded."))
        return redirect("import-ratings")
    batch = get_object_or_404(imports.kept(request.user), pk=import_id)
    if request.method == "POST":
        with refusal_as_message(request):
            return HttpResponseRedirect(_change(request, batch))
        return HttpResponseRedirect(request.get_full_path())

    counts = imports.current(batch).counts
    filled = [kind for kind in FIRST_SHOWN if counts.get(kind)]
    # Decided rows keep their places under To review, so that its pages do not shift.
    doubted = imports.doubted(batch)
    can_review = batch.stage != RatingImport.Status.UNDONE and doubted.exists()
    tabs = [*filled, Kind.DOUBTFUL] if can_review else filled
    kind = choice(request, "show", tabs, tabs[0] if tabs else "")
    reviewing = can_review and kind == Kind.DOUBTFUL
    rows = doubted if reviewing else batch.rows.filter(kind=kind)
    page = page_of(request, rows.select_related("item").order_by("pk"), ROWS_A_PAGE)
    undecided = counts.get("undecided", 0)
    numbers, left_out = Counter(counts), counts.get(Kind.DOUBTFUL, 0)
    if batch.stage == RatingImport.Status.PREVIEW:
        left_out -= undecided
    elif can_review:
        numbers[Kind.DOUBTFUL] += undecided
    coming = imports.coming(batch)
    context = {
        "batch": batch,
        "kind": kind,
        "reviewing": reviewing,
        "tabs": [
            (name, label, numbers[name], name in tabs)
            for name, label in Kind.choices
            if name in tabs or name not in UNRATED
        ],
        "coming": coming,
        "only_ratings": coming.keys() == {"rating"},
        "left_out": left_out,
        "scales": {"lowest": LOWEST_SCALE, "highest": HIGHEST_SCALE},
        "page": page,
        "rows": imports.rows_of(batch, page),
    }
    return render(request, "ratings/import.html", context)


def _change(request: RaterRequest, batch: RatingImport) -> str:
    """Do what the button says, and give the address to go to."""
    form = request.POST
    if "discard" in form:
        imports.discard(batch)
        return reverse("import-ratings")
    if "undo" in form:
        imports.undo(batch)
        return request.path
    if "skipped" in form:
        imports.bring_in(batch)
        return request.path
    if "answer" in form:
        scale = _number(typed) if (typed := form.get("scale")) else None
        imports.answer(batch, Answers(form.get("column", ""), scale, form.get("unrated", "")))
        return request.path
    if "reopen" in form:
        imports.reopen(batch, row := _number(form.get("reopen", "")))
        return _review_from(request, batch, row)

    # Every other button saves the choices on the page too, the tabs and Next among them.
    if choices := _choices(form):
        imports.choose(batch, choices)
    if "apply" in form:
        imports.apply(batch)
        return request.path
    if "newer" in form:
        imports.replace_newer(batch, form["newer"] == "replace")
    elif choices:
        messages.success(
            request, ngettext("%d choice saved.", "%d choices saved.", len(choices)) % len(choices)
        )
    if "go" in form or "newer" in form:
        return request.get_full_path()
    if not choices:
        raise InputError(_("Make or change a choice for at least one row."))
    return _review_from(request, batch, min(choices))


def _review_from(request: RaterRequest, batch: RatingImport, row: int) -> str:
    """The page with the next undecided row, if there is one."""
    undecided = batch.rows.filter(kind=Kind.DOUBTFUL).order_by("pk")
    if not (following := undecided.filter(pk__gte=row).first() or undecided.first()):
        return request.path
    before = imports.doubted(batch).filter(pk__lt=following.pk).count()
    return f"{request.path}?show={Kind.DOUBTFUL}&page={before // ROWS_A_PAGE + 1}"


def _choices(form: QueryDict) -> dict[int, imports.Choice]:
    """From the fields row-ID. The button `accept` adds only-ID, each row's one suggestion, beneath them.

    A choice that was already saved is sent empty, so that a stale tab cannot put it back.
    """
    return {
        _number(name.removeprefix(prefix)): _choice(form.get(name, ""))
        for prefix in (("only-", "row-") if "accept" in form else ("row-",))
        for name in form
        if name.startswith(prefix) and form[name]
    }


def _choice(text: str) -> imports.Choice:
    return imports.NEW_FILM if text == imports.NEW_FILM else _number(text) or None


def _number(text: str) -> int:
    if not _ID.fullmatch(text):
        raise InputError(_("That form is out of date. Try again."))
    return int(text)
