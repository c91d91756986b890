from playwright.sync_api import expect

from survey.services.ratings import own_tags, saving, steering
from tests.browser.conftest import expect_accessible


def test_read_the_chart_steer_from_it_and_visit_each_tab(films, rater, open_site):
    page = open_site("/model/")
    expect(page.get_by_role("link", name="Rate some films")).to_be_visible()
    for number, stars in {1: 5, 2: 4.5, 3: 1, 4: 2}.items():
        saving.rate(rater, films[number], stars)
    own_tags.add(rater, films[1], "cosy")
    page.reload()

    row = page.locator(".lean-chart li").first
    tag = row.locator("bdi").inner_text()
    expect(page.locator(".verdict")).to_contain_text("So far you lean towards space.")
    row.locator("summary").click()
    more = row.get_by_role("button", name=f"More of {tag}")
    for pressed, steered in (("true", [(tag, "more")]), ("false", [])):
        more.click()
        expect(more).to_have_attribute("aria-pressed", pressed)
        assert list(steering.steered_tags(rater).values_list("tag", "lean")) == steered
    expect(more).to_be_focused()
    expect(row.locator(".example").first).to_be_visible()
    expect_accessible(page)

    for tab in ("Patterns", "Similar raters", "Enriched patterns", "Your tags", "Weights"):
        link = page.get_by_role("link", name=tab, exact=True)
        link.click()
        expect(link).to_have_attribute("aria-current", "page")
        expect_accessible(page)

    page.get_by_role("searchbox", name="Find a tag").fill("rob")
    page.keyboard.press("Enter")
    expect(page.locator("#means tbody tr")).to_have_count(1)
    page.locator("#means tbody a").click()
    expect(page.locator("#films h3")).to_have_text("Your films tagged “robot”")
