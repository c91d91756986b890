"""Keeping imports reviewable, and undoing right, when two films or two tags become one."""

from typing import Any

from django.db.models import Model

from survey.models import AddedFilm, Dismissal, ImportRow, Item, RatingImport, Seen, Tagging, Watchlist
from survey.models.ratings.imports import RatingStep
from survey.services.ratings.imports.history import History


def before_merge(survivor: Model, merged: Model) -> None:
    """Call it in the merge's transaction, before any row moves."""
    if isinstance(survivor, Item):
        _join_histories(survivor.pk, merged.pk)
        _suggest_survivor(survivor.pk, merged.pk)
        # Their previews are out of date.
        RatingImport.objects.filter(rows__item=merged.pk).update(compared_version=-1)
        films = [survivor.pk, merged.pk]
        _join_sources(Tagging, "item", films, "user", "tag")
        _join_sources(Dismissal, "item", films, "steering")
        for model in (Seen, Watchlist, AddedFilm):
            _join_sources(model, "item", films, "user")
    else:
        _join_sources(Tagging, "tag", [survivor.pk, merged.pk], "user", "item")


def _join_histories(survivor: int, merged: int) -> None:
    films = [survivor, merged]
    for user_id in set(RatingStep.objects.filter(item__in=films).values_list("user", flat=True)):
        history = History(user_id, films)
        history.merge(survivor, merged)
        history.save_steps()


def _suggest_survivor(survivor: int, merged: int) -> None:
    doubted = ImportRow.objects.filter(candidates__icontains=str(merged))
    for pk, candidates in doubted.values_list("pk", "candidates"):
        films = dict.fromkeys(survivor if film == merged else film for film in candidates or ())
        doubted.filter(pk=pk).update(candidates=list(films))


def _join_sources(model: Any, key: str, ids: list[int], *alike: str) -> None:
    """Two that become one are the person's own if either was. If not, they come from the imports of both."""
    both = model.objects.filter(**{f"{key}__in": ids})
    for same in set(both.filter(added_by_imports__isnull=False).values_list(*alike)):
        twins = both.filter(**dict(zip(alike, same, strict=True)))
        imports = [batches or [] for batches in twins.values_list("added_by_imports", flat=True)]
        if len(imports) > 1:
            twins.update(added_by_imports=sorted(set().union(*imports)) if all(imports) else None)
