import pytest

from survey.models import Genre, Item, Rating, Steering, Tag, Tagging, User, Watchlist
from survey.services.people import roles
from survey.services.ratings import steering


@pytest.fixture
def heat(db, rater):
    """On two watchlists. It and two more films are Crime and "heist", and the rater steers by both."""
    films = [Item.objects.create(title=title) for title in ("Heat", "Thief", "Rififi")]
    Genre.objects.create(name="Crime").items.set(films)
    tag = Tag.objects.create(name="heist")
    tag.items.set(films[:2])
    for film in films[1:]:
        Tagging.objects.create(user=rater, item=film, tag=tag)
    for user in (rater, User.objects.create_user("other")):
        Watchlist.objects.create(user=user, item=films[0])
    steering.dismiss(rater, films[0])
    rater.seen.create(item=films[0])
    for name in ("crime", "heist"):
        Steering.objects.get().tags.create(tag=name, lean="more")
    return films[0]


def confirm(client, row, singly, **more):
    page = f"/admin/survey/{row._meta.model_name}/"
    if singly:
        return (client.post if more else client.get)(f"{page}{row.pk}/delete/", more)
    return client.post(page, {"action": "delete_selected", "_selected_action": row.pk} | more)


@pytest.mark.parametrize("singly", [True, False])
@pytest.mark.parametrize(
    ("model", "lost"),
    [
        (Item, ["Watchlists that lose a film: 2", "“Not interested” marks: 1", "“Seen” marks: 1"]),
        (Genre, ["Films that lose a genre: 3", "People whose steering loses a genre: 1"]),
        (Tag, ["Films that lose a tag: 3", "People’s own tags: 2", "People whose steering loses a tag: 1"]),
    ],
)
def test_the_confirmation_counts_what_is_lost(admin_client, heat, model, lost, singly):
    row = model.objects.earliest("pk")
    page = confirm(admin_client, row, singly)
    assert [f"{what}: {count}" for what, count in page.context["model_count"]] == lost
    assert all(words in page.text for words in [*lost, f"<strong>{row}</strong>", "Delete for good"])
    confirm(admin_client, row, singly, post="yes")
    assert not model.objects.filter(pk=row.pk).exists()


@pytest.mark.parametrize("singly", [True, False])
def test_a_refusal_counts_every_rating_and_offers_no_button(admin_client, heat, rater, singly):
    Rating.objects.create(user=rater, item=heat, stars=4)
    page = confirm(admin_client, heat, singly).text
    assert "Ratings: 1" in page and "Retire it instead" in page and "Delete for good" not in page


def test_an_editor_is_told_that_peoples_own_tags_are_not_theirs_to_delete(client, heat, rater):
    roles.set_role(rater, roles.Role.EDITOR)
    client.force_login(rater)
    page = confirm(client, Tag.objects.get(), True).text
    assert "Only an admin" in page and "Delete for good" not in page
