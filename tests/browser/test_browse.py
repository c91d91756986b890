from datetime import UTC, datetime

from playwright.sync_api import expect

from survey.services.catalogue import browse
from survey.services.ratings import saving, watchlist
from tests.browser.conftest import expect_accessible, expect_saved, star


def test_search_as_you_type_filter_and_go_back(starter, open_site):
    page = open_site()
    box, first = page.get_by_role("searchbox"), page.locator(".film-card h2").first
    slow = []
    page.route("**/films/?q=alien", lambda route: slow.append(route))
    with page.expect_request("**/films/?q=alien"):
        box.fill("alien")
    with page.expect_event("requestfailed"):  # the slow answer is abandoned
        box.fill("the matirx")
    expect(first).to_have_text("The Matrix")
    page.wait_for_url("**/films/?q=the+matirx")
    expect(box).to_be_focused()
    expect(page.locator("#search-status")).to_have_text(page.locator("#count").inner_text())

    page.get_by_label("Decade").select_option("1950")
    expect(page.locator("#results")).to_contain_text("No film matches")
    page.go_back()
    expect(first).to_have_text("The Matrix")
    expect(page.get_by_label("Decade")).to_have_value("")
    page.go_back()
    expect(box).to_have_value("")

    page.get_by_label("Filter by tag").press_sequentially("western")
    page.keyboard.press("Enter")
    page.wait_for_url("**/films/?tag=western")
    expect_accessible(page)
    page.get_by_role("link", name="Remove the filter western").click()
    page.wait_for_url(lambda url: "tag=" not in url)


def test_from_a_film_to_the_watchlist_a_rating_and_a_tag(films, rater, open_site):
    saving.rate(rater, films[1], 5)
    saving.rate(rater, films[3], 1)
    page = open_site(f"/films/{films[5].pk}/")
    with page.expect_response("**/api/v1/watchlist/*/"):
        page.get_by_role("button", name="Watchlist: 5", pressed=False).click()
    expect_accessible(page)
    page.locator("#film-tags a").first.click()
    page.get_by_role("button", name="More", exact=True).click()
    expect(page.get_by_role("button", name="More", exact=True, pressed=True)).to_be_visible()
    expect_accessible(page)

    page.goto("/watchlist/")
    card = page.locator(".film-card")
    star(card, 4).click()
    expect(card.get_by_role("button", name="Watchlist", pressed=False)).to_be_visible()
    expect_accessible(page)
    assert not watchlist.entries(rater).exists()


def test_half_stars_by_thumb_and_keyboard(films, rater, open_site):
    saving.rate(rater, films[1], 4)
    page = open_site("/ratings/", viewport={"width": 360, "height": 740}, has_touch=True, is_mobile=True)
    row = page.locator(".rated-films > li")
    more = row.get_by_role("button", name="Half a star more")
    for target in (star(row, 2).bounding_box(), more.bounding_box()):
        assert min(target["width"], target["height"]) >= 44
    more.tap()
    expect_saved(row, 4.5)
    star(row, 1).press("2")
    page.keyboard.press("-")
    expect_saved(row, 1.5)
    assert rater.ratings.get().stars == 1.5
    expect_accessible(page)


def test_halves_bookmarks_and_search_without_javascript(films, rater, open_site):
    film = browse.films()[0]
    page = open_site(f"/films/{film.pk}/", java_script_enabled=False)
    star(page, 4).click()
    page.get_by_role("button", name="Half a star less").click()
    expect(page.locator(".star-caption")).to_have_text("3.5 stars")
    page.get_by_role("button", name="Watchlist:").click()
    expect(page.get_by_role("button", name="Watchlist:", pressed=True)).to_be_visible()
    page.goto("/films/")
    page.get_by_role("searchbox").fill("12")
    page.keyboard.press("Enter")
    expect(page.locator(".film-card h2")).to_have_text(["12"])


def test_next_skips_no_film_after_ratings(starter, rater, open_site):
    page = open_site("/films/?unrated=1")
    following = [film.title for film in browse.films()[20:40]]
    for card in page.locator(".film-card").all()[:3]:
        star(card, 4).click()
        expect_saved(card, 4)
    page.get_by_role("link", name="Next", exact=True).click()
    expect(page.locator(".film-card h2")).to_have_text(following)

    page.goto("/recommendations/")
    with page.expect_response("**/recommendations/"):
        star(page.locator(".pick").first, 5).click()
    expect(page.locator(".pick")).to_have_count(21)
    seen = page.locator(".pick:not(.rated) h2").all_inner_texts()
    page.get_by_role("link", name="Next", exact=True).click()
    expect(page.locator(".rank").first).to_have_text("21")
    page.get_by_role("link", name="Previous").click()
    expect(page.locator(".pick h2")).to_have_text(seen)


def test_dates_are_in_the_browsers_time_zone(films, rater, open_site):
    moment = datetime(2024, 3, 10, 2, 30, tzinfo=UTC)
    rater.ratings.create(item=films[1], stars=4, timestamp=moment.timestamp())
    page = open_site("/ratings/", timezone_id="America/Los_Angeles")
    expect(page.locator(".rated-films")).to_contain_text("Rated 9 Mar 2024")
