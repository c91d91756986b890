"""Who sees a film that a member added, as people share, leave and merge it."""

import pytest

from recommender.readers import read_dataset
from survey.models import AddedFilm, Item, Job, Tag, User
from survey.services.catalogue import member_films
from survey.services.catalogue.data_sets import import_dataset
from survey.services.catalogue.facts import Facts
from survey.services.operations import jobs
from survey.services.people import erasure, privacy
from survey.services.ratings import saving, steering, watchlist

ANORA = Facts("Anora", 2024, directors=["Sean Baker"])


@pytest.fixture
def club(db):
    return [User.objects.create_user(f"member{number}") for number in range(6)]


def add(user, facts=ANORA, import_id=None):
    return member_films.add(user, [facts], import_id)[0][0]


def seers(film):
    members = User.objects.filter(source=None).order_by("pk")
    return [user for user in members if Item.objects.visible_to(user).filter(pk=film.pk)]


def erase(user):
    erasure.erase(User.objects.filter(pk=user.pk))


def test_the_fifth_member_makes_a_film_public_and_leaving_makes_it_private(club):
    for count, member in enumerate(club[:5], 1):
        film = add(member)
        assert (seers(film), film.private) == ((club, False) if count == 5 else (club[:count], True))
    erase(club[0])
    assert seers(film) == club[1:5] and Item.objects.count() == 1


def test_when_sharing_ends_a_film_stays_with_those_who_used_it(club):
    privacy.set_sharing(club[0], True)
    film = add(club[0])
    assert seers(film) == club
    saving.rate(club[1], film, 4)
    watchlist.add(club[2], film)
    steering.dismiss(club[3], film)
    privacy.set_sharing(club[0], False)
    assert seers(film) == club[:3] and not steering.dismissals(club[3])
    member_films.approve(Item.objects.all())
    assert seers(film) == club and steering.dismissals(club[3])


def test_erasure_takes_the_films_and_tags_that_nobody_else_has(club):
    privacy.set_sharing(club[0], True)
    alone, rated = add(club[0]), add(club[0], Facts("Flow", 2024))
    approved = add(club[0], Facts("Conclave", 2024))
    member_films.approve(Item.objects.filter(pk=approved.pk))
    saving.rate(club[0], alone, 5)
    saving.rate(club[1], rated, 5)
    assert Tag.objects.get().name == "sean baker"
    erase(club[0])
    assert (set(Item.objects.all()), seers(rated), Tag.objects.count()) == ({rated, approved}, club[1:2], 0)


def test_on_a_large_site_a_job_deletes_the_unused_films(transactional_db, club, monkeypatch):
    monkeypatch.setattr(member_films, "QUICK_READS", 0)
    saving.rate(club[1], Item.objects.create(title="Heat"), 4)
    unused, wanted = add(club[0]), add(club[0], Facts("Flow", 2024))
    AddedFilm.objects.all().delete()
    member_films.release([unused.pk, wanted.pk])
    assert not seers(unused) and not member_films.queue()
    add(club[2], Facts("Flow", 2024))
    jobs.run(Job.objects.get(kind="remove_unused_films").pk)
    assert sorted(Item.objects.values_list("title", flat=True)) == ["Flow", "Heat"]


def test_a_second_private_member_adds_nothing_but_a_missing_title(club):
    bare, unnamed = add(club[0], Facts("Anora", 2024)), add(club[0], Facts(imdb_number=7))
    add(club[1], Facts("Anora", 2024, imdb_number=1, directors=["Sean Baker"]))
    add(club[1], Facts("Flow", 2024, imdb_number=7, runtime=85))
    assert set(Item.objects.values_list("pk", "title", "imdb_number", "runtime", "credits")) == {
        (bare.pk, "Anora", None, None, None),
        (unnamed.pk, "Flow", 7, None, None),
    }


def test_adding_a_film_again_and_again_cannot_grow_it_without_end(rater, monkeypatch):
    monkeypatch.setattr(member_films, "ENOUGH_TAGS", 2)
    for word in "abcd":
        film = add(rater, Facts("Anora", 2024, genres=[word]))
    assert film.tags.count() == 2


@pytest.mark.parametrize("others", [0, 100], ids=["few", "many"])
def test_films_are_told_apart_by_their_ids_then_by_title_and_year(rater, others):
    heat = Item.objects.create(title="Heat", other_titles="Fuego", year=1995, imdb_number=1, tmdb_id=9)
    undated = Item.objects.create(title="Nameless", other_titles="!!!\nSans nom")
    listed = {
        "heat": [Facts("Cold", imdb_number=1), Facts("fuego", 1995), Facts("Hitze", 1996, tmdb_id=9)],
        "undated": [Facts("Sans nom")],
        "namesake": [Facts("Heat", 1995, imdb_number=2)],
        "first": [Facts("Flow", 2024), Facts("Flow", 2024, imdb_number=3), Facts("Straume", imdb_number=3)],
        "second": [Facts("Flow", 2024, imdb_number=4)],
    }
    films = [facts for same in listed.values() for facts in same]
    found = iter(member_films.add(rater, films + [Facts(f"Other {n}", 2000) for n in range(others)]))
    ids = [{next(found)[0].pk for _ in same} for same in listed.values()]
    assert ids[:2] == [{heat.pk}, {undated.pk}]
    assert [len(same) for same in ids] == [1] * 5 and Item.objects.count() == 5 + others


def test_a_film_added_by_hand_no_longer_hangs_on_its_imports(rater):
    for import_id, expected in [(2, [2]), (1, [1, 2]), (None, None), (3, None)]:
        add(rater, import_id=import_id)
        assert rater.added_films.get().added_by_imports == expected


def test_a_later_data_set_takes_over_members_films(club, write_data_set):
    films = [
        add(club[0], facts) for facts in (Facts("anora", 2024), Facts(imdb_number=7), Facts("Mine", 2020))
    ]
    saving.rate(club[0], films[0], 4)
    movies = "movieId,title,genres\n1,Anora (2024),Comedy\n2,Flow (2024),Animation\n"
    folder = write_data_set(movies=movies, links="movieId,imdbId,tmdbId\n1,5,\n2,7,\n")
    import_dataset(read_dataset(folder), "later")
    assert [str(film) for film in Item.objects.visible_to(club[1]).order_by("pk")] == [
        "Anora (2024)",
        "Flow (2024)",
    ]
    assert list(member_films.queue()) == films[2:] and club[0].ratings.get().item.imdb_number == 5
