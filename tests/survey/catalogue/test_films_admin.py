import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from survey.admin.ratings import RatingAdmin
from survey.models import Genre, Item, Rating, Tag
from survey.services import catalogue
from survey.services.engine import schedule

FILMS, TAGS = "/admin/survey/item/", "/admin/survey/tag/"


@pytest.fixture(autouse=True)
def built(films):
    schedule.rebuild_everything()


def test_typing_a_new_tag_or_genre_creates_it(admin_client):
    number = str(Tag.objects.get(name="robot").pk)
    form = {"title": "New", "chosen_tags": ["ACTION", "Brand New", number], "chosen_genres": ["Noir", "noir"]}
    admin_client.post(FILMS + "add/", form | {"year": "1"})
    assert not Genre.objects.exists()
    admin_client.post(FILMS + "add/", form)
    film = Item.objects.get(title="New")
    assert {tag.name for tag in film.tags.all()} == {"action", "brand new", number}
    assert film.genres.get().tag == "noir"
    assert admin_client.get(TAGS + "names/?term=BRA").json()["results"][0]["id"] == "brand new"


def test_retiring_restoring_and_merging_reach_the_list(admin_client, films, example_user, scores):
    user = example_user(1)
    for action, listed in (("retire", False), ("restore", True)):
        admin_client.post(FILMS, {"action": action, "_selected_action": films[6].pk})
        assert ("6" in scores(user)) == listed
    page = admin_client.post(FILMS, {"action": "merge", "_selected_action": [films[1].pk, films[6].pk]}).url
    assert admin_client.get(f"{page}&keep={films[6].pk}").status_code == 200
    assert "6" in scores(user)
    admin_client.post(page, {"keep": films[6].pk})
    assert not {"1", "6"} & set(scores(user))  # they had rated film 1


def test_one_click_merges_synonyms_and_reaches_the_list(admin_client, example_user, scores):
    Item.objects.create(title="New").tags.add(Tag.objects.create(name="robots"))
    schedule.rebuild_everything()
    assert scores(example_user(1), "initial")["New"] == 0
    (group,) = admin_client.get(TAGS + "synonyms/").context["groups"]
    admin_client.post(TAGS + "synonyms/", {"id": [tag.pk for tag in group], "keep": group[0].name})
    assert Item.objects.get(title="New").tags.get().name == "robot"
    assert scores(example_user(1), "initial")["New"] > 0


def test_editing_a_name_renames(admin_client):
    tag = Tag.objects.get(name="robot")
    admin_client.post(f"{TAGS}{tag.pk}/change/", {"name": "Android"})
    assert (Tag.objects.get(pk=tag.pk).name, tag.aliases.get().name) == ("android", "robot")


def test_only_a_film_without_ratings_can_be_deleted(admin_client, films):
    unrated = Item.objects.create(title="New")
    both = {"action": "delete_selected", "post": "yes", "_selected_action": [films[1].pk, unrated.pk]}
    for page, form in ((FILMS, both), (f"{FILMS}{films[1].pk}/delete/", {"post": "yes"})):
        assert b"Retire it instead" in admin_client.post(page, form).content
    admin_client.post(f"{FILMS}{unrated.pk}/delete/", {"post": "yes"})
    assert set(Item.objects.all()) == set(films.values())


def test_hidden_tags_leave_a_film_untagged(admin_client):
    film = Item.objects.create(title="New")
    film.tags.add(Tag.objects.create(name="spam", status="hidden"))
    assert list(admin_client.get(FILMS + "?lacks=all").context["cl"].result_list) == [film]


def test_ratings_are_paged_without_counting_or_skipping(admin_client, monkeypatch):
    monkeypatch.setattr(RatingAdmin, "list_per_page", 7)
    seen, query = [], "?"
    with CaptureQueriesContext(connection) as queries:
        while query:
            page = admin_client.get("/admin/survey/rating/" + query).context["cl"]
            seen, query = seen + list(page.result_list), page.older
        assert not [query for query in queries if "COUNT(" in query["sql"] or "OFFSET" in query["sql"]]
    assert seen == list(Rating.objects.order_by("-pk"))


@pytest.mark.parametrize("page", [FILMS, FILMS + "duplicates/", TAGS, TAGS + "synonyms/"])
def test_query_count_is_constant(admin_client, page):
    counts = []
    for batch in (range(1), range(1, 9)):
        for number in batch:
            for name in (f"twin {number}", f"twin-{number}"):
                Item.objects.create(title=name).tags.add(Tag.objects.create(name=name))
        with CaptureQueriesContext(connection) as queries:
            assert b"twin-0" in admin_client.get(page).content
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_staff_without_permissions_are_refused(client, rater):
    rater.is_staff = True
    rater.save()
    client.force_login(rater)
    pages = [FILMS + page for page in ("merge/", "duplicates/", "upload/", "upload/1/")]
    for page in pages + [TAGS + page for page in ("merge/", "synonyms/", "names/")]:
        assert client.get(page).status_code == client.post(page).status_code == 403


@pytest.mark.parametrize("query", ["", "id=x", "id=1&id=99999", "id=%00", f"id={10**30}"])
def test_merging_nothing_says_so(admin_client, query):
    (message,) = admin_client.get(f"{FILMS}merge/?{query}", follow=True).context["messages"]
    assert message.level_tag == "error"


def test_staff_see_every_rating_and_can_tell_identical_films_apart(admin_client, rater):
    first, second = (Item.objects.create(title="Twin", year=1999) for _ in range(2))
    Rating.objects.create(user=rater, item=second, stars=4)  # private, so not in rating_count
    schedule.rebuild_everything()
    for page in ("duplicates/", f"merge/?id={first.pk}&id={second.pk}"):
        text = admin_client.get(FILMS + page).text
        assert f"Film {first.pk} · 0 ratings" in text and f"Film {second.pk} · 1 rating" in text
    assert f'value="{second.pk}" checked' in text
    for order, counts in (("4", [0, 1]), ("-4", [1, 0]), ("", [0, 1])):
        listed = admin_client.get(FILMS, {"q": "twin", "o": order}).context["cl"].result_list
        assert [film.rated for film in listed] == counts
    staff = "/api/v1/staff/films/"
    assert [film["rating_count"] for film in admin_client.get(staff + "?q=twin").json()["results"]] == [0, 1]
    assert admin_client.get(f"{staff}{second.pk}/").json()["rating_count"] == 1
    admin_client.post(
        FILMS + "?o=4", {"action": "delete_selected", "_selected_action": first.pk, "post": "yes"}
    )
    assert Item.objects.get(title="Twin") == second


def test_a_merged_films_addresses_lead_to_the_survivor(admin_client, films):
    old, kept = films[1].pk, films[3].pk
    catalogue.merge_films(films[2], [films[1]])
    catalogue.merge_films(films[3], [films[2]])
    assert admin_client.get(f"/films/{old}/").url == f"/films/{kept}/"
    assert admin_client.get(f"{FILMS}{old}/change/").url == f"{FILMS}{kept}/change/"
    for page in ("items", "staff/films"):
        assert admin_client.get(f"/api/v1/{page}/{old}/").json()["id"] == kept
    for page in ("similar", "prediction"):
        assert admin_client.get(f"/api/v1/items/{old}/{page}/").status_code == 200
    admin_client.post(f"/films/{old}/rate/", {"stars": 2})
    assert Rating.objects.get(user__is_superuser=True).item_id == kept
    assert admin_client.delete(f"/api/v1/staff/films/{old}/").status_code == 404
    admin_client.post(f"{FILMS}{old}/change/", {"title": "From a stale tab"})
    assert Item.objects.get(pk=kept).title == "3"
