"""Who can claim a new site, and the steps that follow."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from django.db import connection

from recommender.errors import InputError
from survey.models import Invitation, Item, Job, Rating, User
from survey.services.catalogue.lookups import switch
from survey.services.operations import backup, jobs
from survey.services.people import accounts, first_run
from tests.site.processes import spare_port
from tests.survey.forms import browser, form_at

OWNER = {"username": "olive", "password": "a long password"}
MOVIELENS = {"films": "movielens", "agree": "on"}


@pytest.fixture
def link(db, settings, tmp_path):
    settings.DATA_DIR = tmp_path
    return first_run.new_link()


@pytest.fixture
def opened(link):
    """A browser that has opened the link, and the form that it was shown."""
    client = browser()
    client.get(link)
    return client, form_at(client, "/setup/", "username")


@pytest.fixture
def owner(admin_client, settings, write_data_set):
    settings.STARTER_CATALOGUE = Path(write_data_set(movies="movieId,title,genres\n1,Heat (1995),Crime\n"))
    settings.GROUPLENS_URL = f"http://127.0.0.1:{spare_port()}"
    return admin_client


def run_jobs():
    for job_id in jobs.unattended():
        jobs.run(job_id)


def test_the_link_makes_an_admin_who_is_logged_in_and_then_never_works_again(link, opened):
    client, form = opened
    assert "too short" in form.send(client, **OWNER | {"password": "x"}).text
    assert form.send(client, **OWNER, shares_ratings="on").url == "/setup/films/"
    made = User.objects.get()
    assert made.is_superuser and made.is_staff and made.shares_ratings
    assert made.check_password(OWNER["password"]) and client.get("/admin/").status_code == 200
    assert client.get(link).url == client.get("/setup/").url == "/setup/films/"
    assert "Set-up is closed" in browser().get(link).text
    User.objects.all().delete()
    assert browser().get(link).status_code == 404


def test_the_secret_leaves_the_address_at_once_and_is_kept_nowhere(link, client, settings):
    secret = link.split("/")[-2]
    before = client.session.session_key
    page = client.get(link, follow=True)
    assert page.redirect_chain == [("/setup/", 302)] and "no-store" in page["Cache-Control"]
    assert client.session.session_key != before  # whoever planted that session gains nothing
    kept = page.text + str(dict(client.session)) + (settings.DATA_DIR / "setup-link").read_text()
    assert len(secret) == 32 and secret not in kept


def test_without_the_link_a_visitor_is_told_what_to_do_and_gets_no_account(link, client, settings):
    settings.OPEN_SIGNUP = True
    digest = (settings.DATA_DIR / "setup-link").read_text()
    for wrong in (link[:-2] + "/", f"/setup/claim/{digest}/"):
        assert "link does not work" in client.get(wrong).text
    for path in ("/", "/login/", "/signup/", "/setup/", "/setup/films/"):
        assert "not set up yet" in client.get(path, follow=True).text
        client.post(path, OWNER)
    assert not User.objects.exists()
    assert browser().get(link).url == "/setup/"


def test_sign_up_opens_once_the_site_is_claimed(opened, client, settings):
    settings.OPEN_SIGNUP = True
    opened[1].send(opened[0], **OWNER)
    client.post("/signup/", OWNER | {"username": "ann"})
    assert not User.objects.get(username="ann").is_staff


def test_a_restart_ends_the_link_also_for_a_page_that_is_open(link, opened):
    client, form = opened
    new = first_run.new_link()
    assert "link does not work" in form.send(client, **OWNER).text
    assert client.get(link).status_code == 404 and not User.objects.exists()
    client.get(new)
    assert form.send(client, **OWNER).url == "/setup/films/"


@pytest.mark.parametrize("admin", [True, False])
def test_an_account_made_meanwhile_ends_the_link(opened, admin):
    client, form = opened
    accounts.add_user("shell", admin=admin)
    assert "Set-up is closed" in form.send(client, **OWNER).text
    assert User.objects.count() == 1 and first_run.new_link() == ""
    assert ("password_link NAME" if admin else "add_user NAME --admin") in client.get("/login/").text


def test_imported_raters_are_nobodys_accounts(films, opened):
    assert Rating.objects.exists()
    assert opened[1].send(opened[0], **OWNER).url == "/setup/films/"


def test_the_link_does_not_open_restored_members_data(transactional_db, settings, tmp_path):
    settings.DATA_DIR = tmp_path
    accounts.add_user("member")
    backup.back_up(tmp_path / "site.backup")
    User.objects.all()._raw_delete("default")  # as on another machine, which recorded no erasure
    link = first_run.new_link()
    assert first_run.is_waiting()
    backup.restore(tmp_path / "site.backup")
    assert browser().get(link).status_code == 404


def test_of_two_browsers_that_claim_together_one_succeeds(transactional_db, link):
    digest, together = accounts.digest_of(link.split("/")[-2]), threading.Barrier(2)

    def claim(name):
        together.wait()
        with suppress(InputError):
            first_run.claim(digest, name, "hashed", "", False)
        connection.close()

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(claim, ["ann", "bob"]))
    assert User.objects.count() == 1


def test_a_double_click_makes_one_admin_and_logs_both_clicks_in(opened):
    client, form = opened
    for click in [browser(like=client), browser(like=client)]:
        assert form.send(click, **OWNER)["Location"] == "/setup/films/"
        assert click.get("/setup/films/").status_code == 200
    assert User.objects.count() == 1


def test_an_admin_with_no_films_is_led_to_them_and_sees_their_progress(owner):
    assert "/setup/films/" in owner.get("/", follow=True).text
    assert "needs films" in owner.get("/setup/ready/").text
    for _tab in range(2):
        assert owner.post("/setup/films/", {"films": "bundled", "agree": "on"}).url == "/setup/lookups/"
    assert f'data-job="/jobs/{Job.objects.get().pk}/"' in owner.get("/setup/ready/").text
    run_jobs()
    assert "1 film to rate" in owner.get("/setup/ready/").text


def test_movielens_needs_its_terms_accepted_and_is_downloaded_once(owner):
    assert "permission from GroupLens" in owner.get("/setup/films/").text
    assert "Tick this" in owner.post("/setup/films/", {"films": "movielens"}).text
    assert not Job.objects.exists()
    owner.post("/setup/films/", MOVIELENS)
    Job.objects.update(status="done", finished="2020-01-01T00:00Z")
    owner.post("/setup/films/", MOVIELENS)
    assert Job.objects.filter(arguments__download="ml-32m").count() == 1


def test_a_failed_download_leaves_the_bundled_films_and_ways_on(owner):
    owner.post("/setup/films/", MOVIELENS)
    run_jobs()
    page = owner.get("/setup/ready/").text
    assert all(words in page for words in ("Cannot download", "fetch the zip yourself", "Start rating"))
    form = form_at(owner, "/setup/ready/", "discard")
    form.send(owner)
    assert Job.objects.first().is_pending
    run_jobs()
    form.send(owner, discard="1")
    assert "MovieLens" not in owner.get("/setup/ready/").text and Item.objects.count() == 1


def test_lookups_stay_off_until_the_owner_says_yes_and_gives_a_contact(owner):
    assert "Choose yes or no" in form_at(owner, "/setup/lookups/", "contact").send(owner).text
    assert "Give an email" in owner.post("/setup/lookups/", {"lookups": "on", "contact": "olive"}).text
    assert not switch.is_on()
    owner.post("/setup/lookups/", {"lookups": "on", "contact": "olive@example.org"})
    form_at(owner, "/setup/lookups/", "contact").send(owner)  # coming back changes nothing
    assert switch.contact() == "olive@example.org"
    owner.post("/setup/lookups/", {"lookups": "off", "contact": "olive@example.org"})
    assert not switch.is_on()


def test_inviting_warns_while_the_links_would_open_on_this_machine_alone(owner, settings):
    assert "this machine alone" in owner.get("/setup/people/").text
    settings.SITE_URL = "https://films.example.org"
    assert "this machine alone" not in owner.get("/setup/people/").text
    links = owner.post("/setup/people/", {"people": "Ann Lee\nBob Roy"}).text
    assert links.count("https://films.example.org/invitation/") == Invitation.objects.count() == 2
    assert "2 invitations are open" in owner.get("/setup/ready/").text
