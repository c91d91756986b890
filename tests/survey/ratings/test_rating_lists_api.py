import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from recommender import registry
from survey.models import Item, Rating
from survey.services.catalogue import film_editing
from survey.services.ratings.rating_lists import MOST_RATINGS

RATINGS, PICKS = "/api/v1/ratings/", "/api/v1/recommendations/"


def post(api, address, entries, **more):
    return api.post(address, {"ratings": entries, **more}, format="json")


def test_ten_thousand_ratings_take_one_version_and_the_queries_of_two(api, rater):
    items = Item.objects.bulk_create(Item(title=str(number)) for number in range(10_000))
    api.put(f"{RATINGS}{items[0].pk}/", {"stars": 1})
    counts = []
    for some, stars in ((items[:2], 2), (items, 4.5)):
        with CaptureQueriesContext(connection) as queries:
            answer = post(api, RATINGS, [{"item": item.pk, "stars": stars} for item in some])
        assert answer.json() == {"saved": len(some)}
        counts.append(len(queries))
    rater.refresh_from_db()
    assert (counts[0], rater.version, rater.ratings.filter(stars=4.5).count()) == (counts[1], 3, 10_000)


@pytest.mark.parametrize(
    ("wrong", "path"),
    [
        ({"item": 2**62, "stars": 3}, "ratings.1.item"),
        ({"item": 2**64, "stars": 3}, "ratings.1.item"),
        ({"imdb_id": "tt0000007", "stars": 3}, "ratings.1.imdb_id"),  # the first entry's film
        ({"imdb_id": "tt0000008", "stars": 3}, "ratings.1.imdb_id"),
        ({"item": 1, "stars": 3.2}, "ratings.1.stars"),
        ({"item": 1, "stars": 3, "rated_at": "2999-01-01T00:00Z"}, "ratings.1.rated_at"),
        ({"stars": 3}, "ratings.1"),
        (None, "ratings.1"),
    ],
)
def test_one_wrong_entry_is_named_and_nothing_is_saved(api, wrong, path):
    film = Item.objects.create(title="Heat", imdb_number=7)
    answer = post(api, RATINGS, [{"item": film.pk, "stars": 4}, wrong])
    assert (answer.status_code, list(answer.json()["fields"])) == (400, [path])
    assert not Rating.objects.exists()


def test_the_limit_is_stated(api):
    assert "20,000" in post(api, RATINGS, [{}] * (MOST_RATINGS + 1)).json()["detail"]


def test_listed_ratings_can_be_posted_back_with_their_dates(api, films):
    given = [
        {"item": films[1].pk, "stars": 4.0, "rated_at": "2001-02-03T04:05:06Z"},
        {"item": films[2].pk, "stars": 0.5, "rated_at": None},
    ]
    post(api, RATINGS, given)
    assert api.get(RATINGS).json()["results"] == given
    assert api.get(RATINGS, {"order": "stars"}).json()["results"] == given[::-1]


@pytest.mark.parametrize("algorithm", [registry.DEFAULT, "enriched", "user-knn"])
def test_a_posted_list_writes_nothing_and_gets_what_storing_it_would(api, films, algorithm):
    entries = [{"item": films[film].pk, "stars": stars} for film, stars in ((4, 1), (1, 5), (2, 4))]
    before = api.get(PICKS, {"algorithm": algorithm}).json()
    with CaptureQueriesContext(connection) as queries:
        guessed = post(api, PICKS, entries, algorithm=algorithm).json()
    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}
    assert api.get(PICKS, {"algorithm": algorithm}).json() == before != guessed
    post(api, RATINGS, entries)
    assert guessed["results"]
    assert api.get(PICKS, {"algorithm": algorithm}).json() == guessed
    assert post(api, f"{PICKS}?algorithm={algorithm}", []).json() == before


def test_a_posted_list_takes_filters_and_a_brand_new_film(api, films):
    api.get(PICKS)
    for number in (1, 2):
        film_editing.save(Item(title=f"New {number}", imdb_number=number), ["Western"], ["dust"])
    answer = post(api, f"{PICKS}?genre=Western", [{"imdb_id": "tt0000001", "stars": 5}]).json()
    assert [pick["item"]["title"] for pick in answer["results"]] == ["New 2"]
