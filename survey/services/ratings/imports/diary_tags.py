"""A diary's tags become the person's own, under the same rules as tags that they type."""

from collections import Counter
from collections.abc import Iterable

from django.db.models import Q, QuerySet

from recommender.errors import InputError
from survey.models import ImportRow, RatingImport, Tag, Tagging
from survey.models.catalogue.spellings import tag_respellings
from survey.services.operations import bulk
from survey.services.ratings import own_tags
from survey.services.ratings.imports import sources


def usable(texts: Iterable[str]) -> tuple[list[str], str]:
    """The tags as the site spells them, and a note if some are refused."""
    names: dict[str, None] = {}
    note = ""
    for text in texts:
        try:
            names[own_tags.checked(text, own_tags.LONGEST_TAG)] = None
        except InputError as refusal:
            note = f"the tag “{text[:40]}” is left out: {refusal}"
    if len(names) > own_tags.MOST_PER_FILM:
        note = f"only the first {own_tags.MOST_PER_FILM} tags are kept"
    return list(names)[: own_tags.MOST_PER_FILM], note


def add(batch: RatingImport, rows: QuerySet[ImportRow]) -> bool:
    """Returns whether any tag is new."""
    tagged = list(rows.filter(tags__isnull=False))
    if not tagged:
        return False
    own = batch.user.taggings.values_list("pk", "item", "tag__name")
    had: dict[tuple[int | None, str], int] = {(item, name): pk for pk, item, name in own}
    on_film: Counter[int | None] = Counter(item for item, _ in had)
    wanted: list[tuple[ImportRow, str]] = []
    repeated: set[int | None] = set()
    respelt = tag_respellings()
    for row in tagged:
        spelt = dict.fromkeys(respelt.get(name, name) for name in row.tags or ())
        repeated.update(had.get((row.item_id, name)) for name in spelt)
        new = [name for name in spelt if (row.item_id, name) not in had]
        room = max(
            0,
            min(
                own_tags.MOST_PER_FILM - on_film[row.item_id],
                own_tags.MOST_PER_PERSON - len(had) - len(wanted),
            ),
        )
        wanted += ((row, name) for name in new[:room])
        if len(new) > room:
            note = "; ".join(filter(None, (row.note, "some tags are left out: you have reached the limit")))
            rows.filter(pk=row.pk).update(note=note)

    sources.share(batch, batch.user.taggings.all(), repeated)
    words = _words({name for _, name in wanted})
    Tagging.objects.bulk_create(
        Tagging(
            user=batch.user,
            item_id=row.item_id,
            tag=words[name],
            timestamp=row.timestamp,
            added_by_imports=[batch.pk],
        )
        for row, name in wanted
    )
    return bool(wanted)


def _words(names: set[str]) -> dict[str, Tag]:
    """The tags of these names, locked. Until then, someone who removes a word's last use deletes it."""
    words: dict[str, Tag] = {}
    while missing := sorted(names - words.keys()):
        Tag.objects.bulk_create([Tag(name=name) for name in missing], ignore_conflicts=True)
        words |= Tag.objects.select_for_update().order_by("pk").in_bulk(missing, field_name="name")
    return words


def remove(batch: RatingImport, films: Q) -> bool:
    """Delete the tags on these films that no other import brought too. Returns whether there were any."""
    gone = sources.withdraw(batch, batch.user.taggings.filter(films))
    for ids in bulk.chunks(gone):
        own_tags.forget(Tagging.objects.filter(pk__in=ids))
    return bool(gone)
