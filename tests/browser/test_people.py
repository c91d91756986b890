from pathlib import Path

from playwright.sync_api import expect

from survey.services import roles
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
    page.get_by_role("button", name="Create account").click()
    page.wait_for_url(lambda url: "/invitation/" not in url)
    page.goto("/account/")
    expect(page.get_by_label("Email address")).to_have_value("ann@example.org")
