import logging

import pytest
from django.test import Client, RequestFactory
from django.utils import timezone

from recommender.errors import InputError
from survey.models import Invitation, Job, Study, User
from survey.services.people import invitations, throttle
from survey.services.people.contacts import Contact
from survey.services.studies import design
from survey.views.people.signup import SignUpForm
from tagrec_site.logs import WithoutSecrets

pytestmark = pytest.mark.django_db
ACCOUNT = {"username": "ann", "password": "a long password"}
PEOPLE = [Contact(name, f"{name}@example.org") for name in ("ann", "bob", "cy")]


def test_a_link_survives_looks_works_once_and_leads_on(client):
    (made,) = invitations.invite([Contact("Ann")], None, next_url="/films/")
    assert [Client().get(made.link).status_code for _ in range(2)] == [200, 200]
    assert client.post(made.link, ACCOUNT).url == "/films/"
    assert client.get("/account/").status_code == 200
    assert Client().post(made.link, ACCOUNT | {"username": "bob"}).status_code == 404
    assert User.objects.get().check_password(ACCOUNT["password"])


def test_the_slower_of_two_tabs_gets_no_account(client):
    (made,) = invitations.invite([Contact("Ann")], None)
    slower = SignUpForm(RequestFactory().post("/"), ACCOUNT | {"username": "bob"}, made)
    assert slower.is_valid()
    client.post(made.link, ACCOUNT)
    assert slower.join() is None
    assert User.objects.get().username == "ann"


def test_a_member_accepts_with_their_own_account(client, rater):
    (made,) = invitations.invite([Contact("Ann")], None, next_url="/films/")
    client.force_login(rater)
    assert client.post(made.link).url == "/films/"
    assert Invitation.objects.get().user == rater


def test_expired_revoked_and_replaced_links_stop(client, rater):
    made = invitations.invite(PEOPLE, None)
    rows = [Invitation.objects.filter(pk=invitation.pk) for invitation in made]
    rows[0].update(expires=timezone.now())
    invitations.revoke(rows[1])
    (new,) = invitations.reissue(rows[2], rater)
    assert [client.get(row.link).status_code for row in (*made, new)] == [404, 404, 404, 200]


def test_tokens_are_in_no_table_or_log(settings):
    settings.EMAIL_HOST = "localhost"
    (made,) = invitations.invite(PEOPLE[:1], None)
    token = made.link.split("/")[-2]
    assert token not in str([*Invitation.objects.values(), *Job.objects.values()])
    line = f"Error: /invitation/{token}/ /login/?next=%2Finvitation%2F{token}%2F"
    assert token not in WithoutSecrets().format(logging.makeLogRecord({"msg": line}))


def test_an_open_invitation_is_not_made_twice():
    assert [len(invitations.invite(PEOPLE, None)) for _ in range(2)] == [3, 0]


def test_an_invitation_waits_unused_until_its_study_opens(client):
    study = Study.objects.create(name="Spring", consent="Yes?", algorithms=["popular"])
    (made,) = invitations.invite([Contact("Ann")], None, next_url=design.join_path(study))
    for page in (client.get(made.link), client.post(made.link, ACCOUNT)):
        assert "not open" in page.text
    assert not User.objects.exists()
    Study.objects.update(is_open=True)
    design.renew_link(study)
    assert "Will you take part?" in client.post(made.link, ACCOUNT, follow=True).text
    assert client.get(made.link).url == design.join_path(study)  # it still leads its owner there
    with pytest.raises(InputError):
        invitations.invite([Contact("Bob")], None, next_url=made.next_url)


def test_sign_up_is_closed_until_opened_and_then_throttled(client, settings, monkeypatch):
    assert client.post("/signup/", ACCOUNT).status_code == 404
    settings.OPEN_SIGNUP = True
    monkeypatch.setattr(throttle, "SIGNUP", throttle.Limit("signup", 2, 2))
    assert "/signup/" in client.get("/login/").text
    assert client.post("/signup/", ACCOUNT | {"next": "//example.org"}).url == "/"
    assert "already an account" in Client().post("/signup/", ACCOUNT | {"username": "ANN"}).text
    assert Client().post("/signup/", ACCOUNT | {"username": "bob"}).status_code == 429
