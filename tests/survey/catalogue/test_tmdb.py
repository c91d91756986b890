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
from survey.services.catalogue import tmdb, tmdb_client
from survey.services.operations import jobs
from survey.services.people import roles

FILMS = "/admin/survey/item/"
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
        usual = (200 if url.path in ANSWERS else 404, 0)
        status, wait, *body = (self.server.faults.get(url.path) or [usual]).pop()
        self.send_response(status if known else 401)
        self.send_header("Retry-After", str(wait))
        self.end_headers()
        self.wfile.write(body[0] if body else json.dumps(ANSWERS.get(url.path)).encode())

    def log_message(self, *args):
        pass


@pytest.fixture(autouse=True)
def server(db, settings, monkeypatch):
    monkeypatch.setattr(tmdb_client, "FIRST_BACKOFF_SECONDS", 0)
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
    return item.poster_url


@pytest.mark.parametrize("key", [SHORT_KEY, LONG_KEY])
def test_only_missing_posters_are_filled(settings, key):
    settings.TMDB_KEY = key
    by_tmdb, by_imdb, unknown = film(tmdb_id=1), film(imdb_number=2), film(tmdb_id=9)
    edited = film(tmdb_id=3, image_url="https://own.test/i")
    assert tmdb.fetch() == {"asked": 3, "unknown": 1, "posters": 2, "corrected": 0}
    assert shown(by_tmdb) == "https://images.test/w342/1.jpg"
    assert shown(by_imdb) == "https://images.test/w342/2.jpg"
    assert (shown(edited), shown(unknown), unknown.tmdb_id) == ("https://own.test/i", "", 9)
    assert not Tag.objects.exists()


@pytest.mark.parametrize(
    ("stale", "answers"),
    [(1, []), (9, []), (9, [(500, 0, b'{"status_code": 44}')]), (9, [(500, 0)] * 9)],
    ids=["another film", "gone", "invalid", "broken"],
)
def test_a_stale_tmdb_id_is_corrected_from_the_imdb_id(server, capsys, stale, answers):
    server.faults[f"/3/movie/{stale}"] = list(answers)
    item = film(tmdb_id=stale, imdb_number=2)
    call_command("fetch_posters")
    assert (shown(item), item.tmdb_id) == ("https://images.test/w342/2.jpg", 2)
    assert "TMDB ids corrected: 1." in capsys.readouterr().out


def test_an_invalid_id_is_unknown_and_not_tried_again(server):
    server.faults["/3/movie/9"] = [(500, 0, b'{"status_code": 44}')] * 9
    film(tmdb_id=9)
    assert tmdb.fetch()["unknown"] == server.asked.count("/3/movie/9") == 1


@pytest.mark.parametrize("fault", [(500, 0), (503, 0), (422, 0), (200, 0, b"<html>"), (200, 0, b"[1]")])
def test_one_failing_film_is_named_and_blocks_no_other(server, fault):
    server.faults["/3/movie/1"] = [fault] * 9
    broken, *others = Item.objects.create(title="Heat", tmdb_id=1), film(tmdb_id=2), film(tmdb_id=3)
    with pytest.raises(InputError, match=r"no answer for 1 film.*Heat.*Given a poster: 2"):
        tmdb.fetch()
    assert all(map(shown, others))
    server.faults.clear()
    assert tmdb.fetch()["asked"] == 1 and shown(broken)


def test_an_outage_stops_the_run(server, monkeypatch):
    monkeypatch.setattr(tmdb, "THREADS", 1)
    server.faults = {"/3/movie/1": [(500, 0)] * 9, "/3/configuration": [(500, 0)] * 9 + [(200, 0)]}
    film(tmdb_id=1), film(tmdb_id=2)
    with pytest.raises(InputError, match="not answering"):
        tmdb.fetch()
    assert "/3/movie/2" not in server.asked


@pytest.mark.parametrize("way", ["admin", "api"])
def test_an_editors_correction_of_an_id_replaces_the_poster(admin_client, way):
    def edit(**fields):
        if way == "admin":
            admin_client.post(f"{FILMS}{item.pk}/change/", fields)
        else:
            admin_client.patch(f"/api/v1/staff/films/{item.pk}/", fields, "application/json")

    item = film(tmdb_id=1)
    tmdb.fetch()
    edit(title="Renamed", tmdb_id=1)
    assert shown(item)
    edit(title="Renamed", tmdb_id=3)
    assert not shown(item)
    tmdb.fetch()
    assert shown(item).endswith("/3.jpg")


def test_an_editor_sees_their_own_job_fail_and_tries_again(client, admin_client, rater, settings):
    roles.set_role(rater, roles.Role.EDITOR)
    client.force_login(rater)
    settings.TMDB_KEY, item = "wrong", film(tmdb_id=1)
    page = client.post(FILMS, {"action": "fetch_posters", "_selected_action": item.pk}).url
    job = Job.objects.get()
    assert "<progress" in client.get(page).text and client.get(f"/jobs/{job.pk}/").json()["pending"]
    jobs.run(job.pk)
    assert "refused the key" in client.get(page).text and page in client.get(FILMS).text
    assert admin_client.get(page).status_code == 404
    settings.TMDB_KEY = SHORT_KEY
    client.post(page)
    jobs.run(job.pk)
    assert "Given a poster: 1." in client.get(page).text and page not in client.get(FILMS).text


def test_it_waits_as_long_as_it_is_told(server, monkeypatch):
    pauses, sleep = [], tmdb_client.time.sleep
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


@pytest.mark.parametrize(
    ("fields", "credited"),
    [
        ({"tmdb_image_url": "https://images.test/1.jpg"}, True),
        ({"image_url": "http://image.tmdb.org/t/p/w342/1.jpg"}, True),
        ({"tmdb_image_url": "https://images.test/1.jpg", "image_url": "https://own.test/i"}, False),
        ({"tmdb_image_url": "https://images.test/1.jpg", "upload_digest": "ab"}, False),
        ({}, False),
    ],
)
def test_the_notice_is_wherever_the_images_are(admin_client, fields, credited):
    item, twin = film(**fields), film()
    pages = ["/films/", f"/films/{item.pk}/", "/study/", "/api/v1/items/", f"/api/v1/items/{item.pk}/"]
    for page in [*pages, f"{FILMS}{item.pk}/change/", f"{FILMS}merge/?id={item.pk}&id={twin.pk}"]:
        assert admin_client.get(page).text.count("not endorsed") == credited, page


def test_posters_are_renewed_and_never_kept_six_months():
    def age(days):
        Item.objects.update(tmdb_fetched=timezone.now() - timedelta(days=days))
        tmdb.renew_or_expire()

    item = film(tmdb_id=1)
    tmdb.fetch()
    age(151), age(151)
    jobs.run(Job.objects.get().pk)
    assert Job.objects.get().result["asked"] == 1 and shown(item)
    age(181)
    assert not shown(item) and not tmdb.is_shown()
