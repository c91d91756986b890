"""The manual's proxy examples, in real Caddy and nginx. Only addresses and the certificate are swapped."""

import json
import os
import re
import socket
import ssl
from contextlib import closing, suppress
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest
import trustme

from tagrec_site.web import IDLE_SECONDS
from tests.site.installation import CHECKOUT, Site
from tests.site.processes import Process, spare_port, wait_for
from tests.site.services import program

GUIDE = (CHECKOUT / "docs" / "reference" / "deployment.md").read_text()
HOST = "films.example.org"
CADDYFILE = re.search(rf"```\n({HOST} .*?)```", GUIDE, re.S)[1]
NGINX = re.search(r"```nginx\n(.*?)```", GUIDE, re.S)[1]
KEEP_ALIVE = re.search(r"keepalive (\d+)s", CADDYFILE)
CSRF = "x" * 32


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("proxied"))
    site.env |= {"TAGREC_URL": f"https://{HOST}", "TAGREC_PROXIES": "1"}
    site.begin_with("import_data", "starter")
    site.token, site.address = site.token_of_new_rater(), urlsplit(site.serve().address)
    yield site
    site.stop()


def caddy(folder, port, certificate, upstream):
    example = CADDYFILE.replace("127.0.0.1:8000", upstream).replace(KEEP_ALIVE[0], "keepalive 3s")
    example = example.replace(
        f"{HOST} {{", f"{HOST}:{port} {{\nbind 127.0.0.1\ntls {certificate} {certificate}"
    )
    (folder / "Caddyfile").write_text("{\nadmin off\nauto_https off\nocsp_stapling off\n}\n" + example)
    homes = dict.fromkeys(["HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"], str(folder))
    return Process([program("caddy"), "run"], cwd=folder, env=os.environ | homes)


def nginx(folder, port, certificate, upstream):
    kinds = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    (folder / "nginx.conf").write_text(
        f"""daemon off; master_process off; pid nginx.pid; events {{}}
        http {{
            access_log off; {" ".join(f"{kind}_temp_path {folder};" for kind in kinds)}
            server {{
                listen 127.0.0.1:{port} ssl;
                ssl_certificate {certificate}; ssl_certificate_key {certificate};
                {NGINX.replace("127.0.0.1:8000", upstream)}
            }}
        }}"""
    )
    return Process([program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"])


class Proxy:
    def __init__(self, start, folder, site):
        issuer, self.context, self.port = trustme.CA(), ssl.create_default_context(), spare_port()
        issuer.configure_trust(self.context)
        issuer.issue_cert(HOST).private_key_and_cert_chain_pem.write_to_path(folder / "site.pem")
        self.site, self.process = site, start(folder, self.port, folder / "site.pem", site.address.netloc)

    def is_up(self):
        assert self.process.popen.poll() is None, self.process.output
        with suppress(ConnectionError):
            return self.ask("GET", "/healthz")[0] == 200

    def ask(self, method, path, body=None, headers=None, source="127.0.0.1"):
        with closing(HTTPConnection(HOST)) as connection:
            plain = socket.create_connection(("127.0.0.1", self.port), 60, (source, 0))
            connection.sock = self.context.wrap_socket(plain, server_hostname=HOST)
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return response.status, response.read().decode()

    def send_form(self, body, headers=None, **options):
        usual = {
            "Content-Type": "application/x-www-form-urlencoded",
            "Cookie": f"csrftoken={CSRF}",
            "X-CSRFToken": CSRF,
            "Origin": f"https://{HOST}",
        }
        return self.ask("POST", "/login/", body, usual | (headers or {}), **options)

    def connections_to_site(self):
        every = psutil.Process(self.process.popen.pid).net_connections()
        return {one.laddr for one in every if one.raddr and one.raddr.port == self.site.address.port}


@pytest.fixture(scope="module", params=[caddy, nginx])
def proxy(request, site, tmp_path_factory):
    proxy = Proxy(request.param, tmp_path_factory.mktemp("proxy"), site)
    proxy.keeps_connections = request.param is caddy
    try:
        wait_for(proxy.is_up, lambda: proxy.process.output)
        yield proxy
    finally:
        proxy.process.stop()


def test_links_are_public_and_a_chunked_rating_arrives(proxy, site):
    headers = {"Authorization": f"Token {site.token}", "Content-Type": "application/json"}
    page = json.loads(proxy.ask("GET", "/api/v1/items/", headers=headers)[1])
    assert page["next"].startswith(f"https://{HOST}/api/")
    film = page["results"][0]["id"]
    status, text = proxy.ask("PUT", f"/api/v1/ratings/{film}/", iter([b'{"stars"', b": 4.5}"]), headers)
    assert (status, json.loads(text)["stars"]) == (200, 4.5)


def test_visitors_are_told_apart_by_an_address_that_they_cannot_choose(proxy, site):
    site.query("DELETE FROM survey_attempt")
    for source, claimed in [
        ("127.0.0.1", "192.0.2.1"),
        ("127.0.0.1", "192.0.2.2"),
        ("127.0.0.2", "192.0.2.1"),
    ]:
        form = f"username=rater&password={source}{claimed}{proxy.port}".encode()
        assert proxy.send_form(form, {"X-Forwarded-For": claimed}, source=source)[0] == 200
    first, second, third = site.query("SELECT client FROM survey_attempt ORDER BY id")
    assert first == second != third


def test_a_large_upload_passes_and_tagrec_words_the_refusal_of_a_large_form(proxy, site):
    file = b'--b\r\nContent-Disposition: form-data; name="file"; filename="%d.csv"\r\n\r\n' % proxy.port
    headers = {"Authorization": f"Token {site.token}", "Content-Type": "multipart/form-data; boundary=b"}
    status, text = proxy.ask("POST", "/api/v1/imports/", file + b"0" * 3 * 10**6 + b"\r\n--b--\r\n", headers)
    assert status < 300, text
    status, text = proxy.send_form(b"0" * 2_700_000)
    assert status == 413 and "limit of 2.5 MB" in text


def test_the_proxy_closes_an_idle_connection_before_the_site_does(proxy):
    assert int(KEEP_ALIVE[1]) < IDLE_SECONDS and f"after {IDLE_SECONDS} seconds of silence" in GUIDE
    proxy.ask("GET", "/healthz")
    if proxy.keeps_connections:
        assert proxy.connections_to_site()
    wait_for(lambda: not proxy.connections_to_site())  # which gives up before IDLE_SECONDS
