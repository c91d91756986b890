import pytest

from survey.models import Item, Rating, User
from survey.models.engine.state import SiteState
from survey.services.engine import builds, changes
from survey.services.engine.recommendations import Recommendations
from survey.services.ratings import saving


def test_workers_tune_only_now_and_then_and_readers_never(films, rater):
    User.objects.update(shares_ratings=True)
    Recommendations(rater)
    assert SiteState.load().tuned_at is None
    assert builds.rebuild_if_due()
    first = SiteState.load()
    assert first.tunings["hybrid"]

    saving.rate(rater, films[1], 4)
    assert builds.rebuild().model("hybrid").tuning == first.tunings["hybrid"]
    assert SiteState.load().tuned_at == first.tuned_at

    Rating.objects.bulk_create(Rating(user=rater, item=films[number], stars=2) for number in range(2, 12))
    builds.rebuild()
    assert SiteState.load().tuned_at > first.tuned_at


def test_film_added_a_moment_ago_is_recommended_to_the_first_rater(starter, rater):
    alien = Item.objects.get(title="Alien")
    saving.rate(rater, alien, 5)
    Recommendations(rater)
    new = Item.objects.create(title="Deep Signal", year=2026)
    new.tags.set(alien.tags.all())
    changes.catalogue_changed()
    assert new in [pick.item for pick in Recommendations(rater)[:3]]


def test_api_gives_similar_films_and_an_explained_prediction(api, films):
    api.put(f"/api/v1/ratings/{films[1].pk}/", {"stars": 5})
    api.put(f"/api/v1/ratings/{films[4].pk}/", {"stars": 1})
    liked, disliked, rated = (api.get(f"/api/v1/items/{films[n].pk}/prediction/").json() for n in (8, 5, 1))
    assert liked["stars"] > disliked["stars"] and rated["score"] is None
    assert sum(reason["value"] for reason in liked["reasons"]) == pytest.approx(liked["score"], abs=1e-9)
    similar = [film["title"] for film in api.get(f"/api/v1/items/{films[2].pk}/similar/").json()["results"]]
    assert similar[0] == "8" and "2" not in similar
