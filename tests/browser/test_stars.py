import pytest
from playwright.sync_api import expect

from survey.models import Item
from survey.services.ratings import saving, watchlist
from tests.browser.conftest import expect_saved, log_in, star

API = "**/api/v1/ratings/*/"
pytestmark = pytest.mark.usefixtures("films")


@pytest.fixture
def card(open_site):
    return open_site().locator(".film-card").first


def test_the_keyboard_rates_changes_and_clears(card, rater):
    keys = card.page.keyboard
    star(card, 1).focus()
    for key in ("ArrowRight", "ArrowRight", "Enter"):
        keys.press(key)
    expect_saved(card, 3)
    keys.press("4")
    expect_saved(card, 4)
    expect(card.get_by_role("button", name="4 stars: Good", pressed=True)).to_be_focused()
    assert rater.ratings.get().stars == 4
    keys.press("Tab")
    keys.press("Enter")  # on Clear
    expect_saved(card, "")
    expect(star(card, 1)).to_be_focused()
    assert not rater.ratings.exists()


def test_a_thumb_can_rate_and_nothing_moves(open_site, rater):
    page = open_site(viewport={"width": 360, "height": 740}, has_touch=True, is_mobile=True)
    card = page.locator(".film-card").first
    before, target = card.bounding_box(), star(card, 2).bounding_box()
    assert min(target["width"], target["height"]) >= 44
    star(card, 2).tap()
    expect_saved(card, 2)
    assert rater.ratings.get().stars == 2
    assert card.bounding_box() == before


@pytest.mark.parametrize(
    ("fail", "words"),
    [
        (lambda route: route.abort(), "cannot be reached"),
        (lambda route: route.fulfill(status=503), "problem"),
    ],
    ids=["offline", "server"],
)
def test_a_failed_save_is_shown_and_can_be_retried(card, rater, expected_errors, fail, words):
    expected_errors.append("Failed to load resource")
    card.page.route(API, fail)
    star(card, 4).click()
    expect(card).to_contain_text("Not saved")
    expect(card.page.get_by_role("alert")).to_contain_text(words)
    assert not rater.ratings.exists()
    card.page.unroute(API)
    card.get_by_role("button", name="Retry").click()
    expect_saved(card, 4)
    expect(card.page.locator("#save-status .toast")).to_be_hidden()
    assert rater.ratings.get().stars == 4


def test_a_rating_made_offline_is_drawn_and_then_saved_unasked(card, rater, expected_errors):
    expected_errors.append("ERR_INTERNET_DISCONNECTED")
    failed = []
    card.page.wait_for_load_state("networkidle")
    card.page.on("requestfailed", lambda request: failed.append(request.method))
    card.page.context.set_offline(True)
    star(card, 4).click()
    expect(card).to_contain_text("Not saved")
    card.page.context.set_offline(False)
    expect_saved(card, 4)
    assert failed == ["PUT"]  # drawing the stars needed nothing more
    assert rater.ratings.get().stars == 4


def test_a_rating_outlasts_an_ended_session(card, rater, expected_errors):
    expected_errors.append("401")
    card.page.context.clear_cookies(name="sessionid")
    star(card, 5).click()
    expect(card.page.get_by_role("alert")).to_contain_text("session has ended")
    card.page.get_by_role("link", name="Log in").click()
    log_in(card.page)
    expect_saved(card, 5)
    assert rater.ratings.get().stars == 5


def fail_to_rate(card, number):
    card.page.route(API, lambda route: route.abort())
    star(card, number).click()
    expect(card).to_contain_text("Not saved")
    card.page.unroute(API)


def test_a_failed_save_gives_way_to_a_newer_rating_from_elsewhere(card, rater, expected_errors):
    expected_errors.extend(["ERR_FAILED", "409"])
    fail_to_rate(card, 1)
    saving.rate(rater, Item.objects.get(pk=card.locator(".stars").get_attribute("data-item")), 5)
    card.page.reload()
    expect(card.page.locator("#save-status .flash")).to_contain_text("so that stands")
    expect_saved(card, 5)
    assert rater.ratings.get().stars == 5


def test_every_open_page_shows_a_rating_that_is_sent_again(films, card, rater, expected_errors):
    expected_errors.append("ERR_FAILED")
    film = card.get_attribute("id")
    saving.rate(rater, next(other for other in films.values() if f"film-{other.pk}" != film), 3)
    other_tab = card.page.context.new_page()
    other_tab.goto("/films/")
    fail_to_rate(card, 2)
    card.page.goto("/ratings/")
    expect(card.page.locator(f"#{film} .stars")).to_have_attribute("data-stars", "2")
    expect(card.page.locator("#count")).to_have_text("2 films")
    expect_saved(other_tab.locator(f"#{film}"), 2)


def test_counts_dates_and_the_prediction_follow_a_rating(films, rater, open_site):
    for number in (1, 2, 3):
        saving.rate(rater, films[number], number + 1)
    rater.ratings.update(timestamp=10**9)
    page = open_site("/ratings/")
    first, second = (page.locator(f"#film-{films[number].pk}") for number in (1, 2))
    expect(first).to_contain_text("2001")
    star(first, 5).click()
    expect(first).not_to_contain_text("2001")
    expect(first).to_contain_text("Rated")
    second.get_by_role("button", name="Clear").click()
    expect(page.locator("#count")).to_have_text("2 films")
    expect(second.get_by_text("Rated")).to_be_hidden()

    page.goto(f"/films/{films[1].pk}/")
    page.get_by_role("button", name="Clear").click()
    expect(page.get_by_text("You might give it")).to_be_visible()
    star(page, 3).click()
    expect(page.get_by_text("You might give it")).to_be_hidden()


def test_the_watchlists_count_follows_bookmarks_and_ratings(films, rater, open_site):
    for number in (1, 2):
        watchlist.add(rater, films[number])
    page = open_site("/watchlist/")
    first, second = (page.locator(f"#film-{films[number].pk}") for number in (1, 2))
    first.get_by_role("button", name="Watchlist:").click()
    expect(page.locator("#count")).to_have_text("1 film")
    star(second, 4).click()
    expect(page.locator("#count")).to_be_hidden()
    second.get_by_role("button", name="Clear").click()
    expect(page.locator("#count")).to_be_visible()


def test_the_bookmark_of_a_rewatch_outlasts_a_correction(films, rater, open_site):
    saving.rate(rater, films[1], 4)
    page = open_site(f"/films/{films[1].pk}/")
    page.get_by_role("button", name="Watchlist:").dblclick()
    with page.expect_response("**/watchlist/?item=*"):
        page.get_by_role("button", name="Half a star more").click()
    expect(page.get_by_role("button", name="Watchlist:")).to_have_attribute("aria-pressed", "true")
    assert watchlist.entries(rater).get().item == films[1]


def test_rapid_clicks_end_on_the_last_one(card, rater):
    held, sent = [], []
    card.page.on("request", lambda request: request.method == "PUT" and sent.append(request.post_data_json))
    card.page.route(API, lambda route: route.continue_() if held else held.append(route))
    for number in (1, 5, 2, 4, 3):
        star(card, number).click()
    held[0].continue_()
    expect_saved(card, 3)
    assert sent == [{"stars": 1}, {"stars": 3}]
    assert rater.ratings.get().stars == 3


def test_the_last_choice_survives_leaving_the_page(card, rater):
    card.page.evaluate("""() => {
        for (const number of [1, 5]) document.querySelector(`.star[value="${number}"]`).click();
        location.href = "/films/?left";
    }""")
    card.page.wait_for_url("**left")
    expect_saved(card, 5)
    assert rater.ratings.get().stars == 5


def test_a_script_can_set_halves_and_hears_of_the_save(card, rater):
    detail = card.page.evaluate("""async () => {
        const { rate } = await import("/static/js/stars.js");
        rate(document.querySelector(".stars").dataset.item, 3.5);
        return new Promise((done) => addEventListener("rating:saved", (event) => done(event.detail)));
    }""")
    assert detail == {"item": rater.ratings.get(stars=3.5).item_id, "stars": 3.5}
    expect(card.locator(".star.half")).to_have_attribute("value", "4")


def test_rating_works_without_javascript(open_site, rater):
    card = open_site(java_script_enabled=False).locator(".film-card").first
    star(card, 4).click()
    expect(star(card, 4)).to_have_attribute("aria-pressed", "true")
    assert rater.ratings.get().stars == 4
    card.get_by_role("button", name="Clear").click()
    expect(star(card, 4)).to_have_attribute("aria-pressed", "false")
    assert not rater.ratings.exists()
