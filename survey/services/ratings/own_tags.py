"""People's own tags on films, and which tags a person may be shown."""

import unicodedata

from django.db import transaction
from django.db.models import Case, Exists, OuterRef, Q, QuerySet, When
from django.db.models.functions import Length
from django.utils.translation import gettext as _

from recommender.dataset import fold_tag
from recommender.errors import InputError
from survey.models import Item, Tag, TaggedItem, Tagging, User
from survey.models.catalogue.films import TAG_LENGTH
from survey.models.catalogue.spellings import tag_respellings
from survey.models.ratings import is_public
from survey.services.engine import changes
from survey.services.ratings.locking import hold, hold_film

LONGEST_TAG, MOST_PER_FILM, MOST_PER_PERSON = 50, 30, 20_000


@transaction.atomic
def add(user: User, item: Item, text: str) -> tuple[Tagging, bool]:
    """The tagging, and whether it is new."""
    name = checked(text, LONGEST_TAG)
    item = hold_film(user, item)  # so that two requests cannot pass a limit
    name = tag_respellings().get(name, name)
    if existing := own(user).filter(item=item, tag__name=name).first():
        if existing.added_by_imports:  # typed now, so undoing the import leaves it
            user.taggings.filter(pk=existing.pk).update(added_by_imports=None)
        return existing, False
    if user.taggings.filter(item=item).count() >= MOST_PER_FILM:
        raise InputError(
            _("You can put %(most)d tags on a film. Remove one first.") % {"most": MOST_PER_FILM}
        )
    if user.taggings.count() >= MOST_PER_PERSON:
        raise InputError(_("You can add %(most)d tags in all. Remove one first.") % {"most": MOST_PER_PERSON})
    tag, _created = Tag.objects.select_for_update().get_or_create(name=name)
    tagging = Tagging.objects.create(user=user, item=item, tag=tag)
    changes.rater_changed(user)
    return own(user).get(pk=tagging.pk), True


@transaction.atomic
def remove(user: User, tagging_id: int) -> None:
    """Does nothing unless that tagging is theirs."""
    if tagging := user.taggings.filter(pk=tagging_id).first():
        hold(user)
        forget(Tagging.objects.filter(pk=tagging.pk))
        changes.rater_changed(user)


def only_used_by(taggings: QuerySet[Tagging]) -> QuerySet[Tag]:
    others = Tagging.objects.filter(tag=OuterRef("pk")).exclude(pk__in=taggings.values("pk"))
    keywords = TaggedItem.objects.filter(tag=OuterRef("pk"))
    return Tag.objects.filter(~Exists(others), ~Exists(keywords), pk__in=taggings.values("tag"))


def forget(taggings: QuerySet[Tagging]) -> None:
    """Delete these, and the words that only they used. Call it inside a transaction."""
    words = Tag.objects.filter(pk__in=taggings.values("tag"), status=Tag.Status.UNREVIEWED)
    list(words.select_for_update().order_by("pk").values_list("pk"))  # waits for anyone who is adding one
    only_used_by(taggings).filter(status=Tag.Status.UNREVIEWED).delete()
    taggings.delete()


@transaction.atomic
def review(tags: QuerySet[Tag], status: Tag.Status) -> int:
    if status == Tag.Status.HIDDEN:
        remember_approval(tags)
    count = Tag.objects.filter(pk__in=tags.values("pk")).update(status=status)
    changes.catalogue_changed()
    return count


def remember_approval(tags: QuerySet[Tag]) -> None:
    """Call it before they are hidden, which ends the approval that made their taggings public."""
    approved = Tagging.objects.filter(tag__in=tags.values("pk"), tag__status=Tag.Status.APPROVED)
    approved.filter(imported=False).update(was_approved=True)


def own(user: User) -> QuerySet[Tagging]:
    """The latest first, each with `public`."""
    return user.taggings.select_related("tag").annotate(public=is_public()).order_by("-pk")


def of_film(item: Item) -> list[str]:
    """The film's tag set, without its genres."""
    # Not from the view, which SQLite would work out for every film.
    keywords = item.tags.exclude(status=Tag.Status.HIDDEN).values_list("name", flat=True)
    typed = item.taggings.alias(public=is_public()).filter(public=True).values_list("tag__name", flat=True)
    return sorted({*keywords, *typed} - set(item.genres.values_list("tag", flat=True)))


def suggestions(user: User, text: str, *, steerable: bool = False) -> QuerySet[Tag]:
    """Public tags and their own that contain the text: those that start with it first, then the shortest.

    A `steerable` tag is one that some film carries in public. Other members' private films count for nothing.
    """
    typed = fold_tag(text)
    visible = Exists(Item.objects.visible_to(user).filter(pk=OuterRef("item")))
    taggings = Tagging.objects.filter(visible, tag=OuterRef("pk"))
    keywords = TaggedItem.objects.filter(visible, tag=OuterRef("pk"))
    known = Q(Exists(keywords)) | Q(Exists(taggings.alias(public=is_public()).filter(public=True)))
    if not steerable:
        known |= Q(status=Tag.Status.APPROVED) | Q(Exists(taggings.filter(user=user)))
    return (
        Tag.objects.alias(length=Length("name"))
        .filter(name__contains=typed, length__lte=LONGEST_TAG)
        .exclude(status=Tag.Status.HIDDEN)
        .filter(known)
        .order_by(Case(When(name__startswith=typed, then=0), default=1), "length", "name")
    )


def checked(text: str, longest: int = TAG_LENGTH) -> str:
    """The folded name of a tag or genre. One that a rater types is held to LONGEST_TAG."""
    name = fold_tag(text)
    kinds = {unicodedata.category(letter) for letter in name}
    if kinds <= {"Cf", "Zs"}:
        raise InputError(_("Type a tag first."))
    if len(name) > longest:
        raise InputError(_("A tag can have %(most)d characters at most.") % {"most": longest})
    if kinds & {"Cc", "Cs"}:
        raise InputError(_("A tag cannot hold control characters."))
    return name
