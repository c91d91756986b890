import pytest

from survey.models import Tag
from survey.models.engine.state import SiteState
from survey.services import catalogue
from survey.services.engine import builds
from survey.services.ratings import own_tags, steering


@pytest.mark.parametrize("build_seconds", [0, 60])
@pytest.mark.parametrize("change", ["rename", "merge", "hide"])
def test_never_goes_on_working_whatever_an_editor_does_to_its_tag(
    films, rater, scores, change, build_seconds
):
    tag = Tag.objects.get(name="space")
    barred = set(tag.items.values_list("title", flat=True))
    assert barred <= set(scores(rater, "popular"))
    steering.steer_tag(rater, "space", "never")
    builds.rebuild()
    SiteState.change(snapshot_seconds=build_seconds)
    if change == "rename":
        catalogue.rename_tag(tag, "outer space")
    elif change == "merge":
        catalogue.merge_tags(Tag.objects.create(name="outer space"), [tag])
    else:
        own_tags.review(Tag.objects.filter(pk=tag.pk), Tag.Status.HIDDEN)
    assert set(scores(rater, "popular")) == {str(number) for number in films} - barred
    assert [own.lean for own in steering.steered_tags(rater)] == ["never"]
    steering.release_tag(rater, "space")  # as a page opened before the change would
    assert barred <= set(scores(rater, "popular"))


@pytest.mark.parametrize("way", ["action", "form", "merge"])
def test_never_outlasts_the_hiding_of_an_approved_tag_and_tells_of_no_private_one(
    films, rater, scores, admin_client, admin_user, way
):
    gore = own_tags.add(admin_user, films[2], "gore")[0].tag
    own_tags.review(Tag.objects.filter(pk=gore.pk), Tag.Status.APPROVED)
    steering.steer_tag(rater, "gore", "never")
    if way == "action":
        own_tags.review(Tag.objects.filter(pk=gore.pk), Tag.Status.HIDDEN)
    elif way == "form":
        admin_client.post(f"/admin/survey/tag/{gore.pk}/change/", {"name": "gore", "status": "hidden"})
    else:
        catalogue.merge_tags(Tag.objects.create(name="gory", status=Tag.Status.HIDDEN), [gore])
    assert own_tags.add(admin_user, films[3], "gore")[0].tag.status == Tag.Status.HIDDEN
    assert {str(number) for number in films} - set(scores(rater, "popular")) == {"2"}


def test_more_of_a_hidden_tag_is_not_reported_until_the_tag_is_back(films, rater):
    steering.steer_tag(rater, "space", "more")
    own_tags.review(Tag.objects.filter(name="space"), Tag.Status.HIDDEN)
    assert not steering.steered_tags(rater)
    own_tags.review(Tag.objects.filter(name="space"), Tag.Status.UNREVIEWED)
    assert [own.tag for own in steering.steered_tags(rater)] == ["space"]
