import pytest
from playwright.sync_api import expect

from survey.services.ratings import saving, watchlist
from tests.browser.conftest import expect_saved, star

pytestmark = pytest.mark.usefixtures("films")


def button(card):
    return card.get_by_role("button", name="Seen it")


def expect_seen(card, pressed):
    expect(button(card)).to_have_attribute("aria-pressed", str(pressed).lower())
    expect_saved(card, "")


def test_a_mark_is_made_taken_back_and_hidden_by_a_rating(films, rater, open_site):
    watchlist.add(rater, films[1])
    card = open_site("/watchlist/").locator(".film-card")
    button(card).dblclick()
    expect_seen(card, True)
    expect(card.get_by_role("button", name="Watchlist", pressed=False)).to_be_visible()
    star(card, 1).press("s")
    expect_seen(card, False)
    expect(card.get_by_role("button", name="Watchlist", pressed=True)).to_be_visible()
    star(card, 4).click()
    expect_saved(card, 4)
    expect(button(card)).to_be_hidden()
    card.get_by_role("button", name="Clear").dblclick()
    expect_seen(card, False)
    assert not rater.seen.exists()


def test_a_failed_mark_says_so_and_is_sent_again(rater, open_site, expected_errors):
    expected_errors.append("503")
    page = open_site()
    card = page.locator(".film-card").first
    page.route("**/api/v1/seen/**", lambda route: route.fulfill(status=503))
    button(card).press("Enter")
    expect(card.get_by_text("Not saved")).to_be_visible()
    expect(card.locator(":focus")).to_have_count(1)
    with page.expect_response("**/api/v1/seen/**"):
        page.reload()
    expect(card.get_by_text("Not saved")).to_be_visible()
    page.unroute("**/api/v1/seen/**")
    card.get_by_role("button", name="Retry").click()
    expect_seen(card, True)
    assert rater.seen.count() == 1


def test_a_marked_pick_keeps_its_row_until_the_page_is_left(films, rater, open_site):
    saving.rate(rater, films[1], 5)
    page = open_site("/recommendations/")
    row = page.locator(f"#{page.locator('.pick').first.get_attribute('id')}")
    button(row).click()
    expect(page.locator("#picks-status")).to_have_text("The list is up to date.")
    expect(row.locator(".rank")).to_have_text("✓")
    page.reload()
    expect(row).to_have_count(0)
    page.goto("/compare/")
    button(page).first.click()
    expect_seen(page.locator(".versus li").first, True)
    assert rater.seen.count() == 2


def test_quick_rate_has_a_key_and_undoes_it(rater, open_site):
    page = open_site("/start/")
    first = page.locator("#question h2").inner_text()
    with page.expect_response("**/api/v1/seen/*/"):
        page.keyboard.press("s")
    expect(page.locator(".last-answer")).to_contain_text(f"Seen: {first}")
    expect(page.locator(".goal")).to_contain_text("0 of")
    assert rater.seen.get().item.title == first
    with page.expect_response("**/api/v1/unseen/*/"):
        for key in "un":
            page.keyboard.press(key)
    assert (rater.seen.count(), rater.unseen.get().item.title) == (0, first)
