"""An import adds the films that the catalogue lacks, and brings what a person has seen or means to see."""

import json
import zipfile
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from recommender.errors import InputError
from survey.models import Genre, Item, SteeredTag, Tag, User
from survey.services.catalogue import member_films, merge_films
from survey.services.catalogue.facts import Facts
from survey.services.operations import jobs
from survey.services.people import personal_export
from survey.services.ratings import imports, own_tags, saving, seen, steering, watchlist

LIST = "Date,Name,Year,Letterboxd URI\n"
IMDB = "Const,Your Rating,Title,Original Title,Title Type,Runtime (mins),Year,Genres,Directors\n"


@pytest.fixture
def read(rater, tmp_path):
    def read(content, user=rater, name="mine.csv"):
        path = tmp_path / name
        if isinstance(content, dict):
            with zipfile.ZipFile(path, "w") as archive:
                for member, text in content.items():
                    archive.writestr(member, text)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return imports.read_file(user, path)

    return read


@pytest.fixture
def imported(read):
    def imported(*arguments, **options):
        imports.apply(batch := read(*arguments, **options))
        return batch

    return imported


def films(rows):
    return sorted(str(row.item) for row in rows.all())


def test_a_film_is_made_of_its_row_only_on_applying_and_goes_on_undoing(read, rater):
    Genre.objects.create(name="Drama")
    batch = read(
        f'{IMDB}tt13238346,8,Vite passate,Past Lives,Film,105,2023,"Drama, Sport","Celine Song, A. B., Jr."\n'
        "tt0903747,9,Breaking Bad,,TV Series,49,2008,Drama,\ntt07,9,Ozymandias,,Episodio TV,48,2013,,\n"
        "tt08,9,Myst,,Videogioco,,1993,,\n"
    )
    assert (batch.counts["films"], batch.counts["skipped"]) == (1, 3)
    assert not Item.objects.exists() and not Tag.objects.exists()
    imports.apply(batch)
    film = Item.objects.get()
    assert (str(film), film.other_titles, film.runtime) == ("Vite passate (2023)", "Past Lives", 105)
    assert (film.imdb_number, film.private, film.genres.get().name) == (13238346, True, "Drama")
    assert [credit.name for credit in film.credits.all()] == ["Celine Song", "A. B., Jr."]
    assert rater.ratings.get(item=film).stars == 4
    imports.undo(batch)
    assert not Item.objects.exists() and not Tag.objects.exists()


def test_facts_that_no_film_can_hold_cost_only_themselves(imported):
    imported(f"{IMDB}tt01,8,Long,,Film,9999,2999,,{'x' * 300}\n")
    film = Item.objects.get()
    assert (film.year, film.runtime, film.credits.count()) == (None, None, 0)


def test_anothers_private_film_looks_new_and_is_joined(read, imported, rater, visitor, api):
    other = User.objects.create_user("other")
    theirs = imported("Title,Year,Rating\nHome Movie,2020,5\nOur Wedding,2021,5\n", other)
    batch = read("Title,Year,Rating\nHome Movie,2020,2\nOur Weddings,2021,2\nUnheard Of,2019,2\n")
    assert set(batch.rows.values_list("kind", "item", "adds_film")) == {("new", None, True)}
    assert "3 films will be added" in visitor.get(f"/import/{batch.pk}/").text
    imports.apply(batch)
    assert (Item.objects.count(), batch.counts["films"]) == (4, 3)
    imports.undo(batch)
    assert [row["item"] for row in api.get(f"/api/v1/imports/{batch.pk}/rows/").data["results"]] == [None] * 3
    assert films(other.ratings) == ["Home Movie (2020)", "Our Wedding (2021)"]
    imports.undo(theirs)
    assert not Item.objects.exists()


def test_a_film_that_goes_between_preview_and_import_is_added_again(read, imported, rater):
    first = imported("Title,Year,Rating\nHome Movie,2020,5\n")
    second = read("Title,Year,Rating\nHome Movie,2020,2\n")
    imports.undo(first)
    imports.apply(second)
    assert films(rater.ratings) == ["Home Movie (2020)"]


def test_too_many_films_are_refused_whole(read, rater, monkeypatch):
    monkeypatch.setattr(member_films, "MOST_PER_MEMBER", 1)
    with pytest.raises(InputError, match="no editor has reviewed"):
        imports.apply(read("Title,Year,Rating\nOne,2020,5\nOther,2020,4\n"))
    assert not Item.objects.exists() and rater.rating_imports.get().status == "preview"


def test_a_similar_title_lands_unreviewed_and_can_be_moved_later(imported, rater, api):
    known = Item.objects.create(title="Mulholland Drive", year=2001)
    batch = imported("Title,Year,Rating,Tags\nMulholland Dr.,2001,4,dreams\n")
    assert films(rater.ratings) == ["Mulholland Dr. (2001)"] and batch.counts["undecided"] == 1

    def choose(**choice):
        choices = [{"row": batch.rows.get().pk, **choice}]
        return api.post(f"/api/v1/imports/{batch.pk}/choices/", {"choices": choices}, format="json")

    assert choose(item=known.pk).data["counts"]["undecided"] == 0
    assert rater.ratings.get().item == rater.taggings.get().item == Item.objects.get()
    assert choose().status_code == choose(item=known.pk, add=True).status_code == 400
    choose(add=True)
    assert films(rater.ratings) == films(rater.taggings) == ["Mulholland Dr. (2001)"]
    choose(item=None)
    assert not rater.ratings.exists() and Item.objects.get() == known


def test_the_same_file_again_changes_nothing(imported, rater):
    Item.objects.create(title="Heat", year=1995)
    sheet = "Title,Year,Rating\nHeat,1995,4\nHeat,1996,1\nUnreleased,,3\n"
    imported(sheet)
    again = imported(sheet)
    assert films(rater.ratings) == ["Heat (1995)", "Heat (1996)", "Unreleased"]
    assert (again.counts["unchanged"], again.counts["films"], Item.objects.count()) == (3, 0, 3)


def test_the_imdb_id_of_a_merged_film_is_not_new(read):
    keep, other = (Item.objects.create(title="Heat", year=1995, imdb_number=number) for number in (1, 2))
    merge_films(keep, [other])
    assert read("imdbID,Rating\ntt02,4\n").rows.get().item == keep


def test_a_letterboxd_zip_gives_everything_and_says_what_it_left(read, rater, visitor):
    batch = read(
        {
            "ratings.csv": "Date,Name,Year,Letterboxd URI,Rating\n2024-01-01,Heat,1995,h,5\n",
            "diary.csv": "Date,Name,Year,Letterboxd URI,Rating,Rewatch,Tags,Watched Date\n"
            "2024-01-01,Fargo,1996,x,,,snow,2024-01-01\n",
            "watched.csv": f"{LIST}2023-01-01,Heat,1995,h\n2023-01-01,Fargo,1996,f\n2023-01-01,Up,2009,u\n",
            "watchlist.csv": f"{LIST}2022-01-01,Heat,1995,h\n2022-01-01,Dune,2021,d\n",
            "likes/films.csv": f"{LIST}2023-01-01,Liked,1995,l\n",
            "lists/watchlist.csv": f"{LIST}2023-01-01,Listed,1995,m\n",
            "profile.csv": "Username\nann\n",
        }
    )
    page = visitor.get(f"/import/{batch.pk}/").text
    for words in ("2 films seen but", "2 films for your watchlist", "4 films will be", "likes/films.csv, li"):
        assert words in page
    imports.apply(batch)
    assert (films(rater.ratings), films(rater.taggings)) == (["Heat (1995)"], ["Fargo (1996)"])
    assert films(rater.seen) == ["Fargo (1996)", "Up (2009)"] and batch.counts["skipped"] == 0
    assert films(watchlist.entries(rater)) == ["Dune (2021)", "Heat (1995)"]
    imports.undo(batch)
    assert not Item.objects.exists()


def test_a_film_rated_since_does_not_return_to_the_watchlist(imported, rater):
    saving.rate(rater, Item.objects.create(title="Heat", year=1995), 4)
    batch = imported(f"{LIST}2022-01-01,Heat,1995,h\n", name="watchlist.csv")
    assert batch.counts["unchanged"] == 1 and not watchlist.entries(rater).exists()


def test_a_full_watchlist_skips_only_the_rest(imported, rater, monkeypatch):
    monkeypatch.setattr(watchlist, "MOST_FILMS", 1)
    batch = imported(f"{LIST},Heat,1995,h\n,Up,2009,u\n", name="watchlist.csv")
    assert films(rater.watchlist) == [str(Item.objects.get())] == ["Heat (1995)"]
    assert "is full" in batch.rows.get(kind="skipped").reason


def test_a_list_with_no_telling_name_is_asked_about(visitor, api, rater, tmp_path):
    (path := tmp_path / "3f2a.csv").write_text("Position,Const,Created,Title,Your Rating\n1,tt01,,Heat,\n")
    with pytest.raises(CommandError, match="--unrated seen or"):
        call_command("import_ratings", "rater", path)
    call_command("import_ratings", "rater", path, "--unrated", "seen", stdout=(out := StringIO()))
    assert films(rater.seen) == ["Heat"] and "Seen but not rated: 1." in out.getvalue()
    with path.open("rb") as file:
        number = api.post("/api/v1/imports/", {"file": file}).data["id"]
    jobs.run(job := rater.jobs.get().pk)
    assert api.get(f"/api/v1/imports/{number}/").data["question"]["asks"] == "unrated"
    url = f"/import/{number}/"
    assert "They are my watchlist" in visitor.get(url).text
    visitor.post(url, {"answer": "", "unrated": "watchlist"})
    jobs.run(job)
    assert "Your file is imported" in visitor.post(url, {"apply": ""}, follow=True).text
    assert films(rater.watchlist) == ["Heat"]


def everything(user):
    described = [
        [
            *Item.objects.filter(pk=film.pk)
            .values_list(
                "other_titles", "runtime", "countries", "synopsis", "synopsis_url", "wikidata_number"
            )
            .get(),
            [genre.name for genre in film.genres.all()],
            [tag.name for tag in film.tags.all()],
            list(film.credits.values_list("role", "name")),
        ]
        for film in Item.objects.filter(title="=Ours")
    ]
    return {
        "ratings": set(user.ratings.values_list("item__title", "item__imdb_number", "stars", "timestamp")),
        "tags": set(user.taggings.values_list("item__title", "tag__name")),
        "seen": set(user.seen.values_list("item__title", "timestamp")),
        "watchlist": set(watchlist.entries(user).values_list("item__title", "timestamp")),
        "dismissals": films(steering.dismissals(user)),
        "steering": (set(steering.steered_tags(user).values_list("tag", "lean")), steering.adventure(user)),
        "facts": json.dumps(described),
    }


@pytest.mark.parametrize("site", ["same", "empty"])
def test_our_own_download_comes_back_whole(imported, rater, site):
    Genre.objects.create(name="Drama")
    other, blank = User.objects.create_user("other"), everything(rater)
    known = [Item.objects.create(title=f"Film {n}", year=2000, imdb_number=n) for n in range(1, 6)]
    facts = Facts(
        "=Ours",
        2024,
        wikidata_number=7,
        other_titles=["-A|B", 'The "Other"'],
        genres=["Drama"],
        tags=["slow, long"],
        directors=["Ann Lee"],
        cast=["Bo", "Al"],
        countries=["Peru", "Chad"],
        runtime=90,
        synopsis="It goes on.\n" * 9 + "It ends.",
        synopsis_url="https://en.wikipedia.org/wiki/Ours",
    )
    member_films.add(other, [facts])
    saving.rate(other, known[0], 3.5)
    own_tags.add(other, known[1], "for sundays")
    seen.mark(other, known[2])
    for film in (known[0], known[3]):
        watchlist.add(other, film)
    steering.dismiss(other, known[4])
    steering.steer_tag(other, "drama", "never")
    steering.set_adventure(other, -2)
    before, download = everything(other), personal_export.everything(other).read()
    if site == "empty":
        other.delete()
        Item.objects.all().delete()
        Tag.objects.all().delete()
    batch = imported(download, name="mine.zip")
    assert everything(rater) == before and batch.counts["skipped"] == 0
    assert Item.objects.visible_to(rater).count() == Item.objects.count() == 6
    imports.undo(batch)
    assert everything(rater) == blank | {"facts": before["facts"] if site == "same" else "[]"}
    assert Item.objects.count() == (6 if site == "same" else 0)


def test_steering_follows_the_imports_that_remain_and_ones_own_choices(imported, rater):
    def download(lean, adventure):
        return {
            "ratings.csv": "timestamp,film_id,title,imdb_id,tmdb_id,stars\n",
            "steering.csv": f"adventure\n{adventure}\n",
            "steered-tags.csv": f"tag,lean\nloud,{lean}\nslow,{lean}\n",
        }

    def now():
        return dict(SteeredTag.objects.values_list("tag", "lean")), steering.adventure(rater)

    first, second = imported(download("more", 1)), imported(download("less", 2))
    steering.steer_tag(rater, "slow", "never")
    assert now() == ({"loud": "more", "slow": "never"}, 1)
    imports.undo(first)
    assert now() == ({"loud": "less", "slow": "never"}, 2)
    imports.undo(second)
    assert now() == ({"slow": "never"}, 0)
