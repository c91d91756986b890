import pytest
from django.core.management import call_command

from recommender.readers import read_dataset
from survey.models import Credit, Item, TaggedItem
from survey.services.catalogue import member_films
from survey.services.catalogue.facts import Facts
from tests.survey.catalogue.test_data_sets import everything

pytestmark = pytest.mark.django_db

FILES = {
    "movies": "movieId,title,directors,cast,countries,runtime,fame,acclaim\n"
    "1,Heat (1995),Michael Mann,Al Pacino|Robert De Niro|Val Kilmer|Jon Voight,United States,170,700,4.15\n"
    "2,Amélie (2001),,,France|Germany,,,\n",
    "keywords": "movieId,tag\n1,los angeles\n1,heist\n",
    "links": "movieId,imdbId,tmdbId\n1,113277,949\n2,211915,194\n",
}


def described(title):
    film = Item.objects.get(title=title)
    return (
        (film.countries, film.runtime, film.fame, film.acclaim),
        list(film.credits.values_list("role", "name")),
        list(TaggedItem.objects.filter(item=film).order_by("pk").values_list("tag__name", flat=True)),
    )


def test_facts_and_the_order_of_keywords_survive_an_import_and_an_export(write_data_set, tmp_path):
    cast = ["Al Pacino", "Robert De Niro", "Val Kilmer", "Jon Voight"]
    expected = [
        (
            ("United States", 170, 700, 4.15),
            [("director", "Michael Mann"), *(("cast", name) for name in cast)],
            ["los angeles", "heist", "michael mann", "al pacino", "robert de niro", "val kilmer"],
        ),
        (("France\nGermany", None, None, None), [], []),
    ]
    call_command("import_data", write_data_set(**FILES))
    assert [described("Heat"), described("Amélie")] == expected
    before = everything()
    call_command("import_data", write_data_set(**FILES))
    assert everything() == before

    call_command("export_data", tmp_path / "export")
    Item.objects.all().delete()
    call_command("import_data", tmp_path / "export")
    assert [described("Heat"), described("Amélie")] == expected


def test_a_film_that_an_editor_has_saved_gains_nothing(write_data_set):
    Item.objects.create(title="Heat", year=1995, edited=True)
    call_command("import_data", write_data_set(**FILES))
    assert described("Heat") == (("", None, None, None), [], [])


@pytest.mark.parametrize(
    "given",
    [Facts("heat", 1995), Facts(imdb_number=113277), Facts("Fuego contra fuego", 1996, tmdb_id=949)],
    ids=["by title", "by IMDb id", "by TMDB id"],
)
def test_a_members_film_is_merged_filled_and_approved(write_data_set, rater, given):
    [(film, _)] = member_films.add(rater, [given])
    [(other, _)] = member_films.add(rater, [Facts("Heat", 1986)])
    call_command("import_data", write_data_set(**FILES))
    film.refresh_from_db()
    assert (film.title, film.imdb_number, film.runtime, film.awaits_review) == ("Heat", 113277, 170, False)
    assert film.other_titles == ("Fuego contra fuego" if given.tmdb_id else "")
    assert Credit.objects.filter(item=film).count() == 5
    assert (Item.objects.count(), Item.objects.get(private=True)) == (3, other)


def test_a_film_with_no_id_is_the_most_rated_of_its_namesakes(write_data_set):
    film = Item.objects.create(title="The Father", year=2020)
    movies = "movieId,title\n1,The Father (2020)\n2,The Father (2020)\n"
    ratings = "userId,movieId,rating\n1,1,3\n1,2,4\n2,2,5\n"
    call_command("import_data", write_data_set(movies=movies, ratings=ratings, links=FILES["links"]))
    assert Item.objects.get(imdb_number=211915) == film


def test_a_film_keeps_an_id_that_a_later_edition_leaves_out(write_data_set):
    call_command(
        "import_data",
        write_data_set(movies="movieId,title\n1,Heat (1995)\n2,Amélie (2001)\n", links=FILES["links"]),
    )
    call_command("import_data", write_data_set("later", movies=FILES["movies"]))
    assert sorted(Item.objects.values_list("imdb_number", "runtime")) == [(113277, 170), (211915, None)]


def test_the_starter_describes_every_film(settings):
    films = read_dataset(settings.STARTER_CATALOGUE).catalogue
    assert len(set(zip(films.titles, films.years, strict=True))) == len(films) > 1500
    assert (films.years >= 2019).sum() >= 250
    assert all(films.directors) and all(films.runtimes) and all(films.countries)
    assert films.fame.all() and films.acclaim.all()
    assert films.keywords.sum(axis=1).min() >= 10
    assert not films.keywords[:, films.genres.indices].nnz
    for ids in (films.imdb_ids, films.tmdb_ids):
        assert len(set(ids[ids > 0])) == (ids > 0).sum()
