import pytest

from recommender import registry
from survey.models import Genre, Item, User
from survey.services.catalogue import browse
from survey.services.engine import cache, results, schedule
from survey.services.engine.site import Scorer
from survey.services.ratings import own_tags, saving, steering

API = "/api/v1"


def picks(api, **query):
    return api.get(f"{API}/recommendations/", {"page_size": 100, **query}).json()["results"]


def ids(listed):
    return [pick["item"]["id"] for pick in listed]


def films_of(genre):
    return set(Item.objects.filter(genres__tag=genre).values_list("pk", flat=True))


@pytest.fixture
def fan(starter, rater):
    for title in ("The Matrix", "Alien", "Toy Story"):
        saving.rate(rater, Item.objects.get(title=title), 5)


@pytest.mark.parametrize("algorithm", sorted({"enriched", registry.DEFAULT}))
def test_readers_and_workers_give_the_same_steered_and_explained_list(
    fan, api, rater, algorithm, monkeypatch
):
    plain = picks(api, algorithm=algorithm)
    api.post(f"{API}/steering/tags/", {"tag": " Comedy", "lean": "more"}, format="json")
    api.post(f"{API}/steering/tags/", {"tag": "horror", "lean": "never"}, format="json")
    api.put(f"{API}/dismissals/{ids(plain)[0]}/")
    assert api.put(f"{API}/steering/", {"adventure": 1}, format="json").json() == {"adventure": 1}
    steered = picks(api, algorithm=algorithm)
    assert len(steered) == 100
    assert not set(ids(steered)) & {*films_of("horror"), ids(plain)[0]}
    assert len(films_of("comedy") & set(ids(steered))) > len(films_of("comedy") & set(ids(plain)))
    for pick in steered:
        assert sum(reason["value"] for reason in pick["reasons"]) == pytest.approx(pick["score"], abs=1e-4)

    results.refresh(User.objects.values_list("pk", flat=True))
    with monkeypatch.context() as patch:
        patch.delattr(Scorer, "lists")
        cache.clear()
        assert picks(api, algorithm=algorithm) == steered

    assert api.get(f"{API}/steering/tags/").json()["results"][0] == {"tag": "comedy", "lean": "more"}
    assert ids(api.get(f"{API}/dismissals/").json()["results"]) == ids(plain)[:1]
    for path in ("steering/tags/?tag=comedy", "steering/tags/?tag=Horror", f"dismissals/{ids(plain)[0]}/"):
        assert api.delete(f"{API}/{path}").status_code == 204
    api.put(f"{API}/steering/", {"adventure": 0}, format="json")
    assert picks(api, algorithm=algorithm) == plain


def test_filters_apply_before_the_cut(fan, api, rater):
    results.refresh([rater.pk])
    wanted = Item.objects.filter(genres__tag="drama", year__range=(1970, 2010)).exclude(ratings__user=rater)
    listed = ids(picks(api, genre="drama", year_from=1970, year_to=2010))
    assert len(listed) == 100 and set(listed) <= {item.pk for item in wanted}
    assert listed != ids(picks(api))


def test_one_persons_steering_leaves_others_in_the_shard_alone(films, example_user, scores, monkeypatch):
    before = {number: scores(example_user(number), "enriched") for number in range(1, 6)}
    dismissed = next(iter(before[4]))
    steering.dismiss(example_user(4), films[int(dismissed)])
    del before[4][dismissed]
    monkeypatch.setattr("recommender.ranking.blocks.__defaults__", (2,))
    schedule.rebuild_everything()
    for number, expected in before.items():
        assert scores(example_user(number), "enriched") == pytest.approx(expected)


@pytest.mark.parametrize(
    ("method", "path", "body", "cause"),
    [
        ("post", "steering/tags/", {"tag": "my secret", "lean": "more"}, "No film has"),
        ("post", "steering/tags/", {"tag": "ghost", "lean": "lots"}, "lean"),
        ("put", "steering/", {"adventure": 3}, "adventure"),
        ("get", "recommendations/?year_from=2000&year_to=1990", None, "after the last"),
        ("get", "recommendations/?genre=nope", None, "genre"),
    ],
)
def test_bad_steering_names_the_cause(films, example_user, api, method, path, body, cause):
    own_tags.add(example_user(1), films[1], "my secret")
    answer = getattr(api, method)(f"{API}/{path}", body, format="json")
    assert answer.status_code == 400 and cause in answer.json()["detail"]


def test_a_limit_refuses_only_what_is_new(films, api, rater, monkeypatch):
    monkeypatch.setattr(steering, "MOST_DISMISSALS", 1)
    assert [api.put(f"{API}/dismissals/{films[film].pk}/").status_code for film in (1, 1, 2)] == [
        200,
        200,
        400,
    ]
    assert steering.dismissals(rater).count() == 1


def test_a_query_of_punctuation_keeps_the_genre(db):
    genre = Genre.objects.create(name="Comedy")
    Item.objects.create(title="Jaws!")
    Item.objects.create(title="Airplane!").genres.add(genre)
    assert [item.title for item in browse.films(query="!", genre=genre)] == ["Airplane!"]


@pytest.mark.parametrize(("algorithm", "damped"), [("hybrid", True), ("vector", False)])
def test_only_a_varied_algorithm_spaces_out_a_franchise(starter, api, rater, algorithm, damped):
    original = Item.objects.get(title="Alien")
    for number in range(2, 7):
        sequel = Item.objects.create(title=f"Alien {number}", year=original.year)
        sequel.tags.set(original.tags.all())
        sequel.genres.set(original.genres.all())
    saving.rate(rater, original, 5)
    for tag in ("horror", "sci-fi"):
        steering.steer_tag(rater, tag, "more")
    listed = picks(api, algorithm=algorithm)
    assert (sum(pick["item"]["title"].startswith("Alien") for pick in listed[:10]) == 2) == damped
    for pick in listed:
        assert sum(reason["value"] for reason in pick["reasons"]) == pytest.approx(pick["score"], abs=1e-4)
