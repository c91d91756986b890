import random

import pytest

from recommender import registry
from recommender.errors import InputError
from survey.models import ItemTag, Tag, Tagging, User
from survey.models.engine.state import SiteState
from survey.services.engine import builds, site_data
from survey.services.engine.site import Site
from survey.services.engine.snapshot import Snapshot
from survey.services.people import accounts
from survey.services.ratings import own_tags, saving
from survey.services.taste import tag_meanings


@pytest.fixture
def strangers(db):
    return [User.objects.create(username=f"stranger{number}") for number in range(3)]


def review(name, status):
    own_tags.review(Tag.objects.filter(name=name), status)


def test_a_tag_joins_a_film_when_three_agree_or_an_editor_approves(films, strangers):
    for count, person in enumerate(strangers, 1):
        tagging, _ = own_tags.add(person, films[1], " Slow  BURN ")
        assert tagging.public == ("slow burn" in own_tags.of_film(films[1])) == (count == 3)
    own_tags.add(strangers[0], films[2], "slow burn")
    assert "slow burn" not in own_tags.of_film(films[2])
    review("slow burn", Tag.Status.APPROVED)
    assert "slow burn" in own_tags.of_film(films[2])
    review("slow burn", Tag.Status.HIDDEN)
    assert not ItemTag.objects.filter(tag="slow burn").exists()
    assert "slow burn" not in site_data.read_site().catalogue.tags


@pytest.mark.parametrize("seed", range(3))
def test_the_view_and_the_models_agree_on_every_films_tags(films, strangers, seed):
    dice = random.Random(seed)
    words = [Tag.objects.create(name=f"word {status}", status=status) for status in Tag.Status.values]
    Tag.objects.filter(name="ghost").update(status=Tag.Status.HIDDEN)
    Tagging.objects.bulk_create(
        Tagging(user=person, item=film, tag=word, imported=dice.random() < 0.1)
        for film in films.values()
        for word in words
        for person in dice.sample(strangers, dice.randrange(4))
    )
    data = site_data.read_site()
    pairs = zip(*data.item_tags.nonzero(), strict=True)
    in_models = {(data.catalogue.ids[item], data.catalogue.tags[tag]) for item, tag in pairs}
    assert in_models == set(ItemTag.objects.values_list("item", "tag"))
    assert in_models == {(film.pk, tag) for film in films.values() for tag in own_tags.of_film(film)}
    assert {"word", "word approved"} <= {tag for _, tag in in_models}


@pytest.mark.parametrize("algorithm", registry.ALGORITHMS)
def test_a_strangers_private_tag_shows_nowhere(api, client, films, rater, strangers, algorithm):
    for film in (1, 2, 3):
        own_tags.add(strangers[0], films[film], "my secret")
    own_tags.add(rater, films[1], "cosy")
    saving.rate(rater, films[4], 5)
    client.force_login(rater)
    listed = api.get(f"/api/v1/recommendations/?algorithm={algorithm}")
    answers = [listed, client.get(f"/films/{films[1].pk}/"), client.get("/model/?tab=tags")]
    answers += [api.get(f"/api/v1/{path}") for path in ("model/", "tags/", f"items/{films[1].pk}/")]
    assert [(answer.status_code, "my secret" in answer.text) for answer in answers] == [(200, False)] * 6
    for entry in listed.json()["results"]:
        assert sum(reason["value"] for reason in entry["reasons"]) == pytest.approx(entry["score"], abs=1e-5)


def test_a_new_word_counts_in_the_very_next_list_with_no_rebuild(films, rater, strangers, scores):
    for film in (1, 2):
        own_tags.add(strangers[0], films[film], "cosy")
    before, snapshot = scores(rater, "weighted-tags"), SiteState.load().snapshot
    own_tags.add(rater, films[1], "brand new")
    after = scores(rater, "weighted-tags")
    assert "1" not in after and after["2"] != before.get("2")
    described = tag_meanings.describe(Site.current(), rater)
    # Its two taggers are the rater and the catalogue: the stranger's tag is private.
    related = {each["tag"]: each["weight"] for each in described["tag_meanings"][0]["related"]}
    assert related == pytest.approx(dict.fromkeys(["action", "brand new", "robot", "space"], 1 / 2))
    assert {each["tag"] for each in described["tag_profile"]} == set(related)
    assert SiteState.load().snapshot == snapshot


def test_adding_public_tags_waits_for_the_next_build_as_ratings_do(films, rater, strangers, scores):
    Tag.objects.create(name="cosy", status=Tag.Status.APPROVED)
    scores(rater)
    snapshot = SiteState.load().snapshot
    for film in (1, 2, 3):
        own_tags.add(strangers[0], films[film], "cosy")
        scores(rater)
    assert SiteState.load().snapshot == snapshot
    assert "cosy" in builds.rebuild().data.catalogue.tags


def test_steering_is_offered_only_the_tags_that_it_accepts(api, films, rater):
    Tag.objects.create(name="spare", status=Tag.Status.APPROVED)
    own_tags.add(rater, films[1], "spooky")
    offered = [api.get(f"/api/v1/tags/?q=sp{only}").json()["results"] for only in ("", "&steerable=true")]
    assert [[tag["name"] for tag in each] for each in offered] == [["space", "spare", "spooky"], ["space"]]


@pytest.mark.parametrize("hidden", [False, True])
def test_a_tagged_film_is_not_recommended_even_when_its_tag_cannot_count(films, rater, scores, hidden):
    Tag.objects.create(name="rude", status=Tag.Status.HIDDEN)
    first, *rest = scores(rater, "popular")
    SiteState.change(snapshot_seconds=60)
    number = SiteState.load().snapshot
    tagging, _ = own_tags.add(rater, films[int(first)], "rude" if hidden else "brand new")
    assert list(scores(rater, "popular")) == rest
    assert SiteState.load().snapshot == number
    own_tags.remove(rater, tagging.pk)
    assert list(scores(rater, "popular")) == [first, *rest]


def test_someone_who_tagged_nothing_gets_a_list_and_fits_nothing(films, rater, scores, monkeypatch):
    assert list(scores(rater, "weighted-tags"))[:3] == list(scores(rater, "popular"))[:3]
    saving.rate(rater, films[1], 5)
    assert len(listed := scores(rater, "weighted-tags")) >= 5 and "1" not in listed
    builds.rebuild()
    monkeypatch.delattr(Snapshot, "model")
    assert tag_meanings.describe(Site.current(), rater) == {"tag_meanings": [], "tag_profile": []}


@pytest.mark.parametrize(
    ("text", "cause"), [(" \u200b", "Type a tag"), ("x" * 51, "50 characters"), ("a\0b", "control")]
)
def test_a_bad_tag_is_refused_with_its_cause(films, rater, text, cause):
    with pytest.raises(InputError, match=cause):
        own_tags.add(rater, films[1], text)


def test_counts_are_limited(films, rater, monkeypatch):
    for number in range(own_tags.MOST_PER_FILM):
        own_tags.add(rater, films[1], f"tag {number}")
    with pytest.raises(InputError, match="30 tags on a film"):
        own_tags.add(rater, films[1], "one more")
    monkeypatch.setattr(own_tags, "MOST_PER_PERSON", 30)
    with pytest.raises(InputError, match="30 tags in all"):
        own_tags.add(rater, films[2], "one more")


def test_words_leave_with_their_only_author(films, rater, strangers):
    for word in ("mine", "shared", "ghost"):
        own_tags.add(rater, films[1], word)
    own_tags.add(strangers[0], films[1], "shared")
    accounts.erase(User.objects.filter(pk=rater.pk))
    left = Tag.objects.filter(name__in=["mine", "shared", "ghost"]).values_list("name", flat=True)
    assert list(left) == ["ghost", "shared"]
