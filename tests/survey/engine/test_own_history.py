"""Films that someone has only seen, or that are private to them, count for them and for nobody else."""

import pytest

from survey.models import Item, Seen, User
from survey.services.catalogue import member_films
from survey.services.catalogue.facts import Facts
from survey.services.engine import changes, schedule
from survey.services.engine.recommendations import Recommendations
from survey.services.engine.site import Site
from survey.services.people import privacy
from survey.services.ratings import saving


def add_and_rate(user, stars, **facts):
    for item, _is_new in member_films.add(user, [Facts(f"{facts} {n}", 2001, **facts) for n in range(3)]):
        saving.rate(user, item, stars)


@pytest.mark.parametrize("algorithm", ["hybrid", "enriched", "initial", "vector"])
@pytest.mark.parametrize(("liked", "disliked"), [("horror", "romance"), ("romance", "horror")])
def test_private_films_shape_their_owners_list(films, rater, algorithm, liked, disliked):
    add_and_rate(rater, 5, tags=[liked])
    add_and_rate(rater, 1, tags=[disliked])
    schedule.rebuild_everything()
    ranked = Recommendations(rater, algorithm)
    first = ranked[:1][0]
    assert liked in ranked.tags_on(first.item) and len(ranked) == len(films)
    assert f"“{liked}” is on 3 of your higher-rated films" in [reason.text for reason in first.reasons]
    assert sum(reason.value for reason in first.reasons) == pytest.approx(first.score)


def test_my_model_counts_private_films(films, rater, api):
    add_and_rate(rater, 5, tags=["horror", "ghost"])
    saving.rate(rater, films[1], 1)
    model = api.get("/api/v1/model/").json()
    (pattern,) = model["positive"]["patterns"]
    assert (model["ratings"], model["mean"], pattern["tags"], pattern["count"]) == (
        4,
        4,
        ["ghost", "horror"],
        3,
    )
    assert {film["item"] for film in pattern["examples"]} == {
        film.pk for film in Item.objects.filter(private=True)
    }


def test_private_films_change_nobody_elses_scores_until_they_are_shared(example_user, rater, scores):
    schedule.rebuild_everything()
    before = scores(example_user(1))
    add_and_rate(rater, 5, tags=["space", "unheard of"], directors=["A. Director"])
    schedule.rebuild_everything()
    assert scores(example_user(1)) == before and "unheard of" not in Site.current().data.catalogue.tags
    privacy.set_sharing(rater, True)
    assert len(scores(example_user(1))) == len(before) + 3
    privacy.set_sharing(rater, False)
    schedule.rebuild_everything()
    assert scores(example_user(1)) == before


def test_a_seen_film_is_never_listed_and_counts_as_a_choice(films, rater, scores):
    before, others = scores(rater), scores(User.objects.create_user("other"))
    Seen.objects.create(user=rater, item=films[1])
    changes.list_changed(rater)
    after = scores(rater)
    assert "1" not in after and "1" not in scores(rater, "popular")
    assert after["3"] - before["3"] > after["4"] - before["4"]
    assert "You have seen 1" in [reason.text for reason in Recommendations(rater)[:1][0].reasons]
    schedule.rebuild_everything()
    assert scores(User.objects.create_user("third")).keys() == others.keys()
