import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from recommender import patterns
from survey.models import Item, Tag, User
from survey.services.catalogue import browse
from survey.services.engine import changes
from survey.services.engine.site import Site
from survey.services.people import privacy
from survey.services.ratings import own_tags, saving
from survey.services.taste import overview, user_models
from survey.views.taste import TABS


@pytest.fixture
def opinions(rater, films):
    for number, stars in {1: 5, 2: 4.5, 3: 1, 4: 2}.items():
        saving.rate(rater, films[number], stars)


def test_the_summary_hedges_until_the_ratings_bear_it_out(rater, starter):
    def summary_after(count):
        for genre, stars in (("western", 5), ("horror", 1)):
            for film in browse.films().filter(genres__tag=genre)[:count]:
                saving.rate(rater, film, stars)
        return overview.summary(overview.describe(Site.current(), rater))

    assert summary_after(0) == "No tag stands out yet."
    assert summary_after(2).startswith("So far you lean towards")
    sure = summary_after(10)
    assert sure.startswith("You go for western") and "You are harder on horror" in sure


def test_the_api_backs_each_tag_and_pattern_with_own_films(api, rater, opinions):
    model = api.get("/api/v1/model/").json()
    assert (model["ratings"], model["mean"]) == (4, 3.125)
    assert [each["stars"] for each in model["distribution"] if each["films"]] == [1, 2, 4.5, 5]
    assert model["summary"] == "So far you lean towards space. You may be harder on robot."
    claims = [([lean["tag"]], lean["examples"]) for lean in model["liked_tags"] + model["disliked_tags"]]
    claims += [
        (each["tags"], each["examples"]) for side in user_models.SIDES for each in model[side]["patterns"]
    ]
    for names, examples in claims:
        assert examples
        for example in examples:
            rating = rater.ratings.get(item=example["item"])
            assert rating.stars == example["stars"] and set(names) <= set(own_tags.of_film(rating.item))


def test_only_the_enriched_tab_mines_the_neighbours(visitor, opinions, common_patterns, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delattr(patterns, "enriching")
        assert {visitor.get("/model/", {"tab": tab}).status_code for tab in {*TABS} - {"enriched"}} == {200}
    assert visitor.get("/model/?tab=enriched").context["sides"][0]["enriched_patterns"]


@pytest.mark.parametrize("tab", ["taste", "patterns", "raters", "enriched", "weights"])
def test_tags_and_titles_stay_text(visitor, opinions, common_patterns, tab):
    Item.objects.update(title='"><xmp>')
    for tag in Tag.objects.all():
        Tag.objects.filter(pk=tag.pk).update(name=f'"><xmp>%s{tag.pk}')
    changes.catalogue_changed()
    html = visitor.get("/model/", {"tab": tab}).text
    assert "&lt;xmp&gt;" in html and "<xmp>" not in html


@pytest.mark.parametrize("tab", TABS)
def test_each_tab_has_a_constant_query_count(visitor, rater, films, opinions, request, tab):
    def queries_after_rating(rated):
        visitor.get("/model/", {"tab": tab})
        for film in rated:
            saving.rate(rater, film, 1 + film.pk % 5)
        with CaptureQueriesContext(connection) as queries:
            visitor.get("/model/", {"tab": tab})
        return len(queries)

    own_tags.add(rater, films[1], "cosy")
    few = queries_after_rating([films[5]])
    request.getfixturevalue("starter")
    assert queries_after_rating(browse.films()[:40]) == few


@pytest.mark.parametrize("tab", ["raters", "enriched"])
@pytest.mark.parametrize("shares", [False, True])
def test_a_site_of_two_explains_why_nobody_is_similar_until_the_other_shares(
    visitor, rater, starter, tab, shares
):
    friend = User.objects.create_user("friend")
    privacy.set_sharing(friend, shares)
    for film in Item.objects.filter(genres__tag="western")[:6]:
        for person in (rater, friend):
            saving.rate(person, film, 5)
    page = visitor.get("/model/", {"tab": tab}).text
    assert ("Why you have no similar raters yet" in page) == (not shares)


def test_four_stars_below_the_average_are_lower_rated_and_not_disliked(visitor, rater, films):
    for number, stars in {1: 5, 2: 5, 3: 4}.items():
        saving.rate(rater, films[number], stars)
    page = visitor.get("/model/?tab=patterns").text
    assert "from your 1 lower-rated film" in page and "not like" not in page
