import pytest
from rest_framework.test import APIClient

from recommender.errors import InputError
from survey.models import Item, Unseen, User
from survey.services import start
from survey.services.engine import changes
from survey.services.people import accounts
from survey.services.ratings import own_tags, saving

API = "/api/v1"


def test_answering_every_question_covers_the_catalogue_once(api, films):
    asked = []
    while items := api.get(f"{API}/start/").json()["items"]:
        (film,) = items
        assert film["id"] not in asked
        asked.append(film["id"])
        if len(asked) % 3:
            assert api.put(f"{API}/unseen/{film['id']}/").status_code == 204
        else:
            api.put(f"{API}/ratings/{film['id']}/", {"stars": 4}, format="json")
    assert len(asked) == len(films)
    assert api.get(f"{API}/start/").json()["progress"] == {
        "answered": 12,
        "rated": 4,
        "goal": 4,
        "done": True,
    }


def test_unseen_can_be_repeated_and_taken_back_and_is_personal(api, films, rater):
    (first,) = start.next_films(rater)
    start.skip(other := User.objects.create_user("other"), first)
    assert start.next_films(rater) == [first]
    assert [api.put(f"{API}/unseen/{first.pk}/").status_code for _ in range(2)] == [204, 204]
    assert first not in start.next_films(rater, 50)
    assert start.progress(rater) == start.Progress(answered=1, rated=0, goal=10)
    assert [api.delete(f"{API}/unseen/{first.pk}/").status_code for _ in range(2)] == [204, 204]
    assert start.next_films(rater) == [first]
    assert Unseen.objects.get().user == other


def test_a_rating_overrules_unseen_and_is_never_lost_to_it(api, films, rater):
    start.skip(rater, films[1])
    saving.rate(rater, films[1], 4)
    assert start.progress(rater) == start.Progress(answered=1, rated=1, goal=10)
    refused = api.put(f"{API}/unseen/{films[1].pk}/")
    assert refused.status_code == 400
    assert "Clear the rating" in refused.json()["detail"]
    assert rater.ratings.get().stars == 4


def test_retired_and_tagged_films_are_not_asked_about(films, rater):
    retired, tagged, *rest = start.next_films(rater, 50)
    Item.objects.filter(pk=retired.pk).update(retired=True)
    changes.catalogue_changed()
    own_tags.add(rater, tagged, "a new word")
    assert set(start.next_films(rater, 50)) == set(rest)


def test_an_unseen_film_is_still_recommended(films, rater, scores):
    saving.rate(rater, films[1], 5)
    before = scores(rater, "popular")
    start.skip(rater, Item.objects.get(title=next(iter(before))))
    assert scores(rater, "popular") == before


def test_a_site_without_films_asks_nothing(api):
    progress = {"answered": 0, "rated": 0, "goal": 0, "done": True}
    assert api.get(f"{API}/start/").json() == {"items": [], "progress": progress}


def test_answers_go_with_the_account(films, rater):
    start.skip(rater, films[1])
    accounts.erase(User.objects.filter(pk=rater.pk))
    assert not Unseen.objects.exists()


@pytest.mark.parametrize("count", ["0", "51", "many", "1.5"])
def test_a_bad_count_is_refused_by_name(api, count):
    response = api.get(f"{API}/start/?count={count}")
    assert (response.status_code, list(response.json()["fields"])) == (400, ["count"])


def test_the_service_states_its_limit(rater):
    with pytest.raises(InputError, match="1 to 50"):
        start.next_films(rater, 51)


def test_unknown_films_and_strangers_are_refused(api, films):
    assert api.put(f"{API}/unseen/{10**30}/").status_code == 404
    assert APIClient().get(f"{API}/start/").status_code == 401
    assert APIClient().put(f"{API}/unseen/{films[1].pk}/").status_code == 401
