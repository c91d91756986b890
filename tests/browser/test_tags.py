from playwright.sync_api import expect


def test_tag_a_film_by_keyboard_and_see_what_it_means(films, open_site):
    page = open_site()
    page.locator(f"#film-{films[1].pk} h2 a").click()
    entry = page.get_by_role("combobox", name="Add a tag")
    entry.fill("gho")
    expect(page.get_by_role("option")).to_have_text(["ghost"])
    entry.press("ArrowDown")
    expect(entry).to_have_attribute("aria-activedescendant", "tag-option-0")
    entry.press("Enter")
    for text in ("<b>Cosy</b>", "x" * 51):
        entry.fill(text)
        entry.press("Enter")
    expect(page.locator("#tag-error")).to_contain_text("50 characters")
    expect(page.locator("#own-tags bdi")).to_have_text(["ghost", "<b>cosy</b>"])
    expect(entry).to_be_focused()
    page.get_by_role("button", name="Remove ghost").click()
    expect(page.locator("#own-tags bdi")).to_have_text(["<b>cosy</b>"])
    page.get_by_role("link", name="My model").click()
    page.get_by_role("link", name="Your tags", exact=True).click()
    expect(page.locator("#meanings")).to_contain_text("<b>cosy</b>")


def test_tagging_works_without_javascript(films, open_site):
    page = open_site(f"/films/{films[1].pk}/", java_script_enabled=False)
    page.get_by_label("Add a tag").fill("Cosy")
    page.get_by_role("button", name="Add", exact=True).click()
    page.get_by_role("button", name="Remove cosy").click()
    expect(page.locator(".notice")).to_have_text("You removed “cosy”.")
    expect(page.locator("#own-tags li")).to_have_count(0)
