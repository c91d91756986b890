import pytest
from playwright.sync_api import expect

from survey.models import Item
from survey.services.catalogue import browse
from survey.services.ratings import saving
from tests.browser.conftest import expect_saved, star


def test_log_in_rate_see_patterns_and_a_changed_list(starter, open_site):
    page = open_site()
    for genre, stars in (("Western", 5), ("Horror", 1)):
        page.get_by_role("link", name=genre, exact=True).click()
        page.wait_for_url(f"**genre={genre.lower()}")
        for card in page.locator(".film-card").all()[:4]:
            star(card, stars).click()
            expect_saved(card, stars)

    page.get_by_role("link", name="My model").click()
    page.get_by_role("link", name="Patterns", exact=True).click()
    expect(page.locator("#positive_patterns")).to_contain_text("western")
    expect(page.locator("#negative_patterns")).to_contain_text("horror")

    page.get_by_role("link", name="For you").click()
    page.wait_for_url("**/recommendations/")
    before = page.locator(".pick h2").all_inner_texts()
    row = page.locator("#" + page.locator(".pick").nth(6).get_attribute("id"))
    row.scroll_into_view_if_needed()
    place = row.bounding_box()["y"]
    star(row, 1).click()
    expect(page.locator("#picks-status")).to_contain_text("up to date")
    others = page.locator(".pick:not(.rated) h2").all_inner_texts()
    assert others[:19] != before[:6] + before[7:]
    assert row.bounding_box()["y"] == pytest.approx(place, abs=1)
    expect(star(row, 1)).to_be_focused()

    star(row, 2).click()
    expect_saved(row, 2)
    row.get_by_role("button", name="Clear").click()
    expect(page.locator(".pick h2")).to_have_text(before)
    expect(row.locator(".rank")).to_have_text("7")


def test_no_page_is_wider_than_a_phone(films, rater, open_site):
    Item.objects.update(title="Unbroken" * 30)
    for film in browse.films()[:4]:
        saving.rate(rater, film, 1 + film.pk % 5)
    page = open_site(viewport={"width": 360, "height": 740})
    for path in ("/films/", f"/films/{films[1].pk}/", "/model/", "/recommendations/", "/login/"):
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path


def test_a_broken_image_gives_way_to_the_card(films, open_site, live_server, expected_errors):
    expected_errors.append("404")
    Item.objects.filter(pk=browse.films()[0].pk).update(upload_digest="missing")
    poster = open_site().locator(".poster").first
    expect(poster.locator("img")).to_have_count(0)
    expect(poster.locator("svg")).to_be_visible()
