import pytest
from django.conf import settings

from survey.models import Item, Tag, User
from survey.models.engine.results import StoredList, StoredModel
from survey.models.engine.state import SiteState
from survey.services.engine import builds, changes, results, schedule
from survey.services.engine.recommendations import Recommendations
from survey.services.engine.site import Scorer, Site
from survey.services.people import accounts
from survey.services.ratings import saving
from survey.services.taste import user_models


def snapshot_files():
    return sorted((settings.DATA_DIR / "snapshots" / SiteState.load().snapshot_folder).iterdir())


@pytest.fixture
def slow_site(films):
    """A site too large for a reader to rebuild the snapshot in passing."""
    schedule.rebuild_everything()
    SiteState.change(snapshot_seconds=60)


@pytest.mark.parametrize("stored", [False, True])
def test_site_serves_the_worked_example(example_user, worked_example, scores, stored):
    SiteState.change(parameters={"enriched": {"min_support": 0.3, "neighbours": 2}})
    if stored:
        schedule.rebuild_everything()
    for number, expected in worked_example["expected"].items():
        assert scores(example_user(number), "enriched") == pytest.approx(expected["scores"], abs=1e-6)


def test_stored_list_is_read_without_scoring_again(slow_site, example_user, monkeypatch):
    monkeypatch.delattr(Scorer, "lists")
    assert len(Recommendations(example_user(1))) == 10


def test_list_reflects_each_rating_with_no_worker(slow_site, films, rater, scores):
    saving.rate(rater, films[1], 5)
    saving.rate(rater, films[4], 1)
    results.refresh([rater.pk])
    first = scores(rater, "enriched")
    assert first["8"] > first["5"] and "1" not in first

    saving.rate(rater, films[1], 1)
    saving.rate(rater, films[4], 5)
    second = scores(rater, "enriched")
    assert second["5"] > second["8"]

    saving.clear(rater, films[1])
    assert "1" in scores(rater, "enriched")


def test_rating_a_film_newer_than_the_snapshot_counts(slow_site, films, rater, scores):
    new = Item.objects.create(title="New")
    new.tags.set(Tag.objects.filter(name__in=["ghost", "horror"]))
    changes.catalogue_changed()
    saving.rate(rater, new, 5)
    saving.rate(rater, films[4], 1)
    assert next(iter(scores(rater, "initial"))) == "11"


def test_reasons_add_up_and_state_true_counts(example_user):
    listed = Recommendations(example_user(2), "enriched")[:]
    for entry in listed:
        assert sum(reason.value for reason in entry.reasons) == pytest.approx(entry.score)
    texts = {reason.text for entry in listed for reason in entry.reasons}
    assert "“action” is on 2 of your higher-rated films" in texts
    # Similar raters like it, which outweighs its place on two of this person's lower-rated films.
    assert "“comedy” comes from raters like you" in texts


def test_deleted_and_retired_films_drop_out_before_the_next_snapshot(slow_site, films, example_user, scores):
    before, snapshot = scores(example_user(1)), SiteState.load().snapshot
    films[8].delete()
    Item.objects.filter(pk=films[2].pk).update(retired=True)
    changes.catalogue_changed()
    assert set(scores(example_user(1))) == set(before) - {"8", "2"}
    assert SiteState.load().snapshot == snapshot


def test_erased_neighbour_stops_counting_before_the_next_snapshot(slow_site, example_user, scores):
    gone, before = example_user(2), scores(example_user(1), "enriched")
    accounts.erase(User.objects.filter(pk=gone.pk))
    at_once = scores(example_user(1), "enriched")
    assert gone.pseudonym not in str(user_models.describe(Site.current(), example_user(1)))
    builds.rebuild()
    assert at_once == pytest.approx(scores(example_user(1), "enriched"))
    assert at_once != pytest.approx(before)


def test_old_self_in_the_snapshot_is_no_neighbour(slow_site, films, example_user):
    user = example_user(2)
    saving.rate(user, films[6], 5)
    names = [
        neighbour["name"]
        for neighbour in user_models.describe(Site.current(), user)["positive"]["neighbours"]
    ]
    assert names and user.pseudonym not in names


@pytest.mark.parametrize("file", [0, 1], ids=["data", "model"])
@pytest.mark.parametrize("damage", ["delete", "truncate", "overwrite"])
def test_damaged_snapshot_is_rebuilt_unasked(slow_site, films, example_user, scores, file, damage):
    user = example_user(1)
    before = scores(user, "enriched")
    path = snapshot_files()[file]
    if damage == "delete":
        path.unlink()
    else:
        contents = path.read_bytes()
        path.write_bytes(contents[:10] if damage == "truncate" else b"\xff" * 200 + contents[200:])
    saving.rate(user, films[1], 5)
    assert scores(user, "enriched") == pytest.approx(before)


def test_rebuild_stores_everyones_models_and_lists(films, example_user):
    assert schedule.rebuild_everything() == 5
    model = StoredModel.objects.get(user=example_user(1))
    assert model.initial == {
        "positive": ["action", "robot", "space"],
        "negative": ["comedy", "paris", "romance"],
    }
    assert "alien" in model.enriched["positive"]
    assert model.neighbours["positive"]["users"][0] == example_user(2).pk
    assert StoredList.objects.filter(algorithm="enriched").count() == 5
    assert not User.objects.filter(last_run=None).exists()
    assert not results.stale_users(SiteState.load().snapshot).exists()
    assert Item.objects.get(pk=films[1].pk).rating_count == 3


@pytest.mark.parametrize("newer", ["version", "snapshot"])
def test_older_result_never_overwrites_a_newer_one(slow_site, films, example_user, newer):
    user = example_user(1)
    late = [StoredModel.objects.get(user=user)], list(StoredList.objects.filter(user=user))
    if newer == "version":
        saving.rate(user, films[8], 1)
    else:
        builds.rebuild()
    assert results.refresh([user.pk]) == 1
    current = list(StoredList.objects.filter(user=user).values_list("version", "snapshot"))
    assert results.store(*late) == 0
    assert list(StoredList.objects.filter(user=user).values_list("version", "snapshot")) == current


def test_burst_of_ratings_is_rebuilt_once(slow_site, films, rater):
    for number in (1, 2, 3):
        saving.rate(rater, films[number], 4)
    assert [results.refresh([rater.pk]) for _ in range(3)] == [1, 0, 0]


def test_recently_active_people_are_refreshed_first(slow_site, films, example_user):
    saving.rate(example_user(4), films[2], 4)
    builds.rebuild()
    assert schedule.stale_shards(SiteState.load().snapshot)[0][0] == example_user(4).pk


def test_ratings_wait_for_the_debounce_but_catalogue_edits_do_not(slow_site, films, rater):
    saving.rate(rater, films[1], 4)
    assert not builds.rebuild_if_due()
    changes.catalogue_changed()
    assert builds.rebuild_if_due()
    assert len(list((settings.DATA_DIR / "snapshots").iterdir())) == 1


def test_empty_site_has_an_empty_list_and_model(rater):
    assert Recommendations(rater)[:] == []
    assert user_models.describe(Site.current(), rater)["positive"]["patterns"] == []
