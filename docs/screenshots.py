"""Retakes docs/images from a throwaway demo site: `python docs/screenshots.py`.

Needs the test extras and `chromium` on PATH.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

DOCS = Path(__file__).resolve().parent
FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
RATINGS = {
    "The Matrix": 5,
    "Blade Runner": 5,
    "Alien": 4,
    "Inception": 5,
    "Memento": 4,
    "Pulp Fiction": 4,
    "Fargo": 4,
    "2001: A Space Odyssey": 5,
    "Forrest Gump": 2,
    "Titanic": 2,
    "Pretty Woman": 1,
    "Grease": 2,
    "Notting Hill": 2,
}


@contextmanager
def demo() -> Iterator[tuple[str, str]]:
    """A running demo's address, and the password of its rater."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, str(DOCS.parent / "manage.py"), "demo", "--port", "0"]
        env = os.environ | {"TAGREC_DATA_DIR": folder, "PYTHONUNBUFFERED": "1"}
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as server:
            try:
                printed = ""
                for line in server.stdout or ():
                    printed += line
                    if found := re.search(r"(http://\S+).*username demo +password (\S+)", printed, re.DOTALL):
                        yield found[1], found[2]
                        return
                sys.exit(f"The demo did not start:\n{printed}")
            finally:
                server.terminate()


def rate_films(page: Page) -> None:
    for title, stars in RATINGS.items():
        page.get_by_label("Search films").fill(title)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        card = page.locator(".film-card", has=page.get_by_role("heading", name=title, exact=True)).first
        card.get_by_role("button", name=f"{stars} star").click()
        card.locator('[data-state="saved"]').wait_for()


def shoot(page: Page, path: str, name: str) -> None:
    page.goto(path)
    page.mouse.move(0, 0)
    page.screenshot(path=DOCS / "images" / name)


def main() -> None:
    with demo() as (address, password), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        page = browser.new_page(base_url=address, viewport={"width": 1280, "height": 810})
        page.goto("/films/")
        page.get_by_label("Username").fill("demo")
        page.get_by_label("Password").fill(password)
        page.get_by_role("button", name="Log in").click()
        rate_films(page)
        shoot(page, "/recommendations/", "recommendations.png")
        shoot(page, "/model/", "model.png")
        page.emulate_media(color_scheme="dark")
        shoot(page, "/films/?genre=sci-fi", "survey.png")


if __name__ == "__main__":
    main()
