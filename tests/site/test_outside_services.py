"""Redis behind TLS, and PostgreSQL behind a pooler."""

import re

import pytest
from django.core.exceptions import ImproperlyConfigured
from kombu import Connection
from redis import ConnectionError

from tagrec_site import environment
from tests.site.installation import CHECKOUT, Visitor
from tests.site.services import PgBouncer, RedisWithTls, running

GUIDE = (CHECKOUT / "docs" / "reference" / "deployment.md").read_text()


@pytest.fixture(scope="module")
def secure():
    with running(RedisWithTls) as service:
        yield service


@pytest.fixture
def connect(secure, monkeypatch):
    def connect(host, query=""):
        monkeypatch.setenv("REDIS_URL", f"rediss://{host}:{secure.port}/0{query}")
        with Connection(environment.redis()) as connection:
            return connection.ensure_connection(max_retries=0, reraise_as_library_errors=False).connected

    return connect


def test_redis_must_have_a_trusted_certificate_for_its_name(secure, connect):
    trusting = f"?ssl_ca_certs={secure.authority}"
    assert connect("localhost", trusting)
    with pytest.raises(ConnectionError, match="CERTIFICATE_VERIFY_FAILED"):
        connect("localhost")
    with pytest.raises(ConnectionError, match="mismatch"):
        connect("127.0.0.1", trusting)
    assert connect("127.0.0.1", "?ssl_cert_reqs=none")


@pytest.mark.parametrize("query", ["?ssl_cert_reqs=Required", "?ssl_ca_certs=missing.pem"])
def test_a_mistyped_tls_option_stops_start_up(connect, query):
    with pytest.raises(ImproperlyConfigured, match="REDIS_URL"):
        connect("localhost", query)


def test_a_site_works_through_tls_and_pgbouncer_as_the_manual_sets_them_up(site, postgres, secure):
    pooled = re.search(r"DATABASE_URL='\S+:6432/tagrec(\S+)'", GUIDE)[1]
    trusting = re.search(r"REDIS_URL='rediss://\S+(\?\w+=)\S+'", GUIDE)[1]
    with running(PgBouncer, postgres) as pooler:
        site.env["DATABASE_URL"] = pooler.url + pooled
        site.env["REDIS_URL"] = f"rediss://localhost:{secure.port}/0{trusting}{secure.authority}"
        token = site.token_of_new_rater()
        site.run("import_data", "starter")
        site.run("backup", "site.backup")
        site.run("restore", "site.backup", "--replace")
        server, worker = site.serve(), site.start("worker")
        rater = Visitor(server.address, token)
        rater.rate(rater.results("items")[0]["id"], 5)
        site.env["DATABASE_URL"] = postgres.url  # for the test's own queries
        site.wait_for_worker()
        assert rater.recommended()
        assert not re.search("WARNING|ERROR", server.output + worker.output)
        site.stop()
