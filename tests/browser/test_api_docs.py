from playwright.sync_api import expect

from tests.browser.conftest import expect_accessible


def test_the_docs_page_calls_the_api_and_nothing_outside(open_site, live_server, rater):
    page, asked = open_site(), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto("/api/v1/docs/")
    operation = page.locator("#operations-account-account_update")
    operation.wait_for()
    expect_accessible(page)
    operation.locator(".opblock-summary-control").click()
    operation.get_by_role("button", name="Try it out").click()
    operation.locator("textarea").fill('{"public_name": "Ada"}')
    operation.get_by_role("button", name="Execute").click()
    expect(operation.locator(".live-responses-table")).to_contain_text(rater.pseudonym)
    rater.refresh_from_db()
    assert rater.public_name == "Ada"
    assert [url for url in asked if not url.startswith((live_server.url, "data:"))] == []
