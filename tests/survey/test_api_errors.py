import json

import pytest
from django.core.cache import cache
from rest_framework.test import APIClient

from survey.api import throttles
from survey.services.catalogue import browse

API, JSON = "/api/v1", "application/json"


def shape(answer):
    assert answer["Content-Type"] == JSON
    assert list(answer.json()) == ["detail", "code", "fields"]
    return answer.status_code, answer.json()["code"]


@pytest.mark.parametrize(
    ("method", "address", "body", "kind", "expected"),
    [
        ("GET", "/api/v2/x", "", JSON, (404, "not_found")),
        ("GET", f"{API}/items/{'9' * 30}/", "", JSON, (404, "not_found")),
        ("PUT", f"{API}/items/", "", JSON, (405, "method_not_allowed")),
        ("POST", f"{API}/docs/", "", JSON, (405, "method_not_allowed")),
        ("POST", f"{API}/schema/", "", JSON, (405, "method_not_allowed")),
        ("POST", f"{API}/ratings/", "a", "text/plain", (415, "unsupported_media_type")),
        ("POST", f"{API}/ratings/", "{}", f"{JSON}; charset=utf-7", (415, "unsupported_media_type")),
        ("POST", f"{API}/ratings/", "{", JSON, (400, "parse_error")),
        pytest.param("POST", f"{API}/ratings/", "[" * 100_000, JSON, (400, "parse_error"), id="deep"),
        pytest.param("POST", f"{API}/ratings/", " " * 2_700_000, JSON, (413, "too_large"), id="large"),
        pytest.param("GET", f"{API}/items/?{'a=1&' * 1001}", "", JSON, (400, "invalid"), id="parameters"),
    ],
)
def test_every_error_has_the_one_shape(api, method, address, body, kind, expected):
    assert shape(api.generic(method, address, body, kind)) == expected


def test_a_missing_csrf_token_and_a_crash_have_it_too(rater, monkeypatch):
    client = APIClient(enforce_csrf_checks=True, raise_request_exception=False)
    client.force_login(rater)
    assert shape(client.put(f"{API}/steering/", {"adventure": 1})) == (403, "permission_denied")
    monkeypatch.setattr(browse, "find", lambda *args, **kwargs: 1 / 0)
    assert shape(client.get(f"{API}/items/")) == (500, "server_error")


def test_a_missing_slash_keeps_the_method(api):
    assert api.post(f"{API}/ratings").status_code == 308


@pytest.mark.parametrize("value", ["a\0b", "\ud800", 2**63, -(2**63) - 1, 10**400], ids=range(5))
def test_no_parameter_or_field_crashes_on_what_a_database_cannot_hold(client_as, films, value):
    admin = client_as("admin")
    schema = json.loads(admin.get(f"{API}/schema/?format=json").content)
    quoted, tried = "%ED%A0%80" if value == "\ud800" else str(value).replace("\0", "%00"), 0
    valid = {"item": films[1].pk, "tag": "x", "lean": "more", "title": "x", "ratings": [], "username": "x"}
    for path, operations in schema["paths"].items():
        address = path.format(id=films[1].pk, item_id=films[1].pk)
        assert admin.options(address).status_code == 200
        for method, operation in operations.items():
            asked = [part["name"] for part in operation.get("parameters", []) if part["in"] == "query"]
            requests = [(f"{address}?{name}={quoted}", "") for name in asked]
            if "{" in path:
                requests.append((path.format(id=quoted, item_id=quoted), ""))
            if body := operation.get("requestBody", {}).get("content", {}).get(JSON):
                fields = schema["components"]["schemas"][body["schema"]["$ref"].split("/")[-1]]["properties"]
                for name, field in fields.items():
                    given = [value] if field.get("type") == "array" else value
                    requests.append((address, json.dumps(valid | {name: given})))
            for target, sent in requests:
                assert admin.generic(method.upper(), target, sent, JSON).status_code < 500
            tried += len(requests)
    assert tried > 100


@pytest.fixture
def clock(monkeypatch):
    now = [0.0]
    cache.clear()
    monkeypatch.setattr(throttles.PerUser, "timer", lambda self: now[0])
    for throttle in (throttles.PerUser, throttles.PerStranger):
        monkeypatch.setattr(throttle, "rate", "2/minute")
    return now


def test_a_person_over_the_rate_waits_and_others_do_not(api, client_as, clock):
    assert [api.get(f"{API}/account/").status_code for _ in range(2)] == [200, 200]
    clock[0] = 20
    refused = api.get(f"{API}/account/")
    assert (shape(refused), refused["Retry-After"]) == ((429, "throttled"), "40")
    assert refused.json()["detail"].startswith("The limit is 2 requests a minute.")
    assert client_as("rater").get(f"{API}/account/").status_code == 200
    clock[0] = 60
    assert api.get(f"{API}/account/").status_code == 200


def test_strangers_and_wrong_tokens_are_throttled_but_not_a_good_token_beside_them(api, clock):
    wrong, nobody = APIClient(headers={"Authorization": "Token wrong"}), APIClient()
    assert [client.get(f"{API}/account/").status_code for client in (wrong, nobody)] == [401, 401]
    for refused in (wrong.get(f"{API}/account/"), nobody.get(f"{API}/schema/")):
        assert (shape(refused), refused["Retry-After"]) == ((429, "throttled"), "60")
    assert api.get(f"{API}/account/").status_code == 200


def test_throttling_costs_no_query(api, django_assert_num_queries):
    with django_assert_num_queries(1):  # the token's owner
        api.get(f"{API}/account/")
