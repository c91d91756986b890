import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from recommender.errors import InputError
from recommender.readers import read_dataset
from recommender.readers.datasets import download as downloads


@pytest.fixture
def fetch(tmp_path, monkeypatch):
    """Downloads from a local server that gives the stated answer."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def serve_and_download(body, status=200, length=None, stall=False):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(status if self.path == "/ml-latest-small.zip" else 400)
                self.send_header("Content-Length", length or len(body))
                self.end_headers()
                self.wfile.write(body)
                if stall:
                    self.rfile.read(1)  # until the client hangs up

        with HTTPServer(("127.0.0.1", 0), Handler) as server:
            threading.Thread(target=server.handle_request, daemon=True).start()
            address = f"http://127.0.0.1:{server.server_port}"
            return downloads.download("ml-latest-small", tmp_path, base_url=address)

    return serve_and_download


def test_a_downloaded_data_set_can_be_read(fetch):
    body = io.BytesIO()
    with zipfile.ZipFile(body, "w") as archive:
        archive.writestr("ml-latest-small/movies.csv", "movieId,title\n1,Heat (1995)\n")
    assert read_dataset(fetch(body.getvalue())).catalogue.titles == ["Heat"]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ({"status": 404}, "answered 404"),
        ({}, "not a zip"),
        ({"length": 100}, "closed after 6 of 100 bytes"),
        ({"length": 10**10}, "larger than the limit"),
        ({"length": 100, "stall": True}, "timed out"),
    ],
)
def test_a_failure_is_explained_and_keeps_the_earlier_file(fetch, tmp_path, monkeypatch, answer, message):
    if "stall" in answer:
        monkeypatch.setattr(downloads, "TIMEOUT_SECONDS", 0.2)
    (tmp_path / "ml-latest-small.zip").write_text("earlier")
    with pytest.raises(InputError, match=message):
        fetch(b"<html>", **answer)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_an_unknown_name_lists_the_known_ones(tmp_path):
    with pytest.raises(InputError, match="Choose from: ml-latest-small"):
        downloads.download("ml-huge", tmp_path)
