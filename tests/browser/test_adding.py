from playwright.sync_api import expect

from survey.services.people import roles
from tests.browser.conftest import expect_accessible


def test_a_member_adds_and_rates_a_film_and_an_editor_approves_it(films, open_site, rater):
    page = open_site()
    page.get_by_role("searchbox").fill("a film of my own 2024")
    expect(page.get_by_role("textbox", name="Title")).to_have_value("A Film of My Own")
    page.locator(".add-film").get_by_title("Good").click()
    expect_accessible(page)
    page.get_by_role("button", name="Add this film").click()
    expect(page.get_by_text("Only you can see this film")).to_be_visible()
    assert [(str(rating.item), rating.stars) for rating in rater.ratings.all()] == [
        ("A Film of My Own (2024)", 4)
    ]

    roles.create_editors_group()
    roles.set_role(rater, "editor")
    page.goto("/admin/")
    page.get_by_role("link", name="1 film awaits review").click()
    page.get_by_label("A Film of My Own").first.check()
    expect_accessible(page)
    page.get_by_role("button", name="Approve").click()
    expect(page.get_by_text("No film awaits review")).to_be_visible()
