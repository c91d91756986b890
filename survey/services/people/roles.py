"""What an account may do. Only here do its flags and group change, so that an admin always remains."""

from typing import Any

from django.apps import apps
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.management import create_permissions
from django.contrib.auth.models import Group, Permission
from django.db import models, transaction
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from recommender.errors import InputError
from survey.models import User
from survey.services.people import revocations

EDITORS = "Catalogue editors"
EDITABLE = ("item", "genre", "tag")


class Role(models.TextChoices):
    RATER = "rater", _("Rater")
    EDITOR = "editor", _("Editor")
    ADMIN = "admin", _("Admin")


def create_editors_group(using: str = "default", **signal: Any) -> None:
    """Runs after every migrate, before Django's own receiver has made the permissions."""
    create_permissions(apps.get_app_config("survey"), verbosity=0, using=using, apps=signal.get("apps", apps))
    names = [f"{verb}_{model}" for verb in ("add", "change", "view", "delete") for model in EDITABLE]
    allowed = Permission.objects.using(using).filter(content_type__app_label="survey", codename__in=names)
    Group.objects.using(using).get_or_create(name=EDITORS)[0].permissions.set(allowed)


def role_of(user: User) -> Role:
    return Role.ADMIN if user.is_superuser else Role.EDITOR if user.is_staff else Role.RATER


@transaction.atomic
def set_role(user: User, role: str) -> None:
    if role != Role.ADMIN:
        keep_an_admin(User.objects.filter(pk=user.pk))
    user.is_staff, user.is_superuser = role != Role.RATER, role == Role.ADMIN
    user.save(update_fields=["is_staff", "is_superuser"])
    user.groups.set(Group.objects.filter(name=EDITORS) if role == Role.EDITOR else [])
    user.user_permissions.clear()


@transaction.atomic
def set_active(users: QuerySet[User], active: bool) -> int:
    """Imported raters are nobody's accounts, and are left as they are."""
    if not active:
        keep_an_admin(users)
    changing = users.filter(source=None, is_active=not active)
    revocations.accounts_changed(changing)
    return changing.update(is_active=active)


def admins() -> QuerySet[User]:
    return User.objects.filter(is_superuser=True, is_staff=True, is_active=True)


def admins_with_a_password() -> QuerySet[User]:
    return admins().exclude(password="").exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX)


def are_the_last_admins(users: QuerySet[User]) -> bool:
    """An admin who cannot log in counts only while no admin can."""
    needed = [admin.pk for admin in admins_with_a_password() or admins()]
    return bool(needed) and users.filter(pk__in=needed).count() == len(needed)


def keep_an_admin(leaving: QuerySet[User]) -> None:
    """Call it inside the transaction that removes them: two admins may be removing each other."""
    list(admins().select_for_update().order_by("pk").values_list("pk"))
    if are_the_last_admins(leaving):
        refusal = _(
            "The site cannot lose its only admin who can log in. "
            "Make someone else an admin first, and have them set a password."
        )
        raise InputError(str(refusal))
