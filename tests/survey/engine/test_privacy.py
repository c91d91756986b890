"""Non-interference: what one member keeps private changes nothing that another is shown."""

import re

import pytest
from django.test import Client

from recommender import registry
from recommender.dataset import Dataset
from survey.models import Item, TaggedItem, User
from survey.models.engine.state import SiteState
from survey.services.catalogue import adding
from survey.services.catalogue.data_sets import import_dataset
from survey.services.catalogue.facts import Facts
from survey.services.engine import schedule
from survey.services.engine.recommendations import Recommendations
from survey.services.engine.site import Site
from survey.services.people import privacy
from survey.services.ratings import own_tags, saving, seen
from survey.services.taste import user_models

MOODS = ["anime", "dark", "funny", "space", "war"]
FILMS = {film: [MOODS[film % 5], MOODS[film % 3], f"only on {film}"] for film in range(1, 25)}


@pytest.fixture(params=["alone", "with imported raters"])
def club(db, request):
    crowd = {user: {film: 1 + (film * user) % 5 for film in range(user, 25, 3)} for user in range(1, 7)}
    import_dataset(Dataset.from_records(FILMS, {} if request.param == "alone" else crowd), "films")
    return [User.objects.create_user(name, public_name=name.title()) for name in ("alba", "bruno", "carys")]


def film(number):
    return Item.objects.get(title=str(number))


def rate(user, stars):
    for number, given in stars.items():
        saving.rate(user, film(number), given)


def shown_to(user):
    """Every page and API answer that other people's ratings or tags could reach."""
    schedule.rebuild_everything()
    client = Client()
    client.force_login(user)
    ids = [film(number).pk for number in (1, 2, 7)]
    pages = ["/start/", "/steering/", "/ratings/", "/watchlist/", "/films/?q=1", "/films/?tag=anime"]
    pages += ["/seen/", "/api/v1/seen/", "/films/?unrated=1"]
    pages += [f"/films/?order={order}" for order in ("popular", "newest")]
    pages += [f"/model/?tab={tab}" for tab in ("taste", "patterns", "raters", "enriched", "tags", "weights")]
    pages += ["/tag/?name=anime", "/tag/?name=my+secret", "/compare/", *(f"/films/{pk}/" for pk in ids)]
    endpoints = ["items/", "items/?q=2", "items/?tag=anime", "model/", "model/?support=30", "start/?count=10"]
    endpoints += ["tags/?page_size=100", "tags/facts/?name=anime", "tags/facts/?name=my+secret", "taggings/"]
    endpoints += ["model/weights/", "model/weights/films/?tag=anime", "model/weights/films/?tag=my+secret"]
    endpoints += [f"items/{pk}/{part}" for pk in ids for part in ("", "similar/", "prediction/")]
    for name in registry.ALGORITHMS:
        pages.append(f"/recommendations/?algorithm={name}")
        endpoints.append(f"recommendations/?algorithm={name}")
    answers = {path: client.get(path) for path in pages + [f"/api/v1/{path}" for path in endpoints]}
    for name in registry.ALGORITHMS:
        probe = {"algorithm": name, "ratings": [{"item": ids[2], "stars": 5}]}
        answers[f"probe {name}"] = client.post("/api/v1/recommendations/", probe, "application/json")
    assert {key for key, answer in answers.items() if answer.status_code != 200} == {
        "/tag/?name=my+secret",
        "/api/v1/tags/facts/?name=my+secret",
    }
    return {key: re.sub(r"\b[A-Za-z0-9]{64}\b", "CSRF", answer.text) for key, answer in answers.items()}


def test_on_a_site_of_three_nothing_private_changes_what_another_member_sees(club):
    alba, bruno, carys = club
    rate(bruno, {1: 5, 3: 4, 4: 1, 6: 4.5})
    rate(carys, {1: 4, 2: 2, 9: 5})
    own_tags.add(bruno, film(1), "cosy")
    before = shown_to(bruno)

    rate(alba, {1: 5, 2: 5, 3: 1, 6: 5, 7: 4, 11: 0.5})
    for number, word in [(1, "anime"), (7, "anime"), (1, "my secret"), (2, "cosy"), (1, "cosy")]:
        own_tags.add(alba, film(number), word)
    rate(carys, {2: 5, 7: 1})
    for member in (alba, carys):
        added, _ = adding.add_film(member, Facts("1 more", 1955, tags=["anime", "my secret"]), stars=5)
        own_tags.add(member, added, "cosy")
    for member, number in [(alba, 9), (alba, 12), (carys, 12)]:
        seen.mark(member, film(number))
    assert shown_to(bruno) == before

    TaggedItem.objects.filter(item=added, tag__name="my secret").delete()  # sharing would publish it
    privacy.set_sharing(alba, True)
    shared = shown_to(bruno)
    assert shared["probe user-knn"] != before["probe user-knn"] and "Alba" in shared["/model/?tab=raters"]
    assert "my secret" not in str([text for key, text in shared.items() if "secret" not in key])
    privacy.set_sharing(alba, False)
    assert shown_to(bruno) == before


@pytest.mark.parametrize("club", ["with imported raters"], indirect=True)
def test_seen_films_reach_nobody_even_from_five_members_or_one_who_shares(club):
    alba, bruno, _ = club
    privacy.set_sharing(alba, True)
    watchers = [alba, *(User.objects.create_user(f"m{number}") for number in range(5))]
    for member in (bruno, *watchers):
        rate(member, {1: 5, 3: 2})
    before = shown_to(bruno)
    for member in watchers:
        for number in (2, 7):
            seen.mark(member, film(number))
    assert shown_to(bruno) == before


def names_of_neighbours(user):
    return {
        each["name"]
        for each in user_models.describe(Site.current(), User.objects.get(pk=user.pk))["positive"][
            "neighbours"
        ]
    }


@pytest.mark.parametrize("club", ["alone"], indirect=True)
def test_members_who_do_not_share_appear_only_five_together_and_under_pseudonyms(club, client):
    reader = club[0]
    rate(reader, {1: 5})
    others = [User.objects.create_user(f"m{number}", public_name=f"Name {number}") for number in range(5)]
    for count, member in enumerate(others, 1):
        rate(member, {1: 5, 6: 5})
        schedule.rebuild_everything()
        assert names_of_neighbours(reader) == ({each.pseudonym for each in others} if count == 5 else set())
        client.force_login(reader)
        assert ("Share my ratings" in client.get("/model/?tab=raters").text) == (count < 5)
    assert dict(Item.objects.filter(rating_count__gt=0).values_list("title", "rating_count")) == {
        "1": 6,
        "6": 5,
    }


@pytest.mark.parametrize("club", ["alone"], indirect=True)
def test_someone_who_stops_sharing_is_nobodys_neighbour_before_a_slow_rebuild(club):
    alba, bruno, _ = club
    privacy.set_sharing(alba, True)
    rate(alba, {1: 5, 2: 5})
    rate(bruno, {1: 5})
    schedule.rebuild_everything()
    SiteState.change(snapshot_seconds=60)
    assert names_of_neighbours(bruno) == {"Alba"} and Recommendations(bruno, "user-knn")[:1][0].score > 0
    privacy.set_sharing(alba, False)
    assert names_of_neighbours(bruno) == set() and Recommendations(bruno, "user-knn")[:1][0].score == 0


def test_a_pattern_from_someone_else_fits_five_films(rater):
    films = {number: ["noir", "on five" if number <= 5 else "on four"] for number in range(1, 10)}
    import_dataset(Dataset.from_records(films | {10: ["noir"]}, {1: {1: 5, 6: 5}}), "films")
    rate(rater, {10: 5})
    shown = user_models.describe(Site.current(), rater)["positive"]
    assert shown["enriched_tags"] == ["on five", "on four"]
    assert [pattern["tags"] for pattern in shown["enriched_patterns"]] == [["noir", "on five"]]


@pytest.mark.parametrize("club", ["alone"], indirect=True)
@pytest.mark.parametrize("algorithm", ["hybrid", "enriched", "weighted-tags", "vector"])
def test_ones_own_private_ratings_count_for_oneself(club, algorithm):
    rate(club[0], {4: 5, 9: 5, 1: 1})
    assert "war" in FILMS[int(Recommendations(club[0], algorithm)[:1][0].item.title)]
