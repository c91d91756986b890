import pytest
from playwright.sync_api import expect

from survey.models import Item
from survey.services.ratings import own_tags, saving
from tests.browser.conftest import expect_saved, star


@pytest.mark.parametrize("scripts", [True, False])
def test_steer_dismiss_undo_and_filter(transactional_db, starter, rater, request, scripts):
    saving.rate(rater, Item.objects.get(title="Alien"), 5)
    page = request.getfixturevalue("open_site")("/recommendations/", java_script_enabled=scripts)
    first = page.locator(".pick").first
    film = page.locator(f"#{first.get_attribute('id')}")
    film.get_by_role("button", name="Not interested").click()
    expect(film).to_have_count(0)
    expect(page.locator(".pick")).to_have_count(20)
    page.get_by_role("button", name="Undo").click()
    film.get_by_role("button", name="Not interested").click()
    expect(film).to_have_count(0)

    first.get_by_text("More or less of").click()
    tag = first.get_by_role("combobox").input_value()
    first.get_by_role("button", name="Never").click()
    page.get_by_role("button", name=f"Stop steering {tag}").click()
    expect(page.locator("#steered-tags li")).to_have_count(0)
    page.get_by_label("A tag or genre").fill("<b>nothing</b>")
    page.locator(".steering").get_by_role("button", name="More").click()
    expect(page.locator("#steering-news")).to_contain_text("No film has the tag “<b>nothing</b>”")
    page.get_by_role("button", name="Very adventurous").click()
    expect(page.get_by_role("button", name="Very adventurous")).to_have_attribute("aria-pressed", "true")

    page.get_by_label("From year").fill("2190")
    page.get_by_role("button", name="Filter").click()
    expect(page.get_by_role("heading", name="No film matches")).to_be_visible()
    page.get_by_role("link", name="1 film set aside").click()
    page.get_by_role("button", name="Bring back").click()
    expect(page.locator("#dismissals")).to_contain_text("None.")


@pytest.fixture
def page(films, rater, open_site):
    saving.rate(rater, films[1], 5)
    return open_site("/recommendations/")


def test_steering_keeps_the_row_just_rated_and_offers_only_tags_that_it_takes(page, films, rater):
    row = page.locator(f"#{page.locator('.pick').first.get_attribute('id')}")
    star(row, 4).click()
    expect_saved(row, 4)
    page.get_by_role("button", name="Very adventurous").click()
    expect(page.locator("#steering-news")).to_contain_text("very adventurous")
    expect_saved(row, 4)
    own_tags.add(rater, films[2], "ghost of mine")
    page.get_by_label("A tag or genre").fill("gho")
    expect(page.locator("#steer-choices option")).to_have_text(["ghost"])


def test_steering_names_a_silent_site_and_an_ended_login(page, rater):
    page.evaluate("() => { AbortSignal.timeout = () => (window.clock = new AbortController()).signal; }")
    held = []
    page.route("**/steering/", lambda route: held.append(route))
    with page.expect_request("**/steering/"):
        page.get_by_role("button", name="Not interested").first.click()
    page.evaluate("clock.abort()")  # time is up
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    for route in held:
        route.abort()  # or it would be let through
    page.unroute_all(behavior="ignoreErrors")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#steering-news")).to_contain_text("is set aside")
    page.context.clear_cookies(name="sessionid")
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("alert")).to_contain_text("session has ended")
    expect(page.get_by_role("link", name="Log in")).to_be_visible()
