import re

from django.core.management import get_commands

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
