"""Writes that begin before a merge, a deletion or an erasure commits, and end after it."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from django.db import connection, transaction
from django.test import Client

from survey.models import Dismissal, Item, Rating, Seen, Tag, Tagging, Unseen, User, Watchlist
from survey.services import catalogue
from survey.services.people import accounts
from survey.services.ratings import own_tags, saving

JSON = {"content_type": "application/json"}
# Each is of one film, on a page and through the API, and makes a row of that model.
WRITES = [
    (Rating, lambda client, pk: client.post(f"/films/{pk}/rate/", {"stars": "4"})),
    (Rating, lambda client, pk: client.put(f"/api/v1/ratings/{pk}/", {"stars": 4}, **JSON)),
    (Rating, lambda client, pk: client.post("/start/", {"item": pk, "answer": "4"})),
    (Seen, lambda client, pk: client.post(f"/films/{pk}/rate/", {"seen": "1"})),
    (Seen, lambda client, pk: client.put(f"/api/v1/seen/{pk}/")),
    (Unseen, lambda client, pk: client.post("/start/", {"item": pk, "answer": "unseen"})),
    (Unseen, lambda client, pk: client.put(f"/api/v1/unseen/{pk}/")),
    (Watchlist, lambda client, pk: client.post(f"/films/{pk}/watch/", {"saved": "1"})),
    (Watchlist, lambda client, pk: client.put(f"/api/v1/watchlist/{pk}/")),
    (Tagging, lambda client, pk: client.post(f"/films/{pk}/", {"tag": "cosy"})),
    (Tagging, lambda client, pk: client.post("/api/v1/taggings/", {"item": pk, "tag": "cosy"}, **JSON)),
    (Dismissal, lambda client, pk: client.post("/steering/", {"dismiss": pk})),
    (Dismissal, lambda client, pk: client.put(f"/api/v1/dismissals/{pk}/")),
]
OTHERS = [
    lambda client, pk: client.post("/api/v1/ratings/", {"ratings": [{"item": pk, "stars": 4}]}, **JSON),
    lambda client, pk: client.put("/api/v1/steering/", {"adventure": 1}, **JSON),
    lambda client, pk: client.post("/account/", {"form": "name", "public_name": "Ann"}),
]
pytestmark = pytest.mark.django_db(transaction=True)


def during(change, pk, requests):
    """Their statuses. Each of the (person, request) has read all that it needs before the change commits."""
    clients, reached = [Client() for _ in requests], threading.Semaphore(0)
    for client, (person, _) in zip(clients, requests, strict=True):
        client.force_login(person)

    def send(client, request):
        with ExitStack() as once:

            def watch(execute, sql, *rest):
                if re.search(r"^\s*(BEGIN|INSERT|DELETE)|UPDATE", sql):
                    once.close()
                return execute(sql, *rest)

            once.callback(reached.release)
            try:
                with connection.execute_wrapper(watch):
                    return request(client, pk).status_code
            finally:
                connection.close()

    with ThreadPoolExecutor(len(requests)) as pool:
        with transaction.atomic():
            change()
            answers = pool.map(send, clients, [request for _, request in requests])
            for _ in requests:
                reached.acquire()
        return list(answers)


@pytest.fixture
def pair():
    return [Item.objects.create(title=title) for title in ("Heat", "Heat again")]


def each_by_someone(requests):
    return [(User.objects.create_user(f"person{n}"), request) for n, request in enumerate(requests)]


def test_a_write_during_a_merge_goes_to_the_film_that_stays(pair):
    keep, gone = pair
    requests = each_by_someone(request for _, request in WRITES)
    assert max(during(lambda: catalogue.merge_films(keep, [gone]), gone.pk, requests)) < 400
    for model in {model for model, _ in WRITES}:
        assert model.objects.filter(item=keep).count() == sum(made is model for made, _ in WRITES), model


def test_a_clear_during_a_merge_is_not_lost(pair, rater):
    keep, gone = pair
    saving.rate(rater, gone, 4)
    clear = [(rater, lambda client, pk: client.delete(f"/api/v1/ratings/{pk}/"))]
    assert during(lambda: catalogue.merge_films(keep, [gone]), gone.pk, clear) == [204]
    assert not rater.ratings.exists()


def test_a_write_to_a_film_that_is_being_deleted_finds_no_film(pair):
    requests = each_by_someone([*(request for _, request in WRITES), OTHERS[0]])
    films = Item.objects.filter(pk=pair[0].pk)
    assert set(during(films.delete, pair[0].pk, requests)) == {404}


def test_tagging_during_the_merge_of_that_tag_gives_the_one_that_stays(pair, rater):
    keep, gone = (Tag.objects.create(name=name, status="approved") for name in ("cozy", "cosy"))
    requests = [(rater, request) for model, request in WRITES if model is Tagging]
    assert max(during(lambda: catalogue.merge_tags(keep, [gone]), pair[0].pk, requests)) < 400
    assert own_tags.own(rater).get().tag == keep


def test_a_write_during_ones_own_erasure_is_asked_to_log_in(pair, rater):
    requests = [(rater, request) for request in (*(request for _, request in WRITES), *OTHERS)]
    assert set(during(lambda: accounts.leave(rater), pair[0].pk, requests)) == {302, 401}
    assert not any(model.objects.exists() for model, _ in WRITES)
