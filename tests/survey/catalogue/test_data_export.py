import csv
import json

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from recommender.readers import read_dataset
from recommender.writers import dataset
from survey.models import DataTerms, Genre, Item, RaterSource, Rating, Tag, Tagging, User
from survey.services.catalogue.data_export import film_numbers, write_dataset

pytestmark = pytest.mark.django_db
TITLES = [
    "=1+1",
    "'=1+1",
    "'Til There Was You",
    "-30-",
    "Birdman (or Virtue)",
    "Class (1984)",
    "Matrix, The",
    'Say, "Hi"',
    "Twin",
    "Twin",
]


@pytest.fixture
def awkward_site():
    random = np.random.default_rng(0)
    Item.objects.create(title="Gone").delete()
    items = [
        Item.objects.create(title=title, year=1990 + n if n % 2 else None, imdb_number=(n % 3 and n) or None)
        for n, title in enumerate(TITLES + [f"Film {n}" for n in range(50)])
    ]
    Item.objects.filter(pk=items[0].pk).update(
        retired=True, other_titles="@home\nA|B", page_url="https://a.test/"
    )
    genres = [Genre.objects.create(name=name) for name in ("+Plus", "Crime, True", "A|B", "Unused")]
    tags = [Tag.objects.create(name=name, status="approved") for name in ("=sum(a1)", "'80s", "na", "dark")]
    hidden, private = Tag.objects.create(name="slur", status="hidden"), Tag.objects.create(name="secret")
    for item in items:
        item.genres.add(genres[random.integers(3)])
        item.tags.add(tags[random.integers(4)], hidden)
    for n in range(14):
        user = User.objects.create(pk=7000 + 3 * n, username=f"person{n}", email=f"person{n}@example.org")
        if n % 5:
            rated = [items[film] for film in random.permutation(60)[:36]]
            Rating.objects.bulk_create(
                Rating(
                    user=user, item=item, stars=random.integers(1, 11) / 2, timestamp=random.integers(10**9)
                )
                for item in rated
            )
            Tagging.objects.create(user=user, item=rated[0], tag=tags[n % 4])
        Tagging.objects.create(user=user, item=items[n], tag=private)
        Tagging.objects.create(user=user, item=items[n], tag=hidden)


def export(folder):
    call_command("export_data", str(folder))
    return {path.name: path.read_text() for path in folder.iterdir()}


def empty_the_site():
    for model in (User, RaterSource, Item, Tag, Genre, DataTerms):
        model.objects.all().delete()


def test_evaluating_the_export_equals_evaluating_the_site(awkward_site, tmp_path):
    def figures(source):
        path = tmp_path / "results.json"
        algorithms = "hybrid,enriched,weighted-tags,user-knn"
        call_command("evaluate", source, "--algorithms", algorithms, "--seeds", "1", "--json", str(path))
        ignored = ("seconds", "source")
        return json.loads(path.read_text(), object_hook=lambda d: {k: d[k] for k in d if k not in ignored})

    export(tmp_path / "out")
    on_site = figures("--site")
    assert on_site["data"]["ratings"] == 11 * 36
    assert figures(str(tmp_path / "out")) == on_site


@pytest.mark.parametrize("ratings", ["stars", "none", "implicit", "mixed"])
def test_importing_the_export_and_exporting_again_gives_the_same_files(awkward_site, tmp_path, ratings):
    if ratings != "stars":
        taggers = User.objects.filter(pk__lt=7012 if ratings == "mixed" else 8000)
        Rating.objects.filter(user__in=taggers).delete()
        taggers.update(source=RaterSource.objects.create(name="tags", implicit=ratings != "none"))
    films = Item.objects.order_by("pk").values_list("title", "year", "other_titles", "retired", "page_url")
    before, first = list(films.all()), export(tmp_path / "first")
    empty_the_site()
    call_command("import_data", str(tmp_path / "first"))
    assert list(films.all()) == before
    assert export(tmp_path / "second") == first


def test_nothing_personal_leaves_and_no_cell_is_a_formula(awkward_site, tmp_path):
    files = export(tmp_path / "out")
    cells = {cell for text in files.values() for row in csv.reader(text.splitlines()) for cell in row}
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]
    assert not [word for word in ("person", "secret", "slur") if word in "".join(cells)]
    assert read_dataset(tmp_path / "out").user_ids.tolist() == list(range(1, 12))


def test_a_narrowed_export_has_only_those_people_but_every_films_tags(awkward_site, tmp_path):
    numbers = write_dataset(tmp_path / "some", users=User.objects.filter(pk__in=[7000, 7006]))
    write_dataset(tmp_path / "all")
    some, everyone = read_dataset(tmp_path / "some"), read_dataset(tmp_path / "all")
    assert numbers == {7006: 1, 7000: 2}
    rated = sorted(film_numbers()[rating.item_id] for rating in Rating.objects.filter(user=7006))
    assert some.catalogue.ids[some.profiles.ratings.indices].tolist() == rated
    assert (some.item_tags != everyone.item_tags).nnz == 0


def test_a_foreign_data_set_keeps_its_apostrophes(write_data_set, tmp_path):
    call_command(
        "import_data", write_data_set(movies="movieId,title\n1,'Til There Was You (1997)\n2,'-30-\n")
    )
    export(tmp_path / "out")
    assert read_dataset(tmp_path / "out").catalogue.titles == ["'Til There Was You", "'-30-"]


def test_an_export_carries_the_terms_of_all_imported_data_and_passes_them_on(
    write_data_set, tmp_path, capsys
):
    sets = {
        "imdb": {"title.basics.tsv": "tconst\ttitleType\tprimaryTitle\ntt0000001\tmovie\tA\n"},
        "million": {"movies.dat": "1::B (1990)::\n", "ratings.dat": "1::1::4::5\n"},
        "club": {"inner/movies.csv": "movieId,title\n1,C\n", "LICENSE": "Ask Zoë first.\r\n"},
        "bare": {"movies.csv": "movieId,title\n1,D\n"},
        "odd": {"movies.csv": "movieId,title\n1,E\n", "README": "\0"},
    }
    for folder, files in sets.items():
        for name, text in files.items():
            (path := tmp_path / folder / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode("latin-1"))
        call_command("import_data", str(tmp_path / folder))
    first = export(tmp_path / "first")
    assert "(imdb, million, club, bare, odd). Read its TERMS.txt" in capsys.readouterr().out
    _, imdb, million, club, bare, odd = first["TERMS.txt"].split("==== Data set: ")
    assert "Information courtesy of IMDb" in imdb and "may not be redistributed" in million
    assert "Ask Zoë first." in club and "not known" in bare and "See its README" in odd
    empty_the_site()
    call_command("import_data", str(tmp_path / "first"))
    assert export(tmp_path / "second") == first


def test_a_folder_is_neither_overwritten_nor_half_written(awkward_site, tmp_path, monkeypatch):
    (tmp_path / "movies.csv").write_text("mine")
    with pytest.raises(CommandError, match="is not empty"):
        export(tmp_path)
    assert (tmp_path / "movies.csv").read_text() == "mine"

    def fill_the_disk(data, path):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(dataset, "_ratings", fill_the_disk)
    with pytest.raises(CommandError, match="No space left"):
        export(tmp_path / "new")
    assert not (tmp_path / "new").exists()


def test_retired_is_read_as_a_spreadsheet_saves_it(write_data_set):
    movies = "movieId,title,other_titles,retired\n1,A,,1.0\n2,B,,TRUE\n3,C,,n/a\n4,D,,0\n"
    call_command("import_data", write_data_set(movies=movies))
    assert {item.title for item in Item.objects.filter(retired=True)} == {"A", "B"}
