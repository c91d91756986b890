"""Every URL, tried with every method as each kind of visitor. A new URL fails here until it has a row."""

import copy
import re
from fnmatch import fnmatchcase

import pytest
from django.contrib.contenttypes.models import ContentType
from django.core.files.base import ContentFile
from django.db import transaction
from django.test import Client
from django.urls import get_resolver, reverse

from survey import models
from survey.models import User
from survey.services.catalogue import posters
from survey.services.engine import schedule
from survey.services.people import accounts, invitations, roles
from survey.services.people.contacts import Contact
from survey.services.ratings import own_tags, saving

OWNER = {"rater"}  # the objects in the addresses are this rater's
ADMIN = {"admin"}
STAFF = {"editor", "admin"}
MEMBERS = {"rater", "another rater", *STAFF}
ANYONE = {"anonymous", *MEMBERS}
NOBODY = set()

# URL names, and who gets in. The first row that matches counts.
ACCESS = [
    ("healthz login reset-password set-password invitation study-join api:schema api:docs", ANYONE),
    ("admin:login", ANYONE),
    ("logout admin:logout", MEMBERS),
    ("setup setup-*", ADMIN),  # on a site that has accounts
    ("signup", NOBODY),  # closed by default
    ("home start compare survey film rate watch tag poster my-ratings watchlist my-model", MEMBERS),
    ("add-film look-up api:lookup person api:people", MEMBERS),
    ("recommendations steering study study-questions import-ratings account account-*", MEMBERS),
    ("revoke-token rating-import study-withdraw api:token api:tagging api:import api:import-*", OWNER),
    ("seen api:seen api:seen-film", MEMBERS),
    ("job-status", OWNER | ADMIN),
    (
        "api:items api:item api:similar api:prediction api:genres api:algorithms api:tags api:tag-facts",
        MEMBERS,
    ),
    ("api:ratings api:rating api:taggings api:watchlist api:watchlist-entry api:start api:unseen", MEMBERS),
    ("api:recommendations api:model api:steering api:steered-tags api:dismissals api:dismissal", MEMBERS),
    ("api:account api:account-* api:tokens api:imports api:mean-weights api:film-weights", MEMBERS),
    ("api:staff-film* api:staff-tag*", STAFF),
    ("api:staff-user* dashboard:* metrics", ADMIN),
    ("admin:index admin:app_list admin:password_change* admin:jsi18n admin:autocomplete", STAFF),
    ("admin:view_on_site admin:survey_job_add", NOBODY),
    ("admin:survey_item_import admin:survey_item_posters", ADMIN),
    ("admin:survey_item_* admin:survey_tag_* admin:survey_genre_*", STAFF),
    ("admin:survey_user_* admin:auth_user_password_change admin:survey_rating_*", ADMIN),
    ("admin:survey_invitation_* admin:survey_job_* admin:survey_study_*", ADMIN),
]
QUERIES = {
    "tag": "name=space",
    "api:lookup": "q=tide",
    "person": "name=someone",
    "api:tag-facts": "name=space",
    "api:film-weights": "tag=space",
    "admin:autocomplete": "app_label=survey&model_name=item&field_name=tags",
}
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")


def routes(patterns, namespace=""):
    """Each named route with its parameters. The unnamed are the admin's redirects and catch-alls."""
    for pattern in patterns:
        if hasattr(pattern, "url_patterns"):
            yield from routes(
                pattern.url_patterns, f"{pattern.namespace}:" if pattern.namespace else namespace
            )
        elif pattern.name:
            yield namespace + pattern.name, list(pattern.pattern.regex.groupindex)


def audience(name):
    return next((who for names, who in ACCESS if any(fnmatchcase(name, row) for row in names.split())), None)


@pytest.fixture
def people(rater, admin_user):
    editor = User.objects.create_user("editor")
    roles.set_role(editor, "editor")
    other = User.objects.create_user("other")
    return {"anonymous": None, "rater": rater, "another rater": other, "editor": editor, "admin": admin_user}


@pytest.fixture
def arguments(films, people):
    """Gives the values that make a route name real objects."""
    rater, admin, film = people["rater"], people["admin"], films[1]
    accounts.issue_token(rater)
    own_tags.add(rater, film, "mine")
    posters.keep(film, b"image")
    film.credits.create(role="director", name="Someone", folded_name="someone")
    schedule.rebuild_everything()
    study = models.Study.objects.create(name="Study", algorithms=["popular"], is_open=True)
    (invitation,) = invitations.invite([Contact("Guest", "")], admin)

    def job(kind, owner=admin, status="done"):
        made = models.Job.objects.create(kind=kind, owner=owner, status=status)
        made.upload.save("file", ContentFile(b"file"))
        return made

    objects = {
        "item": film,
        "film": film,
        "tag": models.Tag.objects.get(name="space"),
        "genre": models.Genre.objects.create(name="Noir"),
        "user": people["another rater"],
        "rating": saving.rate(rater, film, 4) and rater.ratings.get(),
        "invitation": invitation,
        "study": models.Participant.objects.create(study=study, user=rater, arm=0).study,
        "token": rater.tokens.get(),
        "tagging": rater.taggings.get(),
        "import": models.RatingImport.objects.create(user=rater, file_name="mine.csv", stage="preview"),
        "job": job("rebuild", rater, "failed"),
    }
    special = {
        "dashboard:report": job("evaluate").pk,
        "dashboard:download": job("export_data").pk,
        "admin:survey_item_import": job("preview_data", status="failed").pk,
        "admin:survey_item_posters": job("fetch_posters").pk,  # an editor sees only their own
        "invitation": invitations.token_of(invitation),
        "study-join": study.secret,
        "setup-link": "0" * 32,
        "admin:app_list": "survey",
    }
    whole = {
        "set-password": accounts.set_password_link(people["another rater"]).split("/")[-3:-1],
        "poster": [film.pk, re.search(r"(\w+)\.webp", models.Item.objects.get(pk=film.pk).poster_url)[1]],
        "admin:view_on_site": [ContentType.objects.get_for_model(film).pk, film.pk],
    }

    def values(name, parameters):
        if not parameters or name in whole or name in special:
            return whole.get(name) or [special[name] for _ in parameters]
        words = [parameters[0].removesuffix("_id"), *re.split(r"[:_-]", name), "item"]
        return [next(objects[word] for word in words if word in objects).pk]

    return values


def gets_in(client, address):
    for method in METHODS:
        cookies = copy.deepcopy(client.cookies)
        with transaction.atomic():
            response = client.generic(method, address)
            transaction.set_rollback(True)
        client.cookies = cookies
        assert response.status_code < 500, (method, address)
        sent_to_login = re.match(r"(/admin)?/login/\?next=", response.get("Location", ""))
        if response.status_code not in (401, 403, 404, 405) and not sent_to_login:
            return True
    return False


@pytest.mark.parametrize("visitor", sorted(ANYONE))
def test_every_url_lets_in_exactly_its_audience(people, arguments, visitor):
    client = Client()
    if people[visitor]:
        client.force_login(people[visitor])
    wrong = {}
    for name, parameters in routes(get_resolver().url_patterns):
        address = f"{reverse(name, args=arguments(name, parameters))}?{QUERIES.get(name, '')}"
        if (who := audience(name)) is None:
            wrong[name] = "has no row"
        elif gets_in(client, address) != (visitor in who):
            wrong[name] = "is refused" if visitor in who else "gets in"
    assert not wrong, "\n".join(map(str, wrong.items()))
