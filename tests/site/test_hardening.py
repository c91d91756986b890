"""One real server: what it counts, what it logs, what it refuses, and how it bears slow clients."""

import io
import json
import re
import socket
import sqlite3
import struct
import zipfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from urllib.error import HTTPError
from urllib.parse import urlencode, urlsplit

import psutil
import pytest
from django.core.files.base import ContentFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from PIL import Image

from tagrec_site import web
from tests.site.installation import Site, Visitor
from tests.site.processes import wait_for

SECRET = "not-to-be-logged-0123456789"
HEADROOM = 300 * 2**20


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("hardening"))
    site.env["TAGREC_METRICS_TOKEN"] = SECRET
    site.begin_with("migrate")
    site.server = site.serve()
    site.port = urlsplit(site.server.address).port
    site.admin = Visitor(site.server.address)
    site.admin.fetch(urlsplit(site.run("add_user", "owner", "--admin").stdout.split()[-1]).path)
    form = urlencode({"new_password1": SECRET, "new_password2": SECRET}).encode()
    site.admin.fetch("/password/set/MQ/set-password/", form)
    yield site
    site.stop()


def test_requests_are_counted_across_the_web_processes(served):
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(lambda _: Visitor(served.server.address).fetch("/healthz"), range(120)))
    for _ in range(6):
        text = Visitor(served.server.address).fetch("/metrics", headers={"Authorization": f"Bearer {SECRET}"})
        assert 'tagrec_requests_total{method="GET",route="/healthz",status="200"} 120.0' in text
        assert 'tagrec_request_seconds_count{route="/healthz"} 120.0' in text


@pytest.mark.parametrize(
    ("path", "logged_in", "limit"),
    [
        ("/login/", False, 2.5),
        ("/import/", False, 2.5),
        ("/admin/survey/item/upload/", False, 2.5),
        ("/api/v1/imports/", True, 20),
        ("/import/", True, 20),
        ("/admin/survey/item/add/", True, 10),
        ("/admin/survey/item/upload/", True, 500),
    ],
)
@pytest.mark.parametrize("sent", ["not at all", "whole", "in chunks without end"])
def test_a_large_body_is_refused_by_the_limit_of_its_form_and_sender(served, path, logged_in, limit, sent):
    if limit > 20 and sent != "not at all":
        path, limit = "/admin/survey/item/", 2.5  # the same rule, without sending half a gigabyte
    cookies = {c.name: c.value for c in served.admin.cookies if logged_in or c.name == "csrftoken"}
    size = int((limit + 3) * 10**6)
    framing, body = {
        "not at all": ({"Content-Length": str(size)}, None),
        "whole": ({"Content-Length": str(size)}, b"0" * size),
        "in chunks without end": ({"Transfer-Encoding": "chunked"}, b"%x\r\n" % 10**9 + b"0" * size),
    }[sent]
    headers = framing | {
        "Content-Type": MULTIPART_CONTENT,
        "Cookie": "; ".join(f"{name}={value}" for name, value in cookies.items()),
    }
    with closing(HTTPConnection("127.0.0.1", served.port, timeout=20)) as connection:
        connection.request("POST", path, body, headers)
        response = connection.getresponse()
        assert response.status == 413
        assert f"limit of {limit} MB" in response.read().decode()


def test_an_export_is_stored_only_for_a_token_that_exists(served):
    body = encode_multipart(BOUNDARY, {"file": ContentFile(b"0" * 3 * 10**6, "ratings.csv")})
    headers = {"Content-Type": MULTIPART_CONTENT}
    with closing(HTTPConnection("127.0.0.1", served.port, timeout=20)) as connection:
        stranger = {"Content-Length": str(len(body)), "Authorization": "Token unknown"}
        connection.request("POST", "/api/v1/imports/", headers=headers | stranger)
        assert connection.getresponse().status == 401
    owner = Visitor(served.server.address, served.run("token", "owner").stdout.split()[-1])
    assert json.loads(owner.fetch("/api/v1/imports/", iter([body[:99], body[99:]]), headers=headers))["id"]


def test_a_chunked_form_is_read(served):
    visitor = Visitor(served.server.address)
    visitor.fetch("/login/")
    visitor.fetch("/login/", iter([b"username=ow", f"ner&password={SECRET}".encode()]))
    assert json.loads(visitor.fetch("/api/v1/account/"))["username"] == "owner"


def test_an_address_past_the_limit_is_refused_as_the_manual_says(served):
    with socket.create_connection(("127.0.0.1", served.port)) as client:
        client.sendall(b"GET /api/v1/items/?q=" + b"x" * 64 * 1024 + b" HTTP/1.1\r\n\r\n")
        answer = client.makefile("rb").read()
    assert answer.split()[1] == b"431" and b"text/plain" in answer


LARGE_FILE = b"GET /static/drf_spectacular_sidecar/swagger-ui-dist/swagger-ui-bundle.js HTTP/1.1\r\n"
FORM = b"POST /login/ HTTP/1.1\r\nHost: localhost\r\nCookie: csrftoken=" + b"x" * 32 + b"\r\n"
FORM += b"Content-Type: application/x-www-form-urlencoded\r\n"


@pytest.mark.parametrize(
    "start",
    [
        pytest.param(b"", id="silent"),
        pytest.param(FORM, id="in headers"),
        pytest.param(FORM + b"Content-Length: 100\r\n\r\nusername=", id="in a body"),
        pytest.param(FORM + b"Transfer-Encoding: chunked\r\n\r\n9\r\nuser", id="in a chunk"),
        pytest.param(FORM + b"Content-Length: 100000000\r\n\r\nusername=", id="after a refusal"),
        pytest.param((LARGE_FILE + b"Host: localhost\r\n\r\n") * 30, id="not reading"),
    ],
)
def test_200_stalled_connections_keep_nobody_waiting(served, start):
    with ExitStack() as stack:
        for _ in range(200):
            stalled = stack.enter_context(socket.socket())
            stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
            stalled.connect(("127.0.0.1", served.port))
            stalled.sendall(start)
        if start.startswith(LARGE_FILE):
            assert stalled.recv(12) == b"HTTP/1.1 200"
        for _ in range(2 * web.THREADS):
            assert "password" in Visitor(served.server.address).fetch("/login/")


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_AS"), reason="this system cannot cap a running process")
def test_what_would_unpack_past_a_memory_cap_is_refused_by_its_limit(served):
    def send(path, **files):
        body = encode_multipart(BOUNDARY, files)
        return served.admin.fetch(path, body, headers={"Content-Type": MULTIPART_CONTENT})

    def refusal_of(export):
        started = json.loads(send("/api/v1/imports/", file=export))
        return wait_for(lambda: json.loads(served.admin.fetch(f"/api/v1/imports/{started['id']}/"))["error"])

    packed, picture = io.BytesIO(), io.BytesIO()
    with (
        zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("ratings.csv", "w") as member,
    ):
        for _ in range(HEADROOM // 2**20 + 50):
            member.write(b"0" * 2**20)
    Image.new("RGB", (1, 1)).save(picture, "PNG")
    png = bytearray(picture.getvalue())
    png[16:24] = struct.pack(">II", 12_000, 12_000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))

    assert refusal_of(ContentFile(b"nothing", "warm-up.csv"))
    for process in served.server.children(recursive=True):
        process.rlimit(psutil.RLIMIT_AS, (process.memory_info().vms + HEADROOM, psutil.RLIM_INFINITY))
    assert "20 MB" in refusal_of(ContentFile(packed.getvalue(), "export.zip"))
    assert "25 megapixels" in send("/admin/survey/item/add/", upload=ContentFile(bytes(png), "poster.png"))
    # Above the limit for ordinary requests, and below this form's.
    assert "not a whole JPEG" in send(
        "/admin/survey/item/add/", upload=ContentFile(b"0" * 4 * 10**6, "a.png")
    )
    for process in served.server.children(recursive=True):
        process.rlimit(psutil.RLIMIT_AS, (psutil.RLIM_INFINITY, psutil.RLIM_INFINITY))


def test_logs_hold_no_links_or_tokens(served):
    links = [f"/password/set/MQ/{SECRET}/", f"/invitation/{SECRET}/", f"/study/join/{SECRET}/"]
    links.append(f"/setup/claim/{SECRET}/")
    stranger, before = Visitor(served.server.address, SECRET), len(served.server.output)
    for link in links:
        with pytest.raises(HTTPError, match="403"):  # Django logs the path of a form without its CSRF token
            stranger.fetch(link, b"")
    for garbled in [f"GET {links[0]}\r\n\r\n", f"GET / HTTP/1.1\r\nAuthorization Token {SECRET}\r\n\r\n"]:
        with socket.create_connection(("127.0.0.1", served.port)) as connection:
            connection.sendall(garbled.encode())
            assert b"400" in connection.recv(100)
    with closing(sqlite3.connect(served.data / "tagrec.sqlite3", timeout=20)) as database:
        database.execute("ALTER TABLE survey_apitoken RENAME TO missing")
        with pytest.raises(HTTPError, match=r"50\d"):
            stranger.fetch("/api/v1/ratings/")
        database.execute("ALTER TABLE missing RENAME TO survey_apitoken")
    log = served.server.output[before:]
    assert len(re.findall(r"(?:set|invitation|join|claim)/…", log)) == len(links)
    assert "survey_apitoken" in log and SECRET not in served.server.output
