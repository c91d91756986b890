from pathlib import Path

import pytest
from django.db import connection, models
from django.test.utils import isolate_apps

from recommender.errors import InputError
from recommender.readers import read_dataset
from survey.models import Dismissal, Genre, Item, Poster, Rating, Steering, Tag, TaggedItem, User, Watchlist
from survey.services import catalogue
from survey.services.catalogue import posters
from survey.services.catalogue.data_sets import import_dataset
from survey.services.catalogue.merging import absorb, keys_to
from survey.services.operations.locks import exclusive
from survey.services.ratings import own_tags, steering


@pytest.fixture
def load(db, write_data_set):
    folder = write_data_set(
        movies="movieId,title,genres\n1,Seven (1995),Crime\n2,Se7en (1996),Thriller\n3,Heat (1995),Crime\n",
        links="movieId,imdbId\n1,11\n2,22\n",
        ratings="userId,movieId,rating,timestamp\n"
        "1,1,5,200\n1,2,1,100\n2,1,2,100\n2,2,4,200\n3,2,3,100\n4,1,1.5,50\n4,2,2.5,50\n",
        keywords="movieId,tag\n1,scifi\n1,sci-fi\n2,scifi\n",
        tags="userId,movieId,tag\n1,3,scifi\n1,3,sci-fi\n2,3,scifi\n",
    )

    def load():
        report = import_dataset(read_dataset(Path(folder)), "set")
        return report.films + report.film_tags + report.raters + report.ratings + report.taggings

    load()
    return load


def film(title):
    return Item.objects.get(title=title)


def tag(name):
    return Tag.objects.get(name=name)


def test_merged_films_keep_each_persons_later_rating_through_a_reimport(load):
    versions = dict(User.objects.values_list("pk", "version"))
    kept = catalogue.merge_films(film("Seven"), [film("Se7en")])
    assert all(user.version > versions[user.pk] for user in User.objects.all())
    assert (kept.other_titles, kept.genres.count(), kept.ratings.count()) == ("Se7en", 2, 4)
    for _ in range(2):
        assert list(kept.ratings.order_by("user").values_list("stars", flat=True)) == [5, 4, 3, 1.5]
        assert load() == 0


def test_merged_film_is_found_by_title_in_a_data_set_without_ids(load, write_data_set):
    catalogue.merge_films(film("Seven"), [film("Se7en")])
    other = write_data_set("other", movies="movieId,title\n9,Se7en (1996)\n")
    assert import_dataset(read_dataset(Path(other)), "other").films == 0


def test_a_merged_films_id_leads_to_the_survivor_through_a_chain_of_merges(load):
    ids = [item.pk for item in Item.objects.all()]
    catalogue.merge_films(film("Seven"), [film("Se7en")])
    kept = catalogue.merge_films(film("Heat"), [film("Seven")])
    assert [Item.objects.known_as(pk).get() for pk in ids] == [kept] * 3
    assert not any(Item.objects.known_as(pk) for pk in (max(ids) + 1, 10**30))


def test_merge_carries_lists_posters_and_ids(load, rater):
    keep, loser = film("Heat"), film("Se7en")
    for item in (keep, loser):
        Watchlist.objects.create(user=rater, item=item)
    steering.dismiss(rater, loser)
    posters.keep(loser, b"image")
    catalogue.merge_films(keep, [loser])
    assert [model.objects.get().item for model in (Watchlist, Dismissal, Poster)] == [keep] * 3
    assert (keep.imdb_number, keep.upload_digest) == (22, loser.upload_digest)


def test_every_table_with_a_key_to_a_film_is_found(db):
    with connection.cursor() as cursor:
        keys = {
            (table, column)
            for table in connection.introspection.table_names(cursor)
            for column, (_, target) in connection.introspection.get_relations(cursor, table).items()
            if target == Item._meta.db_table
        }
    assert keys == {(key.model._meta.db_table, key.column) for key in keys_to(Item)}


@isolate_apps("survey")
def test_models_that_the_merge_never_heard_of_are_carried(transactional_db):
    class Reel(models.Model):
        class Meta:
            app_label = "survey"

    class Season(models.Model):
        opener = models.ForeignKey(Reel, models.PROTECT, related_name="+")
        reels = models.ManyToManyField(Reel)

        class Meta:
            app_label = "survey"

    with connection.schema_editor() as editor:
        editor.create_model(Reel)
        editor.create_model(Season)
    try:
        keep, loser = Reel.objects.create(), Reel.objects.create()
        for reels in ([keep, loser], [loser]):
            Season.objects.create(opener=loser).reels.set(reels)
        absorb(keep, loser)
        assert list(Season.objects.values_list("opener", "reels")) == [(keep.pk, keep.pk)] * 2
    finally:
        with connection.schema_editor() as editor:
            editor.delete_model(Season)
            editor.delete_model(Reel)


def test_merge_is_refused_alone_twice_or_during_an_import(load):
    keep, loser = film("Seven"), film("Se7en")
    with pytest.raises(InputError, match="Choose from 2"):
        catalogue.merge_films(keep, [keep])
    with exclusive("import"), pytest.raises(InputError, match="import"):
        catalogue.merge_films(keep, [loser])
    assert Rating.objects.count() == 7
    catalogue.merge_films(keep, [loser])
    with pytest.raises(InputError, match="meantime"):
        catalogue.merge_films(keep, [loser])


def test_taggings_steering_and_later_imports_follow_a_tag(load, rater):
    Steering.objects.create(user=rater).tags.create(tag="scifi", lean="never")
    kept = catalogue.merge_tags(tag("sci-fi"), [tag("scifi")])
    catalogue.rename_tag(kept, "Science  Fiction")
    assert load() == 0
    assert Tag.objects.get().name == "science fiction"
    assert (TaggedItem.objects.count(), kept.taggings.count()) == (2, 2)
    assert list(steering.steered_tags(rater).values_list("tag", "lean")) == [("science fiction", "never")]
    assert own_tags.add(rater, film("Heat"), "SciFi")[0].tag == kept


@pytest.mark.parametrize("leans", [("never", "more"), ("more", "never")])
def test_never_outlasts_a_merge_with_a_tag_that_is_steered_otherwise(load, rater, leans):
    own = Steering.objects.create(user=rater).tags
    for name, lean in zip(("scifi", "sci-fi"), leans, strict=True):
        own.create(tag=name, lean=lean)
    catalogue.merge_tags(tag("sci-fi"), [tag("scifi")])
    assert list(own.values_list("tag", "lean")) == [("sci-fi", "never")]


def test_renamed_genre_stays_renamed(load):
    catalogue.rename_genre(Genre.objects.get(tag="crime"), "Gangsters")
    assert load() == 0
    assert [genre.name for genre in Genre.objects.all()] == ["Gangsters", "Thriller"]


@pytest.mark.parametrize("name", ["SCI-FI", " ", "a\0b", "x" * 201])
def test_bad_new_name_is_refused(load, name):
    with pytest.raises(InputError):
        catalogue.rename_tag(tag("scifi"), name)
