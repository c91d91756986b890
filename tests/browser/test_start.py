from playwright.sync_api import expect

from survey.models import Item
from survey.services.ratings import saving
from tests.browser.conftest import expect_accessible

# Each key in the same instant, noting the film that is on screen as it goes down.
PRESS_AT_ONCE = """(keys) => [...keys].map((key) => {
    const film = Number(document.querySelector("#question .question").dataset.item);
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    return film;
})"""


def stored(rater):
    unseen = dict.fromkeys(rater.unseen.values_list("item", flat=True), "n")
    return unseen | {item: f"{stars:g}" for item, stars in rater.ratings.values_list("item", "stars")}


def expect_stored(page, rater, answers):
    for _ in range(150):
        if stored(rater) == answers:
            break
        page.wait_for_timeout(100)
    assert stored(rater) == answers


def test_a_newcomer_answers_quickly_undoes_and_gets_a_list(starter, rater, open_site):
    page = open_site("/")
    expect(page).to_have_url("/start/")
    page.wait_for_load_state()
    before = page.locator("#preview a").all_inner_texts()
    keys = "5n14n5432"
    answers = dict(zip(page.evaluate(PRESS_AT_ONCE, keys), keys, strict=True))
    assert len(answers) == len(keys)
    page.keyboard.press("u")
    film, _ = answers.popitem()
    expect(page.locator("#question h2")).to_have_text(Item.objects.get(pk=film).title)
    expect(page.locator(".goal")).to_contain_text("6 of 10 rated")
    expect_stored(page, rater, answers)
    expect(page.locator("#preview a")).not_to_have_text(before)

    page.get_by_role("button", name="4 stars").dblclick()
    expect_stored(page, rater, answers | {film: "4"})
    page.keyboard.type("555")
    page.get_by_role("link", name="Your list is ready").click()
    expect(page.locator(".pick .lead").first).to_be_visible()
    assert rater.ratings.count() == 10


def test_failed_answers_wait_for_a_retry(films, rater, open_site, expected_errors):
    expected_errors.append("ERR_FAILED")
    page = open_site("/start/")
    page.wait_for_load_state()
    page.route("**/api/**", lambda route: route.abort())
    (skipped,) = page.evaluate(PRESS_AT_ONCE, "n")
    expect(page.locator("#save-status .toast")).to_contain_text("not saved")
    expect_accessible(page)
    (rated,) = page.evaluate(PRESS_AT_ONCE, "3")
    expect(page.locator(".goal")).to_contain_text("0 of 10 rated")
    page.unroute("**/api/**")
    page.get_by_role("button", name="Try again").click()
    expect_stored(page, rater, {skipped: "n", rated: "3"})
    expect(page.locator(".toast:visible")).to_have_count(0)


def test_the_list_is_not_ready_until_the_ratings_are_saved(films, rater, open_site, expected_errors):
    expected_errors.append("ERR_INTERNET_DISCONNECTED")
    page = open_site("/start/")
    page.wait_for_load_state()
    ready = page.get_by_role("link", name="Your list is ready")
    page.context.set_offline(True)
    page.evaluate(PRESS_AT_ONCE, "5" * 10)
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    expect(ready).to_be_hidden()
    page.context.set_offline(False)
    expect(ready).to_be_visible()
    assert rater.ratings.count() == 10


def test_undo_takes_back_one_answer_and_no_newer_rating(films, rater, open_site, expected_errors):
    expected_errors.append("409")
    page = open_site("/start/")
    page.wait_for_load_state()
    first, second, third = page.evaluate(PRESS_AT_ONCE, "543")
    expect_stored(page, rater, {first: "5", second: "4", third: "3"})
    page.get_by_role("button", name="Undo").dblclick()
    expect(page.locator(".last-answer")).to_contain_text(
        f"Taken back: 3★ for {Item.objects.get(pk=third).title}"
    )
    expect_stored(page, rater, {first: "5", second: "4"})
    saving.rate(rater, Item.objects.get(pk=second), 1)
    page.keyboard.press("u")
    expect(page.locator("#save-status .flash")).to_contain_text("so that stands")
    assert stored(rater) == {first: "5", second: "1"}


def test_the_start_and_the_menu_work_without_javascript(films, rater, open_site):
    page = open_site("/start/", java_script_enabled=False)
    title = page.locator("#question h2").inner_text()
    page.get_by_role("button", name="5 stars").click()
    expect(page.locator(".last-answer")).to_contain_text(f"5★ for {title}")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#question h2")).to_have_text(title)
    assert stored(rater) == {}
    page.get_by_role("button", name="Your menu").click()
    page.get_by_role("button", name="Log out").click()
    expect(page).to_have_url("/login/")
