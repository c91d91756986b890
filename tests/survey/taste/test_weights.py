import pytest
from django.db import connection

from survey.models import Genre, Item, Tag, TagMeanWeight, WTag
from survey.services.ratings import own_tags, saving

MEANS, FILMS = "/api/v1/model/weights/", "/api/v1/model/weights/films/"


@pytest.fixture
def rated(rater, films):
    """Stars of 4, 2, 2 and 1 beside other raters': their norm is 5 and their mean 2.25."""
    made = [Item.objects.create(title=f"Mine {number}") for number in range(4)]
    Genre.objects.create(name="Noir").items.set(made[:3])
    Tag.objects.create(name="noir").items.set(made[:1])  # a genre and a keyword of one name count once
    Tag.objects.create(name="rain").items.set(made[2:])
    for film, stars in zip(made, (4, 2, 2, 1), strict=True):
        saving.rate(rater, film, stars)
    return made


def test_the_api_gives_weights_worked_by_hand(api, rater, rated):
    own_tags.add(rater, rated[0], "private word")
    noir, rain = api.get(MEANS).json()["results"]
    assert noir == pytest.approx(
        {"tag": "noir", "films": 3, "positive": 0.8, "negative": 0.4, "overall": 0.6}
    )
    assert rain == pytest.approx(
        {"tag": "rain", "films": 2, "positive": None, "negative": 0.3, "overall": 0.3}
    )
    assert api.get(MEANS, {"q": "RAI"}).json()["results"] == [rain]
    assert api.get(FILMS, {"tag": "Noir"}).json()["results"] == [
        {"item": film.pk, "stars": stars, "weight": stars / 5, "positive": stars == 4}
        for film, stars in zip(rated, (4, 2, 2), strict=False)
    ]
    assert api.get(FILMS, {"tag": "space"}).json()["results"] == []  # only on other raters' films
    assert api.get(FILMS).json()["fields"].keys() == {"tag"}


def test_weights_follow_a_rating_and_a_hidden_tag(api, rater, rated):
    api.get(MEANS)
    saving.clear(rater, rated[0])
    assert api.get(MEANS).json()["results"][0]["overall"] == pytest.approx(2 / 3)
    own_tags.review(Tag.objects.filter(name="rain"), Tag.Status.HIDDEN)
    assert [row["tag"] for row in api.get(MEANS).json()["results"]] == ["noir"]


def test_the_tab_shows_the_chosen_tag_or_else_the_first(visitor, rated):
    first = visitor.get("/model/?tab=weights").text
    assert "0.6000" in first and "Mine 0" in first and "Mine 3" not in first
    chosen = visitor.get("/model/?tab=weights&tag=rain").text
    assert "0.2000" in chosen and "Mine 3" in chosen and "Mine 0" not in chosen
    assert "No tag on your rated films matches" in visitor.get("/model/?tab=weights&q=zzz").text


@pytest.mark.parametrize("view", [WTag, TagMeanWeight])
def test_one_persons_weights_read_no_whole_table(rater, view):
    if connection.vendor == "sqlite":
        plan = view.objects.filter(user=rater).explain()
        assert "SEARCH survey_rating" in plan and "SEARCH link" in plan
        assert not any(f"SCAN {table}" in plan for table in ("link", "tag", "survey_rating"))
    else:
        assert "user_id = " in view.objects.filter(user=rater).explain().partition("on survey_rating")[2]
