import json
import threading
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
from django.core.management import call_command
from django.utils import timezone

from recommender.errors import InputError
from survey.models import Item, Job, Tag
from survey.services import jobs, tags, tmdb, tmdb_client

SHORT_KEY, LONG_KEY = "ab12" * 8, "stand-in.read.token"
ANSWERS = {
    "/3/configuration": {"images": {"secure_base_url": "https://images.test/", "poster_sizes": ["w342"]}},
    "/3/find/tt0000002": {"movie_results": [{"id": 2}]},
} | {
    f"/3/movie/{n}": {
        "imdb_id": f"tt000000{n}",
        "poster_path": f"/{n}.jpg",
        "keywords": {"keywords": [{"id": n, "name": f"Word {n}"}]},
    }
    for n in (1, 2, 3)
}


class StandIn(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        self.server.asked.append(url.path)
        known = parse_qs(url.query).get("api_key") == [SHORT_KEY]
        known |= self.headers["Authorization"] == f"Bearer {LONG_KEY}"
        status, wait = (self.server.faults.get(url.path) or [(200 if url.path in ANSWERS else 404, 0)]).pop()
        self.send_response(status if known else 401)
        self.send_header("Retry-After", str(wait))
        self.end_headers()
        self.wfile.write(json.dumps(ANSWERS.get(url.path)).encode())

    def log_message(self, *args):
        pass


@pytest.fixture(autouse=True)
def server(db, settings):
    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.asked, server.faults = [], {}
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        settings.TMDB_URL, settings.TMDB_KEY = f"http://127.0.0.1:{server.server_port}/3", SHORT_KEY
        yield server
        server.shutdown()


def film(**fields):
    return Item.objects.create(title="A film", **fields)


def shown(item):
    item.refresh_from_db()
    return item.poster_url, tags.of_film(item)


@pytest.mark.parametrize("key", [SHORT_KEY, LONG_KEY])
def test_only_what_is_missing_is_filled(settings, key):
    settings.TMDB_KEY = key
    by_tmdb, by_imdb, unknown = film(tmdb_id=1), film(imdb_number=2), film(tmdb_id=9)
    edited = film(tmdb_id=3, image_url="https://own.test/i")
    by_imdb.tags.add(Tag.objects.create(name="own"))
    assert tmdb.fetch() == {"asked": 4, "unknown": 1, "posters": 2, "keywords": 2}
    assert shown(by_tmdb) == ("https://images.test/w342/1.jpg", ["word 1"])
    assert shown(by_imdb) == ("https://images.test/w342/2.jpg", ["own"])
    assert shown(edited) == ("https://own.test/i", ["word 3"])
    assert shown(unknown) == ("", [])


def test_the_imdb_id_overrules_a_tmdb_id_of_another_film():
    item = film(tmdb_id=1, imdb_number=2)
    call_command("fetch_posters")
    assert shown(item)[1] == ["word 2"]


def test_it_waits_as_long_as_it_is_told(server, monkeypatch):
    pauses, sleep = [], tmdb_client.time.sleep
    monkeypatch.setattr(tmdb_client, "FIRST_BACKOFF_SECONDS", 0)
    monkeypatch.setattr(tmdb_client.time, "sleep", lambda seconds: (pauses.append(seconds), sleep(seconds)))
    server.faults["/3/movie/1"] = [(429, 1)]
    film(tmdb_id=1)
    assert tmdb.fetch()["posters"] == 1 and max(pauses) > 1 / tmdb_client.REQUESTS_PER_SECOND


def test_a_stopped_run_carries_on_and_its_error_holds_no_key(server, monkeypatch, caplog):
    monkeypatch.setattr(tmdb, "THREADS", 1)
    server.faults["/3/movie/2"] = [(429, 3600)]
    film(tmdb_id=1), film(tmdb_id=2)
    jobs.run(tmdb.start().pk)
    error = Job.objects.get().error
    assert "HTTP 429" in error and SHORT_KEY not in error + caplog.text
    assert tmdb.fetch()["asked"] == 1 and server.asked.count("/3/movie/1") == 1


@pytest.mark.parametrize(("key", "cause"), [("", "Set TAGREC_TMDB_KEY"), ("wrong", "refused the key")])
def test_a_missing_or_wrong_key_is_named(settings, key, cause):
    settings.TMDB_KEY = key
    film(tmdb_id=1)
    with pytest.raises(InputError, match=cause):
        tmdb.fetch()


def test_data_is_credited_renewed_and_never_kept_six_months(admin_client):
    def age(days):
        Item.objects.update(tmdb_fetched=timezone.now() - timedelta(days=days))
        tmdb.renew_or_expire()

    item = film(tmdb_id=1)
    admin_client.post("/admin/survey/item/", {"action": "fetch_posters", "_selected_action": item.pk})
    jobs.run(Job.objects.get().pk)
    assert "not endorsed" in admin_client.get("/account/").text
    Job.objects.all().delete()
    age(151), age(151)
    jobs.run(Job.objects.get().pk)
    assert Job.objects.get().result["asked"] == 1 and shown(item)[1] == ["word 1"]
    age(181)
    assert shown(item) == ("", []) and not Tag.objects.exists()
    assert "not endorsed" not in admin_client.get("/account/").text
