"""The view of the site: who waits for a build, what is kept, and what is read from storage."""

import hashlib
from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone

from recommender import registry
from recommender.dataset import positions
from survey.models import Item, Tag
from survey.models.engine.results import StoredModel
from survey.models.engine.state import SiteState
from survey.services import catalogue
from survey.services.engine import builds, changes, predictions, results, schedule, snapshot, status
from survey.services.engine.cache import Stamp, cached
from survey.services.engine.recommendations import Recommendations
from survey.services.engine.site import Site
from survey.services.engine.tagged_films import films_with_tag
from survey.services.operations.locks import exclusive
from survey.services.ratings import own_tags, saving, steering


@pytest.fixture
def served(films):
    """A quick site whose worker is alive."""
    schedule.rebuild_everything()
    SiteState.change(worker_seen_at=timezone.now(), snapshot_seconds=0)
    return Site.current()


def add_film():
    catalogue.save(film := Item(title="New"))
    return film


def test_a_reader_builds_nothing_even_for_a_new_film_that_they_rated(served, rater):
    saving.rate(rater, film := add_film(), 5)
    site = Site.current()
    assert site.snapshot is served.snapshot and site.is_behind and not served.is_behind
    assert site.scorer(rater).profiles.other_films.ids.tolist() == [film.pk]


@pytest.mark.parametrize(("seconds", "is_built"), [(0, True), (60, False)])
def test_whoever_changes_the_catalogue_waits_for_a_quick_build(
    served, seconds, is_built, django_capture_on_commit_callbacks
):
    SiteState.change(snapshot_seconds=seconds)
    with django_capture_on_commit_callbacks(execute=True):
        add_film()
    assert ("New" in Site.current().data.catalogue.titles) == is_built


def test_with_no_worker_a_reader_catches_up_unless_someone_is_building(served):
    SiteState.change(worker_seen_at=None)
    add_film()
    with exclusive("snapshot"):
        assert Site.current().is_behind
    assert not Site.current().is_behind


def test_steering_renews_the_list_and_schedules_no_build(served, films, rater, monkeypatch):
    monkeypatch.setattr(builds, "DEBOUNCE_SECONDS", 0)
    steering.dismiss(rater, films[1])
    assert not builds.is_due(SiteState.load()) and results.refresh([rater.pk]) == 1
    saving.rate(rater, films[2], 5)
    assert builds.is_due(SiteState.load())


def test_a_result_is_kept_until_what_it_depends_on_changes(served, films, rater):
    def counter(depends_on):
        calls = []
        work = cached(5, depends_on)(lambda site, user, items: calls.append(1) or len(calls))
        return lambda items=(1,): work(Site.current(), rater, np.array(items))

    counters = [counter(kind) for kind in ("site", "catalogue", "film tags")]

    def counts():
        return [count() for count in counters]

    assert counts() == counts() == [1, 1, 1]
    saving.rate(rater, films[1], 5)
    assert counts() == [2, 2, 2]
    builds.rebuild()
    assert counts() == [3, 2, 2]
    changes.catalogue_changed()
    assert counts() == [4, 3, 2]
    films[1].tags.add(Tag.objects.get(name="ghost"))
    builds.rebuild()
    assert counts() == [5, 3, 3] and counters[0]((1, 2)) == 6
    assert Stamp.read() == Stamp(Site.current().catalogue_version, Site.current().snapshot_folder)


def test_my_model_is_read_from_storage_until_it_is_stale(served, films, rater, api, visitor):
    saving.rate(rater, films[1], 5)
    results.refresh([rater.pk])
    stored = StoredModel.objects.get(user=rater)
    worked_out = api.get("/api/v1/model/").json()["positive"]
    assert stored.initial["positive"] == worked_out["tags"] and worked_out["neighbours"]
    stored.initial["positive"], stored.enriched["positive"] = ["as stored"], ["also stored"]
    stored.neighbours["positive"] = {"users": [], "similarities": []}
    stored.save()
    shown = api.get("/api/v1/model/").json()["positive"]
    assert (shown["tags"], shown["enriched_tags"], shown["neighbours"]) == (
        ["as stored"],
        ["also stored"],
        [],
    )
    assert "as stored" in visitor.get("/model/?tab=raters").text
    saving.rate(rater, films[1], 4.5)
    assert api.get("/api/v1/model/").json()["positive"]["tags"] == worked_out["tags"]


@pytest.mark.parametrize(
    "upgrade", [(snapshot, "FORMAT_VERSION", 0), (registry, "PLUGIN_VERSIONS", {"their-package": "2.0"})]
)
def test_a_new_format_or_plug_in_version_outdates_the_snapshot(served, monkeypatch, upgrade):
    monkeypatch.setattr(*upgrade)
    monkeypatch.setattr(builds, "_mapped", None)  # as after a restart
    assert builds.is_due(SiteState.load()) and Site.current().snapshot.number > served.snapshot.number


def test_the_format_version_changes_with_the_layout_of_what_is_stored(served):
    """If this fails, raise FORMAT_VERSION and put both new values here."""

    def layout(node):
        members = (
            node if isinstance(node, dict) else getattr(node, "__dataclass_fields__", None) and vars(node)
        )
        if not members:
            return str(getattr(node, "dtype", ""))
        names = getattr(node, "__dataclass_fields__", members)
        return {name: layout(members[name]) for name in sorted(names)}

    built_in = [
        name for name, kind in registry.ALGORITHMS.items() if kind.__module__.startswith("recommender.")
    ]
    stored = [served.data, *(served.snapshot.model(name).state() for name in sorted(built_in))]
    digest = hashlib.sha256(str(list(map(layout, stored))).encode()).hexdigest()[:8]
    assert (snapshot.FORMAT_VERSION, digest) == (5, "8c072dd3")


def test_tuning_is_due_again_after_a_week(served):
    assert not builds.is_due(SiteState.load())
    SiteState.change(tuned_at=timezone.now() - timedelta(days=8))
    assert builds.is_due(SiteState.load())


def test_the_site_scores_as_the_library_does(served, example_user):
    user, data = example_user(1), served.data
    library = registry.create("hybrid").fit(data).score(data.profiles)[positions(data.user_ids, [user.pk])]
    np.testing.assert_allclose(
        served.snapshot.model("hybrid").score(served.scorer(user).profiles), library, atol=1e-5
    )


def test_a_change_to_many_raters_makes_just_them_stale(served, example_user):
    changed = {example_user(1), example_user(3)}
    changes.raters_changed([user.pk for user in changed])
    assert set(results.stale_users(served.snapshot.number)) == changed
    assert (status.read().changes_behind, status.count_stale_users()) == (1, 2)


def test_a_shard_that_is_overtaken_leaves_its_people_to_the_next(served, example_user):
    people, number = [example_user(1).pk], served.snapshot.number
    changes.raters_changed(people)
    schedule.refresh_shard(people, number - 1)
    assert status.count_stale_users() == 1
    schedule.refresh_shard(people, number)
    assert status.count_stale_users() == 0


def test_a_retired_film_is_no_longer_similar_to_any(served, films):
    closest = predictions.similar(films[2])[0]
    Item.objects.filter(pk=closest.pk).update(retired=True)
    assert closest not in predictions.similar(films[2])


def test_a_later_page_goes_on_counting_ranks(served, example_user):
    assert [pick.rank for pick in Recommendations(example_user(1))[3:5]] == [4, 5]


def test_a_tagging_puts_a_film_under_its_tag_only_once_it_is_public(films, rater):
    own_tags.add(rater, films[1], "cosy")
    assert not len(films_with_tag(Stamp.read(), "cosy"))
    own_tags.review(Tag.objects.filter(name="cosy"), Tag.Status.APPROVED)
    assert films_with_tag(Stamp.read(), "cosy").tolist() == [films[1].pk]
