"""A diary's tags become the person's own, under the same rules as tags that they type."""

from collections import Counter
from collections.abc import Iterable

from django.db.models import QuerySet

from recommender.errors import InputError
from survey.models import ImportRow, Tag, Tagging, User
from survey.models.spellings import tag_respellings
from survey.services import changes, tags
from survey.services.bulk import IN_VALUES


def usable(texts: Iterable[str]) -> tuple[list[str], str]:
    """The tags as the site spells them, and a note if some are refused."""
    names: dict[str, None] = {}
    note = ""
    for text in texts:
        try:
            names[tags.checked(text)] = None
        except InputError as refusal:
            note = f"the tag “{text[:40]}” is left out: {refusal}"
    if len(names) > tags.MOST_PER_FILM:
        note = f"only the first {tags.MOST_PER_FILM} tags are kept"
    return list(names)[: tags.MOST_PER_FILM], note


def add(user: User, rows: QuerySet[ImportRow]) -> None:
    tagged = list(rows.filter(tags__isnull=False))
    if not tagged:
        return
    had = set(user.taggings.values_list("item", "tag__name"))
    on_film: Counter[int | None] = Counter(item for item, _ in had)
    wanted: list[tuple[ImportRow, str]] = []
    respelt = tag_respellings()
    for row in tagged:
        spelt = dict.fromkeys(respelt.get(name, name) for name in row.tags or ())
        new = [name for name in spelt if (row.item_id, name) not in had]
        room = max(
            0, min(tags.MOST_PER_FILM - on_film[row.item_id], tags.MOST_PER_PERSON - len(had) - len(wanted))
        )
        wanted += ((row, name) for name in new[:room])
        if len(new) > room:
            row.note = "; ".join(
                filter(None, (row.note, "some tags are left out: you have reached the limit"))
            )

    names = sorted({name for _, name in wanted})
    Tag.objects.bulk_create([Tag(name=name) for name in names], ignore_conflicts=True)
    words = Tag.objects.select_for_update().in_bulk(names, field_name="name")
    made = Tagging.objects.bulk_create(
        Tagging(user=user, item_id=row.item_id, tag=words[name], timestamp=row.timestamp)
        for row, name in wanted
    )
    for (row, _), tagging in zip(wanted, made, strict=True):
        row.added_taggings = [*(row.added_taggings or ()), tagging.pk]
    ImportRow.objects.bulk_create(  # an upsert, which is many times quicker than bulk_update
        tagged, update_conflicts=True, unique_fields=["pk"], update_fields=["added_taggings", "note"]
    )
    if made:
        changes.rater_changed(user)


def remove(user: User, rows: QuerySet[ImportRow]) -> None:
    added = rows.filter(added_taggings__isnull=False).values_list("added_taggings", flat=True)
    ids = [pk for some in added for pk in some or ()]
    for start in range(0, len(ids), IN_VALUES):
        tags.forget(Tagging.objects.filter(user=user, pk__in=ids[start : start + IN_VALUES]))
    if ids:
        changes.rater_changed(user)
