import shutil
from pathlib import Path

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect, sync_playwright

FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
# Preloading would inline the admin's imported style sheets, which the site's CSP refuses.
FINDINGS = """async () => (await axe.run({ resultTypes: ["violations"], preload: false })).violations
  .filter((finding) => ["serious", "critical"].includes(finding.impact))
  .map((finding) => [finding.id, finding.nodes.slice(0, 3).map((node) => node.html)])"""
GEOMETRY = Path(__file__).with_name("geometry.js")
REPORT_VIOLATIONS = (
    "addEventListener('securitypolicyviolation', (event) => console.error('CSP', event.violatedDirective))"
)
expect.set_options(timeout=15_000)


@pytest.fixture(scope="session")
def browser():
    # The shell is the same engine without the browser's windows, and needs far less time for each context.
    if not (chromium := shutil.which("chromium-headless-shell") or shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def expected_errors():
    """Add words here to let console errors that hold them pass. Any other fails the test."""
    return []


@pytest.fixture
def open_site(browser, live_server, transactional_db, rater, expected_errors):
    """open_site(path, **context options) logs in as `rater` and gives the page."""
    contexts, errors = [], []

    def open_site(path="/films/", **options):
        contexts.append(browser.new_context(base_url=live_server.url, **options))
        page = contexts[-1].new_page()
        page.add_init_script(REPORT_VIOLATIONS)
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.goto(path)
        log_in(page)
        return page

    yield open_site
    for context in contexts:
        context.close()
    assert [error for error in errors if not any(words in error for words in expected_errors)] == []


def log_in(page):
    page.get_by_label("Username").fill("rater")
    page.get_by_label("Password").fill("a long password")
    page.get_by_role("button", name="Log in").click()
    page.wait_for_url(lambda url: "/login/" not in url)


def star(card, number):
    return card.get_by_role("button", name=f"{number} star")


def expect_saved(card, stars):
    expect(card.locator(f'.stars[data-state="saved"][data-stars="{stars}"]')).to_be_attached()


# A change of theme starts colour transitions, and half-way colours would be taken for poor contrast.
SETTLE = """async () => {
  for (let frame = 0; frame < 4; frame++) {
    await new Promise(requestAnimationFrame);
    for (const change of document.getAnimations()) if (change instanceof CSSTransition) change.finish();
  }
}"""


def expect_accessible(page):
    """No serious axe-core finding in either theme, and no sideways scrolling at 360 px."""
    size = page.viewport_size
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    for theme, width in (("light", 1280), ("dark", 360)):
        page.emulate_media(color_scheme=theme, reduced_motion="reduce")
        page.set_viewport_size({"width": width, "height": 800})
        page.evaluate(SETTLE)
        findings = page.evaluate(FINDINGS)
        assert not findings, f"{page.url}, {theme}"
        assert page.evaluate("document.documentElement.scrollWidth") <= width, page.url
    page.set_viewport_size(size)
