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
from typing import Any
from urllib.parse import urlencode

from playwright.sync_api import Page, sync_playwright

DOCS = Path(__file__).resolve().parent
FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
PHONE: dict[str, Any] = {
    "viewport": {"width": 390, "height": 800},
    "device_scale_factor": 2,
    "is_mobile": True,
    "has_touch": True,
    "color_scheme": "dark",
}
PART_WAY = 6  # ratings at which the start is shown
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
def demo() -> Iterator[tuple[str, dict[str, str]]]:
    """A running demo's address, and its passwords by username."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, str(DOCS.parent / "manage.py"), "demo", "--port", "0"]
        env = os.environ | {"TAGREC_DATA_DIR": folder, "PYTHONUNBUFFERED": "1"}
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as server:
            try:
                printed = ""
                for line in server.stdout or ():
                    printed += line
                    passwords = dict(re.findall(r"username (\S+) +password (\S+)", printed))
                    if (address := re.search(r"http://[^\s/]+", printed)) and len(passwords) == 2:
                        yield address[0], passwords
                        return
                sys.exit(f"The demo did not start:\n{printed}")
            finally:
                server.terminate()


def log_in(page: Page, username: str, passwords: dict[str, str]) -> None:
    page.goto("/films/")
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password").fill(passwords[username])
    page.get_by_role("button", name="Log in").click()
    page.wait_for_url("**/films/")


def rate_films(page: Page, ratings: list[tuple[str, int]]) -> None:
    for title, stars in ratings:
        page.goto(f"/films/?{urlencode({'q': title})}")
        card = page.locator(".film-card", has=page.get_by_role("heading", name=title, exact=True)).first
        card.get_by_role("button", name=f"{stars} star").click()
        card.locator('[data-state="saved"]').wait_for()


def shoot(page: Page, path: str, name: str) -> None:
    page.goto(path)
    page.mouse.move(0, 0)
    page.screenshot(path=DOCS / "images" / name)


def main() -> None:
    with demo() as (address, passwords), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        page = browser.new_page(base_url=address, viewport={"width": 1280, "height": 810})
        log_in(page, "demo", passwords)
        ratings = list(RATINGS.items())
        rate_films(page, ratings[:PART_WAY])
        shoot(page, "/start/", "start.png")
        phone = browser.new_page(base_url=address, storage_state=page.context.storage_state(), **PHONE)
        shoot(phone, "/start/", "phone.png")
        rate_films(page, ratings[PART_WAY:])
        shoot(page, "/recommendations/", "recommendations.png")
        shoot(page, page.locator(".pick h2 a").first.get_attribute("href") or "", "film.png")
        shoot(page, "/model/", "model.png")
        page.emulate_media(color_scheme="dark")
        shoot(page, "/films/?genre=sci-fi", "survey.png")
        desk = browser.new_page(base_url=address, viewport={"width": 1280, "height": 960})
        log_in(desk, "admin", passwords)
        shoot(desk, "/admin/", "dashboard.png")


if __name__ == "__main__":
    main()
