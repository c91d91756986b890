from zipfile import ZipFile

from playwright.sync_api import expect

from survey.models import User
from survey.services.people import accounts
from tests.browser.conftest import expect_accessible


def test_someone_makes_a_token_takes_their_data_and_leaves(open_site, rater, settings):
    page = open_site("/account/")
    page.get_by_label("What is it for?").fill("My script")
    page.get_by_role("button", name="Create token").click()
    secret = page.locator(".command").inner_text()
    expect(page.locator(".command")).to_be_in_viewport()
    assert accounts.token_owner(secret) == rater
    expect_accessible(page)
    page.get_by_role("button", name="Revoke My script").click()
    expect(page.get_by_text("The token no longer works.")).to_be_visible()
    assert secret not in page.content() and accounts.token_owner(secret) is None

    with page.expect_download() as download:
        page.get_by_role("link", name="Download zip").click()
    assert "ratings.csv" in ZipFile(download.value.path()).namelist()

    page.get_by_role("link", name="Delete account").click()
    expect_accessible(page)
    page.get_by_label("Current password").fill("a long password")
    page.get_by_role("button", name="Delete my account").click()
    expect(page.get_by_text("Your account and its data are deleted.")).to_be_visible()
    assert not User.objects.exists()

    settings.EMAIL_HOST = "localhost"
    page.get_by_role("link", name="Forgot your password?").click()
    expect(page.get_by_label("Email address")).to_be_visible()
    expect_accessible(page)
