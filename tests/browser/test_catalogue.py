from PIL import Image
from playwright.sync_api import expect

from survey.models import Item, Job, Tag, User
from survey.services.operations import jobs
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


def test_the_film_form_loses_nothing_that_was_typed_or_chosen(open_site, tmp_path):
    User.objects.update(is_staff=True, is_superuser=True)
    Tag.objects.create(name="heists")
    Image.new("RGB", (20, 30)).save(tmp_path / "poster.png")
    page = open_site()
    page.goto("/admin/survey/item/add/")
    genre, tag = (page.locator(f".field-chosen_{kind} .select2-search__field") for kind in ("genres", "tags"))
    save = page.get_by_role("button", name="Save", exact=True)
    page.get_by_label("Upload:", exact=True).set_input_files(tmp_path / "poster.png")
    for text, key in (("tabbed", "Tab"), ("escaped", "Escape"), ("hasty", "Enter")):
        tag.press_sequentially(text)
        page.keyboard.press(key)
    tag.press_sequentially("hei")
    expect(page.get_by_role("option", name="hei", exact=True)).to_be_visible()
    page.get_by_role("option", name="heists").click()
    genre.press_sequentially("Crime")
    save.click()

    expect(page.get_by_alt_text("The poster that you chose")).to_be_visible()
    expect_accessible(page)
    page.get_by_label("Title:", exact=True).fill("Heat")
    tag.press_sequentially("los angeles")
    expect(page.get_by_role("option", name="los angeles")).to_be_visible()
    save.click()
    expect(page.get_by_text("was added successfully")).to_be_visible()
    film = Item.objects.get()
    assert {tag.name for tag in film.tags.all()} == {"tabbed", "hasty", "heists", "los angeles"}
    assert film.genres.get().name == "Crime" and film.upload_digest

    page.goto("/admin/survey/tag/")
    page.get_by_label("Select all objects").check()
    page.get_by_label("Action:").select_option("delete_selected")
    page.get_by_role("button", name="Go").click()
    expect(page.get_by_text("Films that lose a tag: 1")).to_be_visible()
    expect_accessible(page)
    page.get_by_role("button", name="Delete for good").click()
    expect(page.get_by_text("Successfully deleted 4 tags")).to_be_visible()
