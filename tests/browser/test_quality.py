import pytest
from playwright.sync_api import expect

from survey.services.catalogue import browse
from survey.services.ratings import saving, seen
from tests.browser.conftest import expect_accessible

# Shifts that follow input count too, unlike in the usual measure.
TOTAL_SHIFT = """async () => {
    await new Promise((painted) => requestAnimationFrame(() => requestAnimationFrame(painted)));
    const observer = new PerformanceObserver(() => {});
    observer.observe({ type: "layout-shift", buffered: true });
    return observer.takeRecords().reduce((sum, shift) => sum + shift.value, 0);
}"""


@pytest.fixture
def pages(films, rater):
    for number, stars in {1: 5, 2: 4.5, 3: 1, 4: 2}.items():
        saving.rate(rater, films[number], stars)
    seen.mark(rater, films[6])
    return [
        *("/start/", "/films/", f"/films/{films[5].pk}/", "/tag/?name=action", "/ratings/", "/watchlist/"),
        *("/seen/", "/model/", "/steering/", "/import/", "/account/", "/recommendations/"),
        "/compare/?algorithm=hybrid&algorithm=enriched&algorithm=popular",
    ]


def test_every_page_is_accessible(pages, open_site):
    page = open_site()
    for path in pages:
        assert page.goto(path).ok
        page.evaluate("document.querySelector('.pick details')?.setAttribute('open', '')")
        expect_accessible(page)
    page.get_by_role("button", name="Your menu").click()
    expect_accessible(page)


@pytest.mark.parametrize("width", [360, 1280])
def test_nothing_shifts_as_pages_load_or_films_are_answered(pages, rater, open_site, width):
    for number, film in enumerate(browse.films()):
        film.title = "A long title " * (1 + number % 3 * 5)
        film.save()
    page = open_site(viewport={"width": width, "height": 740})
    for path in reversed(pages):
        page.goto(path)
        assert page.evaluate(TOTAL_SHIFT) < 0.001, path
    for key in "5n1u":
        with page.expect_response("**/start/"):
            page.keyboard.press(key)
    expect(page.locator(".goal")).to_contain_text("5 of")
    assert page.evaluate(TOTAL_SHIFT) < 0.001

    page.evaluate("document.querySelector('main').prepend(document.querySelector('h1').cloneNode(true))")
    assert page.evaluate(TOTAL_SHIFT) > 0.001, "the measure must notice a real shift"
