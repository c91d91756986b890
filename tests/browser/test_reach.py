"""Every control can be reached: by the clicks aimed at it, and in sight by keyboard."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from survey.models import Item, Study
from survey.services.catalogue import browse, facts
from survey.services.catalogue.facts import Facts
from survey.services.ratings import own_tags, saving, seen, steering, watchlist
from survey.services.studies import design, lists, taking_part
from tests.browser.conftest import GEOMETRY, star

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
NARROW = {"viewport": {"width": 360, "height": 640}}
DESKTOP = {"viewport": {"width": 1280, "height": 720}}
UNFOLD = "(folds) => folds.map((fold) => (fold.open = true)).length"
TITLES = ["Up", "Back to the Future", "A long title " * 9, "Koyaanisqatsi" * 3]


@pytest.fixture
def pages(films, rater):
    for number, film in films.items():
        film.title, film.year, film.imdb_number = TITLES[number % len(TITLES)], 1990 + number, number
        film.save()
    people = Facts(directors=["Agnès Varda"], cast=["Agnès Varda", "Sandrine Bonnaire"], runtime=105)
    facts.fill([(films[5], replace(people, synopsis="A drifter.", synopsis_url="https://en.wikipedia.org/"))])
    for number, stars in {1: 5, 2: 4.5, 3: 1, 4: 2}.items():
        saving.rate(rater, films[number], stars)
    for number in (5, 6, 7):
        watchlist.add(rater, films[number])
    seen.mark(rater, films[9])
    own_tags.add(rater, films[1], "rainy day")
    steering.dismiss(rater, films[8])
    steering.steer_tag(rater, "action", "more")
    return [
        *(
            "/start/",
            "/films/",
            "/films/?tag=action&unrated=1",
            "/tag/?name=action",
            "/films/?q=varda&runtime_to=120",
            "/person/?name=agnes+varda",
            "/ratings/",
            "/watchlist/",
            "/seen/",
        ),
        *(f"/films/{films[number].pk}/" for number in (1, 5)),
        *(f"/model/?tab={tab}" for tab in ("taste", "patterns", "raters", "enriched", "tags", "weights")),
        *("/steering/", "/import/", "/account/", "/recommendations/"),
        "/compare/?algorithm=hybrid&algorithm=enriched&algorithm=popular",
    ]


@pytest.fixture
def measured(open_site):
    def measured(path="/films/", **options):
        page = open_site(path, reduced_motion="reduce", **options)
        page.add_init_script(path=GEOMETRY)
        page.reload()
        return page

    return measured


def join_study(rater):
    study = Study.objects.create(
        name="Film night",
        algorithms=["popular", "item-knn"],
        minimum_ratings=2,
        list_length=3,
        subset="films",
    )
    study.chosen_films.set(Item.objects.all())
    design.open_study(study)
    return taking_part.join(study, rater, taking_part.wording(study))


def stolen_clicks(page, path):
    assert page.goto(path).ok
    faults = page.evaluate("stolenClicks()")
    if page.locator("details:not([open])").evaluate_all(UNFOLD):
        faults += page.evaluate("stolenClicks()")
    return [f"{path}: {fault}" for fault in faults]


@pytest.mark.parametrize("device", [PHONE, NARROW, DESKTOP], ids=["phone", "narrow", "desktop"])
def test_every_control_gets_the_clicks_aimed_at_it(pages, rater, measured, device):
    page = measured(**device)
    faults = [fault for path in pages for fault in stolen_clicks(page, path)]
    participant = join_study(rater)
    faults += stolen_clicks(page, "/study/")
    lists.draw(participant)
    faults += stolen_clicks(page, "/study/") + stolen_clicks(page, "/study/questions/")
    page.context.clear_cookies()
    faults += stolen_clicks(page, "/login/") + stolen_clicks(page, "/password/reset/")
    assert faults == []


def test_the_measures_notice_a_covered_title(pages, measured):
    page = measured(**DESKTOP)
    page.get_by_role("link", name="IMDb").first.evaluate("(link) => (link.style.translate = '-2rem -1rem')")
    assert "imdb.com" in page.evaluate("stolenClicks()")[0]
    page.locator(".film-name h2 a").first.press("Shift")
    assert page.evaluate("hiddenFocus")


def test_the_focus_stays_in_sight_on_a_phone(starter, rater, measured):
    film = browse.films()[0]
    saving.rate(rater, film, 5)
    page = measured(**NARROW)

    def hidden_after(keys):
        for key in keys:
            page.keyboard.press(key)
        return page.evaluate("hiddenFocus")

    def hidden_on(path, stops):
        page.goto(path)
        return hidden_after(["Tab"] * stops + ["Shift+Tab"] * stops)

    assert hidden_on("/films/?genre=drama", 45) == []
    assert hidden_on("/recommendations/", 35) == []
    assert hidden_on(f"/films/{film.pk}/", 40) == []
    page.get_by_role("button", name="Your menu").press("Enter")
    assert hidden_after(["Tab"] * 9) == []
    join_study(rater)
    assert hidden_on("/study/", 40) == []


def test_undo_is_one_tab_away_and_leads_back_to_the_list(starter, rater, measured):
    saving.rate(rater, browse.films()[0], 5)
    page = measured("/recommendations/", **NARROW)
    undo, eighth = page.get_by_role("button", name="Undo"), page.locator(".pick").nth(7)
    film = page.locator(f"#{eighth.get_attribute('id')}")
    film.get_by_role("button", name="Not interested").press("Enter")
    expect(film).to_have_count(0)
    assert page.evaluate("nextFrame().then(() => isInSight(document.activeElement))")
    page.keyboard.press("Tab")
    expect(undo).to_be_focused()
    page.keyboard.press("Enter")
    expect(film).to_have_count(1)
    page.keyboard.press("Escape")
    expect(page.locator(".pick :focus")).to_have_count(1)
    page.evaluate("hiddenFocus.length = 0")
    for _ in range(15):
        page.keyboard.press("Tab")
        expect(page.locator(".pick :focus")).to_have_count(1)
    assert page.evaluate("hiddenFocus") == []


def test_not_saved_shows_above_the_tab_bar(starter, measured, expected_errors):
    expected_errors.append("ERR_INTERNET_DISCONNECTED")
    page = measured(**PHONE)
    page.context.set_offline(True)
    card = page.locator(".film-card").nth(9)
    star(card, 4).evaluate("""(button) => {
        const bar = document.querySelector(".site-nav").getBoundingClientRect();
        scrollBy(0, button.getBoundingClientRect().bottom - bar.top);
        button.click();
    }""")
    for news in (card.get_by_text("Not saved"), card.get_by_role("button", name="Retry")):
        assert news.evaluate("(news) => nextFrame().then(() => isInSight(news))")
    assert page.evaluate("stolenClicks('#save-status')") == []
