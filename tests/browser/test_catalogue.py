from playwright.sync_api import expect

from survey.models import Item, Job, Tag, User
from survey.services import jobs
from tests.browser.conftest import expect_accessible


def test_editor_uploads_tags_and_merges(open_site, tmp_path):
    User.objects.update(is_staff=True, is_superuser=True)
    Tag.objects.create(name="heists")
    (tmp_path / "movies.csv").write_text("movieId,title,genres\n1,Heat (1995),Crime\n2,Heat (1996),Drama\n")
    page = open_site()
    page.goto("/admin/survey/item/upload/")
    expect_accessible(page)
    page.get_by_label("A zip").set_input_files(tmp_path / "movies.csv")
    for button, heading in (("Upload and preview", "Ready to import"), ("Import", "Imported")):
        page.get_by_role("button", name=button, exact=True).click()
        expect(page.get_by_role("progressbar")).to_be_visible()
        jobs.run(Job.objects.get().pk)
        expect(page.get_by_role("heading", name=heading)).to_be_visible()
    expect_accessible(page)

    page.goto(f"/admin/survey/item/{Item.objects.get(year=1996).pk}/change/")
    page.locator(".field-chosen_tags .select2-search__field").press_sequentially("heist")
    expect(page.get_by_role("option", name="heists")).to_be_visible()
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Save", exact=True).click()
    page.get_by_role("link", name="Find duplicates").click()
    expect_accessible(page)
    page.get_by_role("link", name="Merge…").click()
    expect_accessible(page)
    page.get_by_role("button", name="Merge").click()
    expect(page.get_by_text("No two films look like")).to_be_visible()
    assert Item.objects.get().tags.get().name == "heist"

    page.goto("/admin/survey/tag/synonyms/")
    expect_accessible(page)
    page.get_by_role("button", name="Keep “heists”").click()
    expect(page.get_by_text("No two tags look like")).to_be_visible()
