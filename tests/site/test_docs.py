import re
from html import unescape

from django.core.management import get_commands
from markdown_it import MarkdownIt

from tagrec_site.cli import COMMANDS, WITHOUT_DATABASE
from tests.site.installation import CHECKOUT

MANUAL = "\n".join(path.read_text() for path in (CHECKOUT / "docs").rglob("*.md"))
OURS = {name for name, app in get_commands().items() if app in ("survey", "tagrec_site")}


def test_every_command_is_in_the_overview_and_the_manual():
    assert set(COMMANDS) == OURS | set(WITHOUT_DATABASE)
    assert {name for name in COMMANDS if not re.search(rf"tagrec {name}\b", MANUAL)} == set()


def test_every_setting_is_in_the_manual():
    source = "\n".join(
        path.read_text()
        for package in ("recommender", "survey", "tagrec_site", "tests")
        for path in (CHECKOUT / package).rglob("*.py")
    )
    settings = set(re.findall(r'"(TAGREC_[A-Z_]*[A-Z]|DATABASE_URL|REDIS_URL)"', source))
    assert "TAGREC_DATA_DIR" in settings
    assert settings - set(re.findall(r"\w+", MANUAL)) == set()


def anchors(page):
    """As GitHub makes them: a heading in lower case, without punctuation, with hyphens for spaces."""
    html = MarkdownIt().render(page.read_text())
    headings = (unescape(re.sub(r"<.*?>", "", found)) for found in re.findall(r"<h\d>(.*?)</h\d>", html))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_relative_link_and_anchor_resolves():
    pages = [
        *CHECKOUT.glob("*.md"),
        *(page for folder in ("docs", "fixtures", "tests") for page in (CHECKOUT / folder).rglob("*.md")),
    ]
    links = [
        (page, link)
        for page in pages
        for link in re.findall(r'(?:href|src)="(?!https?:)(.*?)"', MarkdownIt().render(page.read_text()))
    ]
    assert (CHECKOUT / "README.md", "docs/architecture.md") in links
    broken = []
    for page, link in links:
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{page.relative_to(CHECKOUT)}: {link}")
    assert broken == []
