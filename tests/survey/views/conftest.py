import pytest


@pytest.fixture
def visitor(client, rater):
    """A client logged in as `rater`."""
    client.force_login(rater)
    return client
