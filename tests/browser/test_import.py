import pytest
from playwright.sync_api import expect

from survey.models import Item
from survey.services import jobs, ratings
from tests.browser.conftest import expect_accessible

SHEET = b"Title,Year,Rating\nHeat,1995,4\nPsycho,,3\n<b>Dune</b>,2021,5\n"


@pytest.mark.parametrize("scripts", [True, False])
def test_upload_review_import_and_undo(open_site, rater, scripts):
    check = expect_accessible if scripts else lambda page: None
    ratings.rate(rater, Item.objects.create(title="Heat", year=1995), 2)
    for year in (1960, 1998):
        Item.objects.create(title="Psycho", year=year)
    page = open_site("/import/", java_script_enabled=scripts)
    check(page)
    page.get_by_label("Your exported file").set_input_files(
        {"name": "a.csv", "mimeType": "text/csv", "buffer": SHEET}
    )
    page.get_by_role("button", name="Upload and preview").click()
    expect(page.locator(".job-warning")).to_contain_text("No worker is running")
    check(page)
    jobs.run(rater.jobs.get().pk)
    if not scripts:
        page.get_by_role("link", name="Check again").click()
    page.get_by_role("radio", name="Psycho (1998)").check()
    check(page)
    page.get_by_role("button", name="Save choices").click()
    expect(page.locator(".import-stars")).to_contain_text("2 →becomes 4")
    page.get_by_role("link", name="1 Skipped").click()
    expect(page.locator(".import-rows")).to_contain_text("<b>Dune</b>")
    page.get_by_role("button", name="Import 2 ratings").click()
    expect(page.locator("h1")).to_have_text("Your ratings are in")
    check(page)
    assert dict(rater.ratings.values_list("item__year", "stars")) == {1995: 4, 1998: 3}
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("h1")).to_have_text("This import is undone")
    assert dict(rater.ratings.values_list("item__year", "stars")) == {1995: 2}
