import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
from django.apps import apps
from django.core.management import CommandError, call_command

from survey.models import Item, ItemTag, RaterSource, Rating, Tagging, User
from survey.services.catalogue.data_sets import sources
from survey.services.operations import bulk

pytestmark = pytest.mark.django_db

FILES = {
    "movies": 'movieId,title,genres\n1,"Matrix, The (1999)",Action|Sci-Fi\n2,Emma (1996),Romance\n'
    "3,Emma (1996),(no genres listed)\n",
    "ratings": "userId,movieId,rating,timestamp\n1,1,4.5,100\n1,2,2,200\n2,3,5,300\n2,1,1,400\n",
    "tags": "userId,movieId,tag\n2,1,Red Pill\n",
    "keywords": "movieId,tag\n1,hackers\n2,NA\n",
}
LINKS = "movieId,imdbId,tmdbId\n1,0133093,603\n2,0116191,\n3,0118308,\n"


def everything():
    models = [model for model in apps.get_app_config("survey").get_models() if model._meta.managed]
    return {model: list(model.objects.order_by("pk").values()) for model in models}


def test_imports_films_tags_and_raters_who_cannot_log_in(write_data_set):
    call_command("import_data", write_data_set(**FILES, links=LINKS))
    matrix = Item.objects.get(imdb_number=133093)
    assert (matrix.title, matrix.year, matrix.tmdb_id) == ("The Matrix", 1999, 603)
    tags = ItemTag.objects.filter(item=matrix).values_list("tag", flat=True)
    assert set(tags) == {"action", "sci-fi", "hackers", "red pill"}
    assert sorted(matrix.ratings.values_list("stars", "timestamp")) == [(1, 400), (4.5, 100)]
    assert [(user.is_active, user.has_usable_password()) for user in User.objects.all()] == [
        (False, False)
    ] * 2


@pytest.mark.parametrize("links", [{}, {"links": LINKS}], ids=["by title", "by id"])
def test_second_run_changes_nothing_even_renamed_zipped_and_edited(write_data_set, tmp_path, links):
    folder = write_data_set(**FILES, **links)
    call_command("import_data", folder)
    assert Item.objects.count() == 3
    Item.objects.filter(year=1999).update(title="Renamed by an editor", year=2000, edited=True)
    before = everything()
    call_command("import_data", folder)
    call_command("import_data", shutil.make_archive(tmp_path / "other", "zip", folder))
    assert everything() == before


def test_a_longer_edition_or_a_part_joins_the_same_raters(write_data_set):
    longer = FILES["ratings"] + "1,3,4,600\n3,1,2,700\n"
    for ratings in (FILES["ratings"], longer, FILES["ratings"]):
        call_command("import_data", write_data_set(**FILES | {"ratings": ratings}))
    assert (User.objects.count(), Rating.objects.count()) == (3, 6)


def test_changed_ratings_are_replaced_only_when_asked(write_data_set):
    call_command("import_data", write_data_set("my set", **FILES))
    ratings = FILES["ratings"].replace("1,2,2,200", "1,2,3,500") + "1,3,4,600\n3,4,2,700\n"
    newer = write_data_set("v2", **FILES | {"ratings": ratings, "movies": FILES["movies"] + "4,Heat,\n"})
    before = everything()
    with pytest.raises(CommandError, match=r"nothing was imported.* --update 'my set' .* --new-raters"):
        call_command("import_data", newer)
    with pytest.raises(CommandError, match=r"No raters were imported as 'mine'\. .* are: 'my set'"):
        call_command("import_data", newer, update="mine")
    with pytest.raises(CommandError, match="one has ratings and the other only tags"):
        call_command(
            "import_data", write_data_set("tags", movies=FILES["movies"], tags=FILES["tags"]), update="my set"
        )
    assert everything() == before
    for options in ({"update": "my set"}, {"update": "my set"}, {}):
        call_command("import_data", newer, **options)
        assert User.objects.count() == 3
        assert sorted(Rating.objects.values_list("stars", flat=True)) == [1, 2, 3, 4, 4.5, 5]


@pytest.mark.parametrize("kind", ["ratings", "tags"])
@pytest.mark.parametrize(("agreement", "options"), [(0.3, {}), (0.6, {}), (0.99, {"new_raters": True})])
def test_two_sets_of_one_name_ids_and_films_keep_their_own_raters(
    write_data_set, capsys, monkeypatch, kind, agreement, options
):
    def write(folder, values):
        rows = "".join(f"{user + 1},{film},{value}\n" for (user, film), value in np.ndenumerate(values))
        movies = "movieId,title\n" + "".join(f"{film},Film {film}\n" for film in range(20))
        return write_data_set(folder, movies=movies, **{kind: f"userId,movieId,{kind[:-1]}\n{rows}"})

    def stored(source):
        model, said = (Rating, "stars") if kind == "ratings" else (Tagging, "tag__name")
        rows = model.objects.filter(user__source=source).order_by("user", "item")
        return np.array(rows.values_list(said, flat=True), float).reshape(25, 20).tolist()

    monkeypatch.setattr(sources, "RATERS_AT_ONCE", 10)
    random = np.random.default_rng(0)
    ours = random.integers(1, 5, (25, 20))
    theirs = ours + (random.random(ours.shape) > agreement)
    first, second = write("a/data", ours), write("b/data", theirs)
    call_command("import_data", first)
    call_command("import_data", second, **options)
    assert "Its raters are kept as 'data (2)'." in capsys.readouterr().out
    assert [stored(source) for source in RaterSource.objects.order_by("pk")] == [
        ours.tolist(),
        theirs.tolist(),
    ]
    before = everything()
    for folder, again in ((second, options), (second, {}), (first, {})):
        call_command("import_data", folder, **again)
    assert everything() == before


def test_user_one_of_another_data_set_is_another_person(write_data_set):
    call_command("import_data", write_data_set(**FILES))
    other = "userId,movieId,rating\n1,1,1\n1,2,5\n"
    call_command("import_data", write_data_set("more/set", movies=FILES["movies"], ratings=other))
    assert (User.objects.count(), Rating.objects.count(), Item.objects.count()) == (3, 6, 3)


def test_later_import_merges_with_the_starter_catalogue_by_imdb_id(starter, write_data_set):
    count, matrix = Item.objects.count(), Item.objects.get(imdb_number=133093)
    tags = set(matrix.tags.values_list("name", flat=True))
    movies = "movieId,title,genres\n7,Матрица (1999),Action\n8,The Matrix (1999),Drama\n"
    links = "movieId,imdbId\n7,133093\n8,99999999\n"
    call_command("import_data", write_data_set(movies=movies, links=links, keywords="movieId,tag\n7,spoon\n"))
    matrix.refresh_from_db()
    assert Item.objects.count() == count + 1
    assert (matrix.title, matrix.other_titles) == ("The Matrix", "Матрица")
    assert set(matrix.tags.values_list("name", flat=True)) == tags | {"spoon"}


def test_films_given_one_imdb_id_stay_two_films(write_data_set):
    for _ in range(2):
        call_command("import_data", write_data_set(**FILES, links="movieId,imdbId\n1,5\n2,5\n"))
        assert (Item.objects.count(), Rating.objects.count()) == (3, 4)


def test_bad_file_is_named_and_changes_nothing(write_data_set):
    before = everything()
    with pytest.raises(CommandError, match=r"ratings\.csv, line 6.*7"):
        call_command("import_data", write_data_set(**FILES | {"ratings": FILES["ratings"] + "2,2,7,1\n"}))
    assert everything() == before


def test_running_again_finishes_an_interrupted_import(write_data_set, monkeypatch):
    def fail_at_ratings(model, *args, insert=bulk.insert, **kwargs):
        if model is Rating:
            raise KeyboardInterrupt
        insert(model, *args, **kwargs)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(bulk, "insert", fail_at_ratings)
        call_command("import_data", write_data_set(**FILES))
    call_command("import_data", write_data_set(**FILES))
    assert (User.objects.count(), Rating.objects.count(), Tagging.objects.count()) == (2, 4, 1)


def test_downloads_by_name_and_shows_the_terms(write_data_set, tmp_path, settings, capsys):
    shutil.make_archive(tmp_path / "ml-latest-small", "zip", write_data_set(**FILES))
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        settings.GROUPLENS_URL = f"http://127.0.0.1:{server.server_port}"
        call_command("import_data", "ml-latest-small")
    assert "permission from GroupLens" in capsys.readouterr().out
    assert Rating.objects.count() == 4
