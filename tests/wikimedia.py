"""A stand-in for Wikidata and Wikipedia on a loopback port, with made-up films in the real services' shapes.

The fixture `wikimedia` points this process at it. For another process, pass on its `environment`.
"""

import gzip
import json
import re
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest

from survey.services.catalogue.lookups import client

ENTITY = "http://www.wikidata.org/entity/"
SUMMARIES = "/api/rest_v1/page/summary/"
NAMED = {
    "directors": "P57",
    "cast": "P161",
    "voices": "P725",
    "genres": "P136",
    "subjects": "P921",
    "countries": "P495",
    "languages": "P364",
}


def claim(value, rank="normal"):
    """`None` is Wikidata's "unknown value"."""
    snak = (
        {"snaktype": "somevalue"} if value is None else {"snaktype": "value", "datavalue": {"value": value}}
    )
    return {"mainsnak": snak, "type": "statement", "rank": rank}


def item(number):
    return {"entity-type": "item", "numeric-id": number, "id": f"Q{number}"}


def date(year, precision=9):
    return {"time": f"+{year}-00-00T00:00:00Z", "precision": precision, "calendarmodel": f"{ENTITY}Q1985727"}


def answer(status, body=b"", **headers):
    def send(handler):
        handler.send_response(status)
        for name, value in headers.items():
            handler.send_header(name.replace("_", "-"), str(value))
        handler.end_headers()
        handler.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    return send


def refuses(seconds=60):
    return answer(429, b"You are making too many requests.", Retry_After=seconds)


def lags(seconds=5):
    error = {"code": "maxlag", "info": "Waiting for a database server: 7 seconds lagged.", "lag": 7}
    return answer(200, {"error": error}, Retry_After=seconds)


def hangs(handler):
    """Until `released` is set. Then it answers as usual."""
    handler.server.hanging.set()
    handler.server.released.wait()
    handler.answer_as_usual()


def drips(start):
    def send(handler):
        handler.wfile.write(start)
        while not handler.server.released.wait(0.02):
            handler.wfile.write(b" ")

    return send


RUBBISH = {
    "a page": answer(200, b"<html>Our servers are under maintenance</html>"),
    "a list": answer(200, [1]),
    "another shape": answer(200, {"query": {"search": 1}, "entities": [], "type": 1}),
    "no text": answer(200, b"\xff\xfe\xfd"),
    "deep": answer(200, b"[" * 100_000),
    "bad gzip": answer(200, b"{}", Content_Encoding="gzip"),
    "an error": answer(200, {"error": {"code": "<b>internal</b>"}}),
    "a crash": answer(500),
    "forbidden": answer(403),
    "not http": lambda handler: handler.wfile.write(b"hello\r\n"),
    "nothing": lambda handler: None,
}


@dataclass
class Asked:
    path: str
    query: dict
    headers: dict


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, url = self.server, urlsplit(self.path)
        self.asked = Asked(unquote(url.path), dict(parse_qsl(url.query)), dict(self.headers))
        server.asked.append(self.asked)
        with suppress(ConnectionError):
            faults = [fault for words, fault in server.faults.items() if words in unquote(self.path)]
            (faults[0] if faults else Handler.answer_as_usual)(self)

    def answer_as_usual(self):
        path, query, status = self.asked.path, self.asked.query, 200
        if path == "/w/api.php":
            body = self.server.search(query) if query["action"] == "query" else self.server.read(query)
        elif not (body := self.server.summaries.get(path.removeprefix(SUMMARIES))):
            status, body = 404, {"status": 404, "type": "Internal error"}
        if "gzip" in self.headers.get("Accept-Encoding", ""):
            answer(status, gzip.compress(json.dumps(body).encode()), Content_Encoding="gzip")(self)
        else:
            answer(status, body)(self)

    def log_message(self, *args):
        pass


class Wikimedia(ThreadingHTTPServer):
    """`faults` maps words of an address to what is done in place of answering it. "" matches every one."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.environment = {"TAGREC_WIKIDATA_URL": self.url, "TAGREC_WIKIPEDIA_URL": self.url}
        self.entities, self.summaries, self.redirects, self.faults, self.asked = {}, {}, {}, {}, []
        self.hanging, self.released = threading.Event(), threading.Event()
        self._numbers, self._named = count(900_001), {}

    def add(self, label, language="en"):
        key = f"Q{next(self._numbers)}"
        labels = {language: {"language": language, "value": label}}
        self.entities[key] = {
            "type": "item",
            "id": key,
            "labels": labels,
            "aliases": {},
            "claims": {},
            "sitelinks": {},
        }
        return self.entities[key]

    def add_film(
        self, title, year=None, *, imdb=None, tmdb=None, kind=11424, minutes=None, synopsis="", **names
    ):
        """Gives the entity, for further changes. `names` are lists of labels, under the keys of NAMED."""
        film = self.add(title)
        duration = minutes and {"amount": f"+{minutes}", "unit": f"{ENTITY}Q7727"}
        values = {
            "P31": item(kind),
            "P577": year and date(year),
            "P345": imdb,
            "P4947": tmdb,
            "P2047": duration,
        }
        film["claims"] = {name: [claim(value)] for name, value in values.items() if value}
        for name, labels in names.items():
            for label in set(labels) - self._named.keys():
                self._named[label] = int(self.add(label, "mul" if name == "cast" else "en")["id"][1:])
            film["claims"][NAMED[name]] = [claim(item(self._named[label])) for label in labels]
        if synopsis:
            article = f"{title} ({year} film)"
            film["sitelinks"] = {"enwiki": {"site": "enwiki", "title": article, "badges": []}}
            name = article.replace(" ", "_")
            self.summaries[name] = {
                "type": "standard",
                "wikibase_item": film["id"],
                "extract": synopsis,
                "content_urls": {"desktop": {"page": f"https://en.wikipedia.org/wiki/{name}"}},
            }
        return film

    def search(self, query):
        if len(query["srsearch"]) > 300:
            return {"error": {"code": "cirrussearch-query-too-long"}}
        words, _, statements = query["srsearch"].partition("haswbstatement:")
        wanted = [statement.split("=") for statement in statements.split("|")]

        def matches(entity):
            text = json.dumps([entity["labels"], entity["aliases"]], ensure_ascii=False).lower()
            return set(re.findall(r"\w+", words)) <= set(re.findall(r"\w+", text)) and any(
                f'"{value}"' in json.dumps(entity["claims"].get(name)) for name, value in wanted
            )

        hits = [
            {"ns": 0, "title": key, "pageid": 1} for key, entity in self.entities.items() if matches(entity)
        ]
        found = {"searchinfo": {"totalhits": len(hits)}, "search": hits[: int(query.get("srlimit", 10))]}
        return {"batchcomplete": True, "query": found}

    def read(self, query):
        keys, parts = query["ids"].split("|"), ["type", "id", *query["props"].split("|")]
        if len(keys) > 50:
            return {"error": {"code": "toomanyvalues"}}
        found = {}
        for key in keys:
            if int(key[1:]) > 10**9:
                return {"error": {"code": "no-such-entity", "id": key}}
            entity = self.entities.get(self.redirects.get(key, key))
            found[key] = (
                {part: entity.get(part, {}) for part in parts} if entity else {"id": key, "missing": ""}
            )
            if key in self.redirects:
                found[key]["redirects"] = {"from": key, "to": self.redirects[key]}
        return {"entities": found, "success": 1}


@contextmanager
def running():
    with Wikimedia() as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.released.set()
            server.shutdown()


@pytest.fixture
def wikimedia(settings, monkeypatch):
    """Lookups are still off: `switch.turn_on` is the test's to call."""
    monkeypatch.setattr(client, "SECONDS_APART", 0)
    with running() as server:
        settings.WIKIDATA_URL = settings.WIKIPEDIA_URL = server.url
        yield server
