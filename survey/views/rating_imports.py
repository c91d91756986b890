import re

from django.contrib import messages
from django.http import HttpResponse, HttpResponseRedirect, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.cache import never_cache

from recommender.errors import InputError
from recommender.exports.rows import MAX_BYTES, MAX_MEGABYTES, MAX_ROWS
from survey.models import ImportRow, RatingImport
from survey.services import rating_imports
from survey.views.base import RaterRequest, choice, page_of

Kind = ImportRow.Kind
FIRST_SHOWN = (Kind.DOUBTFUL, Kind.CHANGED, Kind.NEW, Kind.SKIPPED, Kind.UNCHANGED)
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
            return redirect("rating-import", rating_imports.start(request.user, file).pk)
        except InputError as refusal:
            error = str(refusal)
    context = {
        "error": error,
        "history": request.user.rating_imports.select_related("job"),
        "most": {"bytes": MAX_BYTES, "megabytes": MAX_MEGABYTES, "rows": MAX_ROWS},
    }
    return render(request, "survey/import_ratings.html", context, status=400 if error else 200)


@never_cache
def detail(request: RaterRequest, import_id: int) -> HttpResponse:
    batch = get_object_or_404(request.user.rating_imports.select_related("job"), pk=import_id)
    if request.method == "POST":
        if "discard" in request.POST:
            rating_imports.discard(batch)
            return redirect("import-ratings")
        try:
            if news := _change(batch, request.POST):
                messages.success(request, news)
        except InputError as refusal:
            messages.error(request, str(refusal))
        return HttpResponseRedirect(request.get_full_path())

    counts = rating_imports.current(batch).counts
    filled = [kind for kind in FIRST_SHOWN if counts.get(kind)]
    kind = choice(request, "show", filled, filled[0] if filled else "")
    page = page_of(request, batch.rows.filter(kind=kind).select_related("item").order_by("pk"), ROWS_A_PAGE)
    context = {
        "batch": batch,
        "kind": kind,
        "tabs": [(name, label, counts.get(name, 0)) for name, label in Kind.choices],
        "to_write": counts.get(Kind.NEW, 0) + counts.get(Kind.CHANGED, 0),
        "page": page,
        "rows": rating_imports.rows_of(page),
    }
    return render(request, "survey/rating_import.html", context)


def _change(batch: RatingImport, form: QueryDict) -> str:
    if "reopen" in form:
        rating_imports.reopen(batch, _number(form.get("reopen", "")))
        return ""
    if "undo" in form:
        kept = rating_imports.undo(batch)
        words = ngettext(
            "%d rating that you changed since is kept.", "%d ratings that you changed since are kept.", kept
        )
        return words % kept if kept else ""
    # Applying saves the choices on the page too.
    if choices := _choices(form):
        rating_imports.choose(batch, choices)
    if "apply" in form:
        rating_imports.apply(batch)
        return ""
    if not choices:
        raise InputError(_("Choose a film, or “None of these”, for at least one row."))
    return ngettext("%d choice saved.", "%d choices saved.", len(choices)) % len(choices)


def _choices(form: QueryDict) -> dict[int, int | None]:
    """From the fields row-ID. The button `accept` adds only-ID, each row's one suggestion, beneath them."""
    return {
        _number(name.removeprefix(prefix)): _number(form.get(name, "")) or None
        for prefix in (("only-", "row-") if "accept" in form else ("row-",))
        for name in form
        if name.startswith(prefix)
    }


def _number(text: str) -> int:
    if not _ID.fullmatch(text):
        raise InputError(_("That form is out of date. Try again."))
    return int(text)
