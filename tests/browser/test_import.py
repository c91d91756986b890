import pytest
from django.core.files.base import ContentFile
from playwright.sync_api import expect

from survey.models import Item
from survey.services.operations import jobs
from survey.services.ratings import imports, saving
from tests.browser.conftest import expect_accessible

SHEET = b"Title,Year,Rating\nHeat,1995,4\nPsycho,,3\n<b>Dune</b>,2021,5\n"


@pytest.mark.parametrize("scripts", [True, False])
def test_upload_review_import_and_undo(open_site, rater, scripts):
    check = expect_accessible if scripts else lambda page: None
    saving.rate(rater, Item.objects.create(title="Heat", year=1995), 2)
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
    page.get_by_role("link", name="2 New").click()
    expect(page.locator(".import-rows")).to_contain_text("<b>Dune</b>")
    expect(page.locator(".import-changes")).to_contain_text("1 film will be added")
    page.get_by_role("button", name="Import 3 ratings").click()
    expect(page.locator("h1")).to_have_text("Your ratings are in")
    check(page)
    assert dict(rater.ratings.values_list("item__year", "stars")) == {1995: 4, 1998: 3, 2021: 5}
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("h1")).to_have_text("This import is undone")
    assert dict(rater.ratings.values_list("item__year", "stars")) == {1995: 2}


@pytest.mark.parametrize("scripts", [True, False])
def test_a_question_is_answered_and_choices_survive_leaving_the_page(open_site, rater, scripts):
    check = expect_accessible if scripts else lambda page: None
    titles = [Item.objects.create(title=f"Film {number}", year=2000).title for number in range(30)]
    saving.rate(rater, Item.objects.create(title="Heat", year=1995), 5)
    rows = "".join(f"{title},2003,3,8,\n" for title in titles) + "Heat,1995,1,2,2020-01-01\n"
    batch = imports.start(rater, ContentFile(f"Title,Year,Ann,Bob,Date\n{rows}".encode(), "a.csv"))
    jobs.run(batch.job_id)
    page = open_site(f"/import/{batch.pk}/", java_script_enabled=scripts)
    check(page)
    page.get_by_role("radio", name="Bob").check()
    page.get_by_label("The highest rating").fill("10")
    page.get_by_role("button", name="Show the preview").click()
    expect(page.locator("h1")).to_have_text("Reading your file")
    jobs.run(batch.job_id)
    page.goto(page.url)

    page.get_by_role("radio", name="Film 0 (2000)").check()
    page.get_by_role("button", name="Next").click()
    page.get_by_role("radio", name="Film 25 (2000)").check()
    page.get_by_role("button", name="1 Skipped").click()
    expect(page.locator(".import-rows")).to_contain_text("You have a newer rating of this film: 5")
    page.get_by_role("link", name="28 To review").click()
    expect(page.get_by_role("radio", name="Film 0 (2000)")).to_be_checked()
    check(page)
    page.get_by_role("button", name="Replace mine anyway").click()
    page.get_by_role("button", name="Import 31 ratings").click()
    expect(page.locator("h1")).to_have_text("Your ratings are in")
    known = rater.ratings.filter(item__awaits_review=False)
    assert dict(known.values_list("item__title", "stars")) == {"Film 0": 4, "Film 25": 4, "Heat": 1}
