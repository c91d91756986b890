import pytest
from django.core.management import CommandError, call_command
from rest_framework.test import APIClient

from survey.models import ApiToken, Item, Rating, User

API = "/api/v1"


def test_token_command_gives_a_working_token_before_any_password(films, capsys):
    call_command("add_user", "ada")
    assert "/password/set/" in capsys.readouterr().out
    call_command("token", "ada")
    token = capsys.readouterr().out.splitlines()[-1]
    client = APIClient(headers={"Authorization": f"Token {token}"})
    assert client.get(f"{API}/ratings/").json()["results"] == []
    assert token not in str(ApiToken.objects.values())
    User.objects.filter(username="ada").update(is_active=False)
    assert client.get(f"{API}/ratings/").status_code == 401


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (["add_user", "RATER"], "already"),
        (["add_user", "a b"], "valid username"),
        (["token", "x"], "no account"),
    ],
)
def test_account_commands_name_the_mistake(rater, command, cause):
    with pytest.raises(CommandError, match=cause):
        call_command(*command)


def test_rate_change_and_clear(api, films):
    address = f"{API}/ratings/{films[1].pk}/"
    for stars in (4, 0.5):
        assert api.put(address, {"stars": stars}, format="json").json()["stars"] == stars
    (listed,) = api.get(f"{API}/ratings/").json()["results"]
    assert (listed["item"], listed["stars"]) == (films[1].pk, 0.5)
    assert [api.delete(address).status_code for _ in range(2)] == [204, 204]
    assert api.get(address).status_code == 404


@pytest.mark.parametrize("stars", ["0", "5.5", "3.3", '"many"', "null", "true", "[4]", "1e999", '"nan"'])
def test_bad_stars_are_refused_by_name(api, films, rater, stars):
    response = api.put(
        f"{API}/ratings/{films[1].pk}/", f'{{"stars": {stars}}}', content_type="application/json"
    )
    assert (response.status_code, list(response.json()["fields"])) == (400, ["stars"])
    assert not Rating.objects.filter(user=rater).exists()


@pytest.mark.parametrize("body", ["{", "[" * 100_000, "[]", b"\xff"], ids=["cut", "deep", "list", "bytes"])
def test_malformed_bodies_get_the_one_error_shape(api, films, body):
    response = api.put(f"{API}/ratings/{films[1].pk}/", body, content_type="application/json")
    assert (response.status_code, set(response.json())) == (400, {"detail", "code", "fields"})


@pytest.mark.parametrize("item", [0, 10**30])
def test_unknown_film_is_not_found(api, item):
    assert api.put(f"{API}/ratings/{item}/", {"stars": 3}).status_code == 404
    assert api.get(f"{API}/ratings/{item}/").status_code == 404


@pytest.mark.parametrize("query", ["amelie", "AMÉLIE 2001", "poulain fabuleux"])
def test_search_ignores_accents_case_and_word_order(api, films, query):
    Item.objects.create(
        title="Amélie", other_titles="Le Fabuleux Destin d'Amélie Poulain", year=2001, imdb_number=211915
    )
    (found,) = api.get(f"{API}/items/", {"q": query}).json()["results"]
    assert (found["title"], found["year"], found["imdb_id"]) == ("Amélie", 2001, "tt0211915")


def test_paging_follows_next_to_the_end(api, films):
    address, titles = f"{API}/items/?page_size=5&order=title", []
    while address:
        page = api.get(address).json()
        address, titles = page["next"], titles + [item["title"] for item in page["results"]]
    assert titles == sorted(map(str, films))


def test_recommendations_follow_ratings_and_explain_themselves(api, films):
    api.put(f"{API}/ratings/{films[1].pk}/", {"stars": 5})
    api.put(f"{API}/ratings/{films[4].pk}/", {"stars": 1})
    best = api.get(f"{API}/recommendations/?algorithm=initial").json()["results"][0]
    assert (best["rank"], best["item"]["id"]) == (1, films[3].pk)
    assert {"robot", "space"} <= {reason["tag"] for reason in best["reasons"]}
    assert sum(reason["value"] for reason in best["reasons"]) == pytest.approx(best["score"])


def test_unknown_algorithm_lists_the_known(api):
    response = api.get(f"{API}/recommendations/?algorithm=magic")
    assert response.status_code == 400 and "enriched" in response.json()["detail"]


def test_model_shows_patterns_and_only_pseudonyms(api, films, example_user):
    for number in (1, 8):
        api.put(f"{API}/ratings/{films[number].pk}/", {"stars": 5})
    positive = api.get(f"{API}/model/?support=30").json()["positive"]
    assert [example["stars"] for example in positive["patterns"][0].pop("examples")] == [5, 5]
    assert positive["patterns"][0] == {"tags": ["action", "space"], "count": 2, "support": 1.0}
    assert positive["neighbours"][0].keys() == {"name", "similarity", "simulated"}
    assert example_user(2).pseudonym in {neighbour["name"] for neighbour in positive["neighbours"]}
    assert api.get(f"{API}/model/?support=25").status_code == 400


def test_schema_is_valid_and_complete(db, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    assert "/api/v1/ratings/{item_id}/" in APIClient().get(f"{API}/schema/").content.decode()
