import re

import pytest
from django.test import Client

from survey.models import User
from survey.services.people import accounts, invitations, privacy
from survey.services.people.contacts import Contact

pytestmark = pytest.mark.django_db
PASSWORD, TICKED = "a long password", {"shares_ratings": "on"}
JOINING = {"username": "ann"} | dict.fromkeys(["password", "new_password1", "new_password2"], PASSWORD)


def shares(name="rater"):
    return User.objects.get(username=name).shares_ratings


@pytest.mark.parametrize("tick", [{}, TICKED])
@pytest.mark.parametrize("way", ["sign-up", "invitation", "add_user"])
def test_every_way_of_joining_offers_it_unticked(client, settings, way, tick):
    settings.OPEN_SIGNUP, path = True, "/signup/"
    if way == "invitation":
        path = invitations.invite([Contact("Ann")], None)[0].link
    elif way == "add_user":
        path = client.get(accounts.set_password_link(accounts.add_user("ann"))).url
    page = client.get(path).text
    assert "Share my ratings" in page and "at least five members" in page
    assert "checked" not in re.search(r'<input[^>]*"shares_ratings"[^>]*>', page)[0]
    assert client.post(path, JOINING | tick).status_code == 302
    assert shares("ann") == bool(tick)


@pytest.mark.parametrize("before", [False, True])
def test_a_later_reset_leaves_it_alone(visitor, rater, before):
    privacy.set_sharing(rater, before)
    client = Client()
    path = client.get(accounts.set_password_link(User.objects.get())).url
    assert client.post(path, JOINING | ({} if before else TICKED)).status_code == 302
    assert shares() == before


def test_nothing_stale_turns_it_back_on(visitor, rater):
    visitor.post("/account/", {"form": "sharing", "initial-shares_ratings": "False"} | TICKED)
    stale_user, stale_tab = User.objects.get(), visitor.get("/account/").text
    assert stale_user.shares_ratings
    visitor.post("/account/", {"form": "sharing", "initial-shares_ratings": "True"})
    shown = dict(re.findall(r'name="(initial-\w+)" value="(\w+)"', stale_tab))
    page = visitor.post("/account/", {"form": "sharing"} | shown | TICKED, follow=True)
    visitor.post("/account/", {"form": "name", "public_name": "Ann"} | TICKED)
    stale_user.save()
    assert not shares() and "You do not share" in page.text


def test_an_admin_cannot_turn_it_on(admin_client, rater):
    form = {"username": "rater", "role": "rater", "is_active": "on"} | TICKED
    assert admin_client.post(f"/admin/survey/user/{rater.pk}/change/", form).status_code == 302
    admin_client.patch(f"/api/v1/staff/users/{rater.pk}/", {"shares_ratings": True}, "application/json")
    assert not shares()


@pytest.mark.parametrize("kind", ["json", "multipart"])
def test_a_put_changes_only_what_it_gives(api, kind):
    def put(**given):
        status, now = api.put("/api/v1/account/", given, kind).status_code, api.get("/api/v1/account/").json()
        return status, now["public_name"], now["shares_ratings"]

    assert put() == (400, "", False)
    assert put(shares_ratings=True) == (200, "", True)
    assert put(public_name="Ann") == (200, "Ann", True)
    assert put(shares_ratings=False) == (200, "Ann", False)
    assert put(shares_ratings=True, public_name="A\x07") == (400, "Ann", False)
    assert put(shares_ratings="perhaps", public_name="Bob") == (400, "Ann", False)
    assert put(shares_ratings=True, public_name="") == (200, "", True)
