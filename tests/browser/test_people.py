from pathlib import Path

from playwright.sync_api import expect

from survey.services.people import accounts, invitations, roles
from survey.services.people.contacts import Contact
from survey.services.ratings import saving
from tests.browser.conftest import expect_accessible


def test_an_invited_person_joins(open_site, rater):
    roles.set_role(rater, "admin")
    page = open_site("/account/")
    page.goto("/admin/survey/user/")
    page.get_by_role("link", name="Invite people").last.click()
    expect_accessible(page)
    page.get_by_label("Paste a list").fill("Ann Lee <ann@example.org>\nBob")
    page.get_by_role("button", name="Make links").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download as CSV").click()
    expect_accessible(page)
    link = page.locator("pre").first.inner_text()
    assert link in Path(download.value.path()).read_text()

    page.context.clear_cookies()
    page.goto(link[link.index("/invitation/") :])
    expect_accessible(page)
    page.get_by_label("Username").fill("ann")
    page.get_by_label("Password").fill("a long password")
    page.get_by_label("Share my ratings").check()
    page.get_by_role("button", name="Create account").click()
    page.wait_for_url(lambda url: "/invitation/" not in url)
    page.goto("/account/")
    expect(page.get_by_label("Email address")).to_have_value("ann@example.org")
    expect(page.get_by_text("Sharing is on")).to_be_visible()
    page.get_by_label("Share my ratings").uncheck()
    page.get_by_role("button", name="Save sharing").click()
    expect(page.get_by_text("Sharing is off")).to_be_visible()


def test_the_lists_of_people_show_every_column_on_a_laptop(open_site, rater, films):
    roles.set_role(rater, "admin")
    person = Contact("Alexandra Richardson", "alexandra.richardson@students.university.example.org")
    (invitation,) = invitations.invite([person], None, next_url="/recommendations/?algorithm=enriched")
    member = accounts.add_user("alexandra.richardson", email=person.email)
    invitations.accept(invitation, member)
    saving.rate(member, films[1], 4)
    page = open_site("/account/", viewport={"width": 1280, "height": 800})
    for name in ("user", "invitation"):
        page.goto(f"/admin/survey/{name}/")
        assert page.locator(".results").evaluate("list => list.scrollWidth - list.clientWidth") == 0, name
