import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from recommender import registry
from survey.models import Item, RaterSource
from survey.services.catalogue import browse
from survey.services.ratings import saving

PAGES = ["/films/", "/model/", "/recommendations/"]


@pytest.fixture
def opinions(rater, films):
    for number, stars in {1: 5, 2: 4.5, 3: 1, 4: 2}.items():
        saving.rate(rater, films[number], stars)


@pytest.mark.parametrize("path", PAGES)
def test_a_site_without_films_says_how_to_get_some(visitor, path):
    assert "tagrec import_data starter" in visitor.get(path).text


def test_nonsense_in_the_address_still_gives_the_page(visitor, opinions):
    names = ["page", "genre", "q", "order", "support", "algorithm", "positive_patterns"]
    for path in PAGES:
        for value in ["", "\0", "a\0b", "-1", "0", "9" * 5000, "1e999", "²", "<b>"]:
            assert visitor.get(path, dict.fromkeys(names, value)).status_code == 200


def test_a_nul_in_an_address_or_a_form_is_read_as_a_space(visitor, rater, films):
    assert visitor.get("/films/", {"tag": "a\0b"}).context["tags"] == ["a b"]
    visitor.post(f"/films/{films[1].pk}/", {"tag": "slow\0burn"})
    assert rater.taggings.get().tag.name == "slow burn"


def test_the_survey_filters_orders_and_pages(visitor, starter):
    def listed(**query):
        return list(visitor.get("/films/", query).context["page"])

    assert listed(page=2) == list(browse.films()[20:40])
    assert listed(order="title") == list(browse.films(order="title")[:20])
    assert [film.title for film in listed(q="amelie")] == ["Amélie"]
    assert {film.genres.filter(tag="western").exists() for film in listed(genre="western")} == {True}
    assert "?genre=drama&amp;page=2" in visitor.get("/films/?genre=drama").text
    assert "No film matches" in visitor.get("/films/?q=zzzzz").text


def test_half_stars_are_shown(visitor, opinions):
    html = visitor.get("/films/").text
    assert html.count('class="star half"') == 1
    assert "4.5 stars" in html


@pytest.mark.parametrize("path", ["/films/", "/recommendations/?algorithm=popular"])
def test_titles_stay_text(visitor, films, path):
    Item.objects.update(title='"><script>x</script>')
    html = visitor.get(path).text
    assert "&lt;script&gt;x" in html
    assert "<script>x" not in html


def test_the_form_rates_clears_and_returns(visitor, rater, films):
    url = f"/films/{films[1].pk}/rate/"
    assert visitor.post(url, {"stars": "4", "next": "/films/?q=1"}).url == f"/films/?q=1#film-{films[1].pk}"
    assert rater.ratings.get().stars == 4
    visitor.post(url, {"stars": ""})
    assert not rater.ratings.exists()


@pytest.mark.parametrize("form", [{}, {"stars": "9"}, {"stars": "nan"}, {"stars": "many"}])
def test_bad_stars_change_nothing(visitor, rater, films, opinions, form):
    assert "Not saved: stars run" in visitor.post(f"/films/{films[1].pk}/rate/", form, follow=True).text
    assert rater.ratings.get(item=films[1]).stars == 5


@pytest.mark.parametrize("back", ["https://example.org/", "//example.org", "/\\example.org", "logout"])
def test_the_form_returns_only_to_this_site(visitor, films, back):
    response = visitor.post(f"/films/{films[1].pk}/rate/", {"stars": "4", "next": back})
    assert response.url.startswith("/films/#")


def test_only_simulated_neighbours_are_marked(visitor, opinions):
    response = visitor.get("/model/?tab=raters")
    assert response.context["sides"][0]["neighbours"][0]["name"] in response.text
    assert "simulated" not in response.text
    RaterSource.objects.update(simulated=True)
    assert ">simulated<" in visitor.get("/model/?tab=raters").text


def test_each_list_of_the_model_turns_its_own_pages(visitor, rater, starter):
    for film in browse.films()[:15]:
        saving.rate(rater, film, 5)
    positive, negative = visitor.get("/model/?tab=patterns&positive_patterns=2").context["sides"]
    assert (positive["patterns"].number, negative["patterns"].number) == (2, 1)
    stricter, _ = visitor.get("/model/?tab=patterns&support=30").context["sides"]
    assert stricter["patterns"].paginator.count < positive["patterns"].paginator.count


@pytest.mark.parametrize("algorithm", registry.ALGORITHMS)
def test_the_arithmetic_on_the_page_adds_up(visitor, opinions, algorithm):
    html = visitor.get("/recommendations/", {"algorithm": algorithm}).text
    tables = re.findall(r'<table class="sum">.*?</table>', html, re.DOTALL)
    assert tables
    for table in tables:
        *terms, score = map(float, re.findall(r">([+-][\d.]+)<", table.replace("−", "-")))
        assert sum(terms) == pytest.approx(score, abs=0.006)


@pytest.mark.parametrize("path", PAGES)
def test_query_counts_do_not_grow_with_films_or_ratings(visitor, rater, opinions, request, path):
    def queries_after_rating(films):
        visitor.get(path)
        for film in films:
            saving.rate(rater, film, 1 + film.pk % 5)
        with CaptureQueriesContext(connection) as queries:
            visitor.get(path)
        return len(queries)

    few = queries_after_rating(browse.films()[:1])
    request.getfixturevalue("starter")
    assert queries_after_rating(browse.films()[:40]) == few <= 18
