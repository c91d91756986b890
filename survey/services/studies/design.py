"""What a study's owner does: fixing its films, opening it, and its join link."""

from collections.abc import Iterable
from urllib.parse import urlsplit

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.urls import Resolver404, resolve, reverse
from django.utils.translation import gettext as _

from recommender import registry
from recommender.errors import InputError
from survey.models import Genre, GenredItem, Invitation, Item, Study, StudyFilm
from survey.models.studies import new_secret
from survey.services.people import revocations
from survey.services.studies import arms


def check_arms(design: str, algorithms: list[str]) -> None:
    for name in algorithms:
        registry.find(name)
    if design == Study.Design.SIDE_BY_SIDE and len(algorithms) != 2:
        raise InputError(_("Side-by-side lists need exactly two algorithms."))
    if not algorithms:
        raise InputError(_("Choose at least one algorithm."))


def select_films(
    subset: str, most_rated: int, genres: Iterable[Genre], chosen: Iterable[Item], needed: int
) -> list[int]:
    """Ids, the most rated first. Participants see the order, so it counts only what members may see."""
    films = Item.objects.filter(retired=False, awaits_review=False)  # those could turn private
    if subset == Study.Subset.GENRES:
        films = films.filter(pk__in=GenredItem.objects.filter(genre__in=genres).values("item"))
    elif subset == Study.Subset.FILMS:
        films = films.filter(pk__in=[item.pk for item in chosen])
    ranked = films.order_by("-rating_count", "pk").values_list("pk", flat=True)
    ids = list(ranked[: most_rated if subset == Study.Subset.MOST_RATED else None])
    if len(ids) < needed:
        raise InputError(
            _("The minimum of ratings and one list need %(needed)d films, but this subset has %(found)d.")
            % {"needed": needed, "found": len(ids)}
        )
    return ids


@transaction.atomic
def fix_films(study: Study) -> None:
    """Does nothing once someone has joined."""
    if locked(study).first_joined:
        return
    needed = study.minimum_ratings + study.list_length
    ids = select_films(study.subset, study.most_rated, study.genres.all(), study.chosen_films.all(), needed)
    study.films.all().delete()
    StudyFilm.objects.bulk_create([StudyFilm(study=study, item_id=pk) for pk in ids], batch_size=2000)


def locked(study: Study) -> Study:
    """The study as it is now. Joins and changes of design queue behind this lock."""
    return Study.objects.select_for_update(no_key=True).get(pk=study.pk)


def open_study(study: Study) -> None:
    check_arms(study.design, study.algorithms)
    arms.try_out(study)
    with transaction.atomic():
        if locked(study).algorithms != study.algorithms:
            raise InputError(_("The study has just been edited. Open it again."))
        fix_films(study)
        _set(study, is_open=True, fault="")


def close(study: Study) -> None:
    """Nobody else can join. Those who have may finish."""
    _set(study, is_open=False)


def renew_link(study: Study) -> None:
    _replace_secret(study, new_secret())


def revoke_link(study: Study) -> None:
    _replace_secret(study, "")


@transaction.atomic
def _replace_secret(study: Study, secret: str) -> None:
    """Invitations are personal and are revoked one by one, so they follow the study to its new link."""
    former = locked(study)
    invited = invitations_to(former)
    revocations.links_closed([former.secret])
    _set(study, secret=secret)
    invited.update(next_url=_invitation_path(study))


def invitations_to(study: Study) -> QuerySet[Invitation]:
    return Invitation.objects.filter(next_url=_invitation_path(study))


def _invitation_path(study: Study) -> str:
    """While there is no link, one that admits nobody and still names the study."""
    return reverse("study-join", args=[study.secret or f"revoked-{study.pk}"])


def is_closed_link(path: str) -> bool:
    """Whether it is a join link that admits nobody now. An invitation to it must stay unused."""
    secret = _secret_in(path)
    return bool(secret) and not Study.objects.filter(secret=secret, is_open=True).exists()


def check_link(path: str) -> None:
    """Refuses a join link that will never work again, as a page left open may still hold."""
    if (secret := _secret_in(path)) and not Study.objects.filter(secret=secret).exists():
        raise InputError(_("That study’s link has changed. Press Invite people on its page again."))


def _secret_in(path: str) -> str:
    try:
        match = resolve(urlsplit(path).path)
    except Resolver404:
        return ""
    return match.kwargs["secret"] if match.view_name == "study-join" else ""


def join_path(study: Study) -> str:
    return reverse("study-join", args=[study.secret]) if study.secret else ""


def join_link(study: Study) -> str:
    return settings.SITE_URL + join_path(study) if study.secret else ""


def _set(study: Study, **values: object) -> None:
    Study.objects.filter(pk=study.pk).update(**values)
    study.refresh_from_db(fields=list(values))
