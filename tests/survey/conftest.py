import pytest
from rest_framework.test import APIClient

from survey.models import Item, User
from survey.services.engine import changes
from survey.services.engine.recommendations import Recommendations
from survey.services.people import accounts, roles
from tests.wikimedia import wikimedia  # noqa: F401


@pytest.fixture
def example_user(films):
    """The worked example's rater of that number, as the database has them now."""
    return lambda number: User.objects.get(username__endswith=f":{number}")


@pytest.fixture
def common_patterns(films):
    """Five more films with every tag, since a pattern is shown to others only if it fits that many."""
    every_tag = {tag for film in films.values() for tag in film.tags.all()}
    for number in range(5):
        Item.objects.create(title=f"Everything {number}").tags.set(every_tag)
    changes.catalogue_changed()


@pytest.fixture
def scores():
    """Someone's whole list now, as {title: score}, best first."""

    def read(user, algorithm=""):
        listed = Recommendations(User.objects.get(pk=user.pk), algorithm)[:]
        return {entry.item.title: entry.score for entry in listed}

    return read


@pytest.fixture
def write_data_set(tmp_path):
    """Writes a folder of CSV files from their text."""

    def write(name="set", **files):
        folder = tmp_path / name
        folder.mkdir(parents=True, exist_ok=True)
        for stem, text in files.items():
            (folder / f"{stem}.csv").write_text(text)
        return str(folder)

    return write


@pytest.fixture
def visitor(client, rater):
    """A client logged in as `rater`."""
    client.force_login(rater)
    return client


@pytest.fixture
def client_as(db):
    """client_as(role) adds an account named after the role, and gives a client that holds its token."""

    def make(role):
        roles.create_editors_group()  # a test that commits may have emptied the table
        user = accounts.add_user(f"the-{role}", admin=role == "admin", editor=role == "editor")
        return APIClient(headers={"Authorization": f"Token {accounts.issue_token(user)}"})

    return make
