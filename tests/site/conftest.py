import pytest

from tests.site.installation import Site
from tests.site.services import Postgres, Redis, running


@pytest.fixture
def site(tmp_path):
    """An empty site on SQLite. Ask for `postgres` or `redis` too, and it uses those."""
    site = Site(tmp_path)
    yield site
    site.stop()


@pytest.fixture
def redis(site):
    with running(Redis) as service:
        site.env["REDIS_URL"] = service.url
        yield service
        site.stop()


@pytest.fixture
def postgres(site):
    with running(Postgres) as service:
        site.env["DATABASE_URL"] = service.url
        yield service
        site.stop()
