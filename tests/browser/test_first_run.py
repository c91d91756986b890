"""From an empty data directory to a member's first list, on a real `serve`, with no other command."""

import csv
import io
import re
import zipfile

import pytest
from playwright.sync_api import expect

from tests import wikimedia as stand_in
from tests.browser.conftest import expect_accessible, star
from tests.site.installation import Site
from tests.site.processes import PATIENCE_SECONDS, spare_port

WORKER = {"timeout": PATIENCE_SECONDS * 1000}
LOVED = [("Alien", 1979), ("Blade Runner", 1982), ("The Matrix", 1999), ("Inception", 2010), ("Heat", 1995)]
OBSCURE = [
    (f"{word} of {place}", 1960 + len(word + place))
    for word in ("Ballad", "Winter", "Echoes", "Orchards")
    for place in ("Varn", "Kestrel Point", "Old Tamsk", "Lirio", "Dunmarrow")
]


@pytest.fixture
def server(tmp_path):
    site = Site(tmp_path)
    with stand_in.running() as wikimedia:
        wikimedia.add_film("Low Tide at Skerry", 2026, directors=["Bo Reed"], synopsis="A diver returns.")
        site.env |= wikimedia.environment | {"TAGREC_GROUPLENS_URL": f"http://127.0.0.1:{spare_port()}"}
        try:
            yield site.serve()
        finally:
            site.stop()


@pytest.fixture
def new_page(browser, server):
    contexts, errors = [], []

    def new_page():
        contexts.append(browser.new_context(base_url=server.address))
        page = contexts[-1].new_page()
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
        return page

    yield new_page
    for context in contexts:
        context.close()
    assert errors == []


def press(page, name):
    page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).click()


def expect_page(page, heading, **options):
    expect(page.locator("h1")).to_have_text(heading, **options)
    page.wait_for_load_state()
    expect_accessible(page)


def create_account(page, name):
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill("a long password")
    press(page, "Create account")


def set_up(page, link):
    """Gives an invitation's link."""
    page.goto(link)
    expect_page(page, "Welcome to your site")
    create_account(page, "olive")

    page.get_by_role("radio", name="and MovieLens").check()
    expect(page.get_by_text("needs permission from GroupLens")).to_be_visible()
    page.get_by_label("keep to these terms").check()
    expect_page(page, "Choose the films")
    press(page, "Import and continue")

    page.get_by_role("radio", name="Yes, look films up").check()
    page.get_by_label("Your email or web address").fill("olive@example.org")
    expect_page(page, "Look films up?")
    press(page, "Continue")

    expect_page(page, "Invite people")
    page.get_by_label("Paste a list").fill("Ann Lee\nBob Roy")
    press(page, "Make links")
    expect_page(page, "Your invitations")
    invitation = page.locator(".to-copy pre").first.inner_text()
    press(page, "Continue")

    expect(page.get_by_text("It could not be brought in")).to_be_visible(**WORKER)
    expect_page(page, "Your site is ready", **WORKER)
    press(page, "Do without it")
    press(page, "Start rating")
    page.wait_for_url("**/start/")
    return invitation


def import_letterboxd(page, rated, watched):
    columns, export = ["Date", "Name", "Year", "Letterboxd URI"], io.BytesIO()
    tables = {
        "ratings.csv": [[*columns, "Rating"], *(["2024-05-01", *film, "", 5] for film in rated)],
        "watched.csv": [columns, *(["2024-05-01", *film, ""] for film in rated + watched)],
    }
    with zipfile.ZipFile(export, "w") as archive:
        for name, rows in tables.items():
            csv.writer(text := io.StringIO()).writerows(rows)
            archive.writestr(name, text.getvalue())
    page.goto("/import/")
    file = {"name": "letterboxd.zip", "mimeType": "application/zip", "buffer": export.getvalue()}
    page.get_by_label("Your exported file").set_input_files(file)
    press(page, "Upload and preview")
    page.get_by_role("button", name=re.compile("^Import")).click(**WORKER)
    page.get_by_role("link", name="See your recommendations").click(**WORKER)
    page.wait_for_url("**/recommendations/")


def titled(page, ids):
    films = (page.request.get(f"/api/v1/items/{film}/").json() for film in ids)
    return [(film["title"], film["year"]) for film in films]


def results(page, endpoint):
    return page.request.get(f"/api/v1/{endpoint}/?page_size=100").json()["results"]


def listed(page):
    return titled(
        page, [pick.get_attribute("id").removeprefix("film-") for pick in page.locator(".pick").all()]
    )


def test_an_owner_sets_up_and_a_member_gets_a_list_of_films_that_they_have_not_seen(server, new_page):
    member = new_page()
    member.goto("/")
    expect_page(member, "This site is not set up yet")
    member.goto(set_up(new_page(), re.search(r"http\S+/setup/\S+", server.output)[0]))
    create_account(member, "ann")
    member.wait_for_url("**/start/")

    # The ratings alone come first, so that the watched films can be the very ones that would be recommended.
    rated = LOVED + OBSCURE[:12]
    import_letterboxd(member, rated, [])
    watched = listed(member)[:10] + OBSCURE[12:]
    import_letterboxd(member, rated, watched)
    seen = titled(member, [entry["item"]["id"] for entry in results(member, "seen")])
    assert sorted(seen) == sorted(watched) and len(watched) == 18

    member.get_by_role("searchbox", name="Find a film").fill("low tide at skerry")
    member.keyboard.press("Enter")
    star(member.locator(".offer", has_text="2026 · Bo Reed"), 4).click()
    expect(member.get_by_text("You added Low Tide at Skerry (2026). You gave it 4★.")).to_be_visible()
    rated.append(("Low Tide at Skerry", 2026))
    assert sorted(titled(member, [rating["item"] for rating in results(member, "ratings")])) == sorted(rated)

    member.get_by_role("link", name="For you").click()
    member.wait_for_url("**/recommendations/")
    picks = listed(member)
    assert len(picks) == 20 and not set(picks) & set(rated + watched)
    assert not re.search("WARNING|ERROR", server.output)
