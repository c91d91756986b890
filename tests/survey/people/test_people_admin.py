import base64
import re

import pytest
from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.auth.models import Permission
from django.core import mail
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from survey.models import Invitation, Job, Tag, User
from survey.services.operations import jobs
from survey.services.people import accounts, mailing, roles, throttle
from survey.services.ratings import own_tags, saving

USERS, INVITE = "/admin/survey/user/", "/admin/survey/invitation/add/"


@pytest.fixture
def editor(db):
    call_command("add_user", "ed", "--editor")
    client = Client()
    client.force_login(User.objects.get(username="ed"))
    return client


def act(client, action, *users, **more):
    return client.post(
        USERS, {"action": action, "_selected_action": [u.pk for u in users], **more}, follow=True
    )


def test_links_come_with_a_file_that_is_safe_in_a_spreadsheet(admin_client):
    assert 'value="/films/"' in admin_client.get(INVITE + "?next=/films/").text
    page = admin_client.post(
        INVITE, {"file": SimpleUploadedFile("a.csv", b"=1+A1\nAnn"), "next": "/films/"}
    ).text
    file = base64.b64decode(re.search(r'text/csv;base64,([^"]+)', page)[1]).decode("utf-8-sig")
    assert [line.split(",")[0] for line in file.splitlines()] == ["name", "'=1+A1", "Ann"]
    assert set(Invitation.objects.values_list("next_url", flat=True)) == {"/films/"}


@pytest.mark.parametrize(
    ("form", "fault"),
    [({"people": "a@example.org\nb@"}, "Line 2"), ({"people": "Ann", "next": "//example.org"}, "this site")],
)
def test_one_fault_invites_nobody(admin_client, form, fault):
    assert fault in admin_client.post(INVITE, form).text
    assert not Invitation.objects.exists()


@pytest.mark.parametrize("action", ["reissue", "new_links", "revoke"])
def test_actions_end_the_old_link(admin_client, action):
    link = re.search(r"/invitation/[0-9a-f]{32}/", admin_client.post(INVITE, {"people": "Ann"}).text)[0]
    form = {"action": action, "_selected_action": Invitation.objects.get().pk}
    assert admin_client.post("/admin/survey/invitation/?state=open", form, follow=True).status_code == 200
    assert Client().get(link).status_code == 404


def test_the_list_puts_accounts_first_with_their_progress(admin_client, films, rater):
    saving.rate(rater, films[1], 4)
    with CaptureQueriesContext(connection) as few:
        people = admin_client.get(USERS).context["cl"].result_list
    queries = len(few)
    assert [(user.username, user.rating_count) for user in people][:2] == [("admin", 0), ("rater", 1)]
    User.objects.bulk_create(User(username=f"u{n}") for n in range(20))
    with CaptureQueriesContext(connection) as many:
        admin_client.get(USERS)
    assert len(many) == queries
    counts = [user.rating_count for user in admin_client.get(USERS + "?o=-4").context["cl"].result_list]
    assert counts == sorted(counts, reverse=True)


def test_reminders_are_mailed_once_or_given_to_copy(admin_client, rater, settings):
    settings.EMAIL_HOST = "localhost"
    page = act(admin_client, "remind", rater, accounts.add_user("ann", email="ann@example.org")).text
    assert "Hello rater" in page and "Hello ann" not in page
    for _ in range(2):
        mailing.send_reminders(Job.objects.get(), lambda *step: None)
    assert [message.to for message in mail.outbox] == [["ann@example.org"]]


def test_deactivating_logs_out_and_can_be_undone(admin_client, rater):
    client = Client()
    client.force_login(rater)
    act(admin_client, "deactivate", rater)
    assert client.get("/account/").status_code == 302
    act(admin_client, "reactivate", rater)
    assert client.login(username="rater", password="a long password")


def test_the_last_admin_stays(admin_client, admin_user):
    assert "only admin" in act(admin_client, "deactivate", admin_user).text
    assert "The last admin" in act(admin_client, "delete_selected", admin_user, post="yes").text
    for form in ({"role": "editor", "is_active": "on"}, {"role": "admin"}):
        assert (
            "only admin"
            in admin_client.post(f"{USERS}{admin_user.pk}/change/", {"username": "admin", **form}).text
        )
    assert roles.admins().get() == admin_user


def test_an_admin_who_cannot_log_in_is_no_replacement(admin_client, admin_user):
    heir, own = accounts.add_user("heir", admin=True), f"{USERS}{admin_user.pk}/"
    api, disable = (
        f"/api/v1/staff/users/{admin_user.pk}/",
        {"usable_password": "false", "unset-password": "1"},
    )
    for refusal in (
        admin_client.post(own + "password/", disable),
        admin_client.post(own + "change/", {"username": "admin", "role": "rater", "is_active": "on"}),
        admin_client.post(own + "delete/", {"post": "yes"}),
        act(admin_client, "deactivate", admin_user),
        admin_client.patch(api, {"role": "rater"}, "application/json"),
        admin_client.patch(api, {"active": False}, "application/json"),
        admin_client.delete(api),
        admin_client.post("/account/delete/", {"password": "password"}),
        admin_client.post("/api/v1/account/delete/", {"password": "password"}),
    ):
        assert "admin who can log in" in refusal.text
    assert roles.admins_with_a_password().get() == admin_user
    accounts.replace_password(heir, "a long password")
    admin_client.post(own + "password/", disable)
    assert roles.admins_with_a_password().get() == heir


def test_staff_change_their_own_password_in_account(admin_client):
    assert admin_client.get("/admin/password_change/").url == "/account/"


def test_an_imported_rater_gets_no_password(admin_client, example_user):
    form = dict.fromkeys(["password1", "password2"], "a long password")
    assert "cannot log in" in admin_client.post(f"{USERS}{example_user(1).pk}/password/", form).text
    assert not example_user(1).check_password("a long password")


def test_erase_says_what_goes_and_can_take_a_whole_filtered_list(admin_client, films, rater):
    saving.rate(rater, films[1], 4)
    for page in (act(admin_client, "delete_selected", rater), admin_client.get(f"{USERS}{rater.pk}/delete/")):
        assert "Erase 1 person?" in page.text and "removes 1 rating" in page.text
    assert (
        "Erased 1 person"
        in admin_client.post(f"{USERS}{rater.pk}/delete/", {"post": "yes"}, follow=True).text
    )
    everyone = {"action": "delete_selected", "_selected_action": rater.pk, "select_across": "1", "index": "0"}
    page = admin_client.post(USERS + "?is_staff__exact=0", everyone).text
    form = dict(re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', page.split("<main")[1]))
    assert "Erased 5 people" in admin_client.post(USERS + "?is_staff__exact=0", form, follow=True).text
    assert User.objects.get().username == "admin"


def test_the_result_names_the_lines_that_were_not_used(admin_client):
    people = "Film club;spring\na@example.org, b@example.org\nc@example.org, d@example.org"
    assert "Line 1: “Film club;spring”" in admin_client.post(INVITE, {"people": people}).text
    assert Invitation.objects.count() == 4


def test_a_role_is_one_choice(admin_client, rater):
    catalogue = {
        f"survey.{v}_{m}" for v in ("add", "change", "view", "delete") for m in ("item", "genre", "tag")
    }
    for role, allowed in (("editor", catalogue), ("rater", set())):
        admin_client.post(
            f"{USERS}{rater.pk}/change/", {"username": "rater", "is_active": "on", "role": role}
        )
        user = User.objects.get(pk=rater.pk)
        assert (roles.role_of(user), user.get_all_permissions()) == (role, allowed)


def test_an_editor_sees_nobody(editor, films):
    person, film = accounts.add_user("zebedee"), films[1]
    saving.rate(person, film, 4)
    own_tags.add(person, film, "quirky")
    LogEntry.objects.log_actions(person.pk, [film], CHANGE, "Changed it.")
    job, tag = jobs.start("import_ratings", person), Tag.objects.get(name="quirky")
    shown = f"item/ tag/ genre/ item/{film.pk}/change/ item/{film.pk}/history/ "
    shown += f"item/{film.pk}/delete/ tag/{tag.pk}/delete/"
    for path in ["/admin/", *(f"/admin/survey/{page}" for page in shown.split())]:
        page = editor.get(path)
        assert page.status_code == 200 and "zebedee" not in page.text and person.pseudonym not in page.text, (
            path
        )
    hidden = (
        f"user/ user/{person.pk}/history/ rating/ invitation/ invitation/add/ item/?ratings__user={person.pk}"
    )
    autocomplete = "/admin/autocomplete/?app_label=survey&model_name=rating&field_name=user"
    for path in [f"/jobs/{job.pk}/", autocomplete, *(f"/admin/survey/{page}" for page in hidden.split())]:
        assert editor.get(path).status_code in (400, 403, 404), path


def test_no_permission_lets_staff_raise_their_rights(editor, admin_user):
    user = User.objects.get(username="ed")
    user.user_permissions.set(Permission.objects.all())
    assert editor.get(f"{USERS}{user.pk}/change/").status_code == 200
    assert editor.post(f"{USERS}{user.pk}/change/", {"username": "ed", "role": "admin"}).status_code == 403
    assert editor.get(f"{USERS}{admin_user.pk}/password/").status_code == 403
    assert "/password/set/" not in act(editor, "password_links", admin_user).text
    assert editor.get("/admin/auth/group/").status_code == 404


def test_the_admins_login_shares_the_sites_limit(client, admin_user, monkeypatch):
    monkeypatch.setattr(throttle, "LOGIN", throttle.Limit("login", 1, 1))
    client.post("/login/", {"username": "admin", "password": "wrong"})
    assert (
        "Too many tries" in client.post("/admin/login/", {"username": "admin", "password": "password"}).text
    )
