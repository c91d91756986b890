from playwright.sync_api import expect

from survey.services.catalogue.lookups import backlog, rounds, switch
from tests import wikimedia as stand_in
from tests.browser.conftest import expect_accessible, star
from tests.wikimedia import wikimedia  # noqa: F401


def test_a_search_offers_wikidatas_films_and_a_star_adds_one(open_site, films, wikimedia):  # noqa: F811
    wikimedia.add_film("Low Tide", 1977, directors=["Ada Marsh"])
    wikimedia.add_film("Low Tide", 2024, directors=["Bo Reed"], synopsis="A diver returns.")
    wikimedia.faults[""] = stand_in.answer(500)
    switch.turn_on("ann@example.org")
    page = open_site()
    page.get_by_label("Search films").fill("low tide")
    expect(page.get_by_text("Wikidata did not answer")).to_be_visible()
    wikimedia.faults.clear()
    page.get_by_role("link", name="Try again").click()
    offer = page.locator(".offer", has_text="2024 · Bo Reed")
    expect(offer).to_be_visible()
    expect_accessible(page)
    star(offer, 4).click()
    expect(page.get_by_text("You added Low Tide (2024). You gave it 4★.")).to_be_visible()
    backlog.retry_now()  # the failure paused the background work
    rounds.run()
    page.reload()
    expect(page.get_by_text("A diver returns.")).to_be_visible()


def test_a_film_can_be_looked_up_and_rated_without_javascript(open_site, films, wikimedia, rater):  # noqa: F811
    wikimedia.add_film("Low Tide", 2024)
    switch.turn_on("ann@example.org")
    page = open_site("/films/?q=low+tide", java_script_enabled=False)
    page.get_by_role("link", name="Look it up on Wikidata").click()
    star(page.locator(".offer"), 5).click()
    expect(page.get_by_text("You added Low Tide (2024). You gave it 5★.")).to_be_visible()
    assert rater.ratings.get().item.year == 2024
