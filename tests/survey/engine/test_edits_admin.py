import pytest
from django.utils import timezone

from survey.models import Genre, Item, Rating, Study, Tag, User
from survey.services.engine import schedule


@pytest.fixture(autouse=True)
def built(films):
    schedule.rebuild_everything()


@pytest.mark.parametrize("model", [Item, Genre, Tag, User, Rating])
def test_every_page_opens(admin_client, model):
    Genre.objects.create(name="Drama")
    base, pk = f"/admin/survey/{model._meta.model_name}/", model.objects.earliest("pk").pk
    for page in ("", "?q=dra", "add/", f"{pk}/change/", f"{pk}/delete/"):
        assert admin_client.get(base + page).status_code == 200


def test_added_film_is_recommended(admin_client, example_user, scores):
    tags = ["action", "robot", "space"]
    form = {"title": "New", "imdb_number": "https://www.imdb.com/title/tt0000012/?ref=1", "chosen_tags": tags}
    assert admin_client.post("/admin/survey/item/add/", form).status_code == 302
    assert Item.objects.get(title="New").imdb_id == "tt0000012"
    assert next(iter(scores(example_user(1), "initial"))) == "New"


def test_edited_and_deleted_ratings_reach_the_list(admin_client, films, example_user, scores):
    user = example_user(1)
    address = f"/admin/survey/rating/{user.ratings.get(item=films[1]).pk}/"
    admin_client.post(address + "change/", {"stars": "0.5"})
    listed = scores(user, "initial")
    assert listed["5"] > listed["8"]
    admin_client.post(address + "delete/", {"post": "yes"})
    assert "1" in scores(user)


def test_deleted_tag_stops_counting(admin_client, example_user, scores):
    before = scores(example_user(1), "initial")
    form = {"action": "delete_selected", "post": "yes", "_selected_action": Tag.objects.get(name="action").pk}
    admin_client.post("/admin/survey/tag/", form)
    assert scores(example_user(1), "initial")["6"] == 0 < before["6"]


@pytest.mark.parametrize("model", [Genre, Tag])
def test_another_spelling_of_an_existing_label_is_refused(admin_client, model):
    model.objects.create(name="Noir")
    response = admin_client.post(f"/admin/survey/{model._meta.model_name}/add/", {"name": "NOIR "})
    assert b"already exists" in response.content


@pytest.mark.parametrize("typed", ["tt0", "12345678901", "imdb.com/name/nm0000206/"])
def test_an_imdb_id_that_no_export_could_hold_is_refused(admin_client, typed):
    response = admin_client.post("/admin/survey/item/add/", {"title": "New", "imdb_number": typed})
    assert "Give an id such as" in response.text


@pytest.mark.parametrize("joined", [True, False])
def test_a_film_stays_once_people_have_joined_its_study(admin_client, joined):
    film = Item.objects.create(title="Unrated")
    Study.objects.create(name="S", first_joined=timezone.now() if joined else None).films.create(item=film)
    admin_client.post(f"/admin/survey/item/{film.pk}/delete/", {"post": "yes"})
    assert Item.objects.filter(pk=film.pk).exists() == joined
