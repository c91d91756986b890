import pytest

from survey.models import Item, Rating, Tag, User
from survey.services.ratings import own_tags

API, STAFF = "/api/v1", "/api/v1/staff"


@pytest.mark.parametrize(
    ("role", "statuses"), [("rater", [403] * 3), ("editor", [200, 200, 403]), ("admin", [200] * 3)]
)
def test_who_may_use_what(client_as, role, statuses):
    client, kinds = client_as(role), ("films", "tags", "users")
    assert [client.get(f"{STAFF}/{kind}/").status_code for kind in kinds] == statuses
    refused = [client.post(f"{STAFF}/{kind}/").status_code == 403 for kind in kinds]
    assert refused == [status == 403 for status in statuses]


def test_an_added_film_is_recommended_until_it_is_retired(client_as, api, films):
    def westerns():
        found = api.get(f"{API}/recommendations/", {"genre": "western", "algorithm": "popular"}).json()
        return [pick["item"]["title"] for pick in found["results"]]

    editor = client_as("editor")
    api.get(f"{API}/recommendations/")
    given = {"title": "Shane", "imdb_id": "tt0046303", "genres": ["Western"], "tags": ["Dust", "dust"]}
    film = editor.post(f"{STAFF}/films/", given, format="json").json()
    assert (film["genres"], film["tags"], film["imdb_id"]) == (["Western"], ["dust"], "tt0046303")
    assert westerns() == ["Shane"]
    assert {"name": "Western", "tag": "western"} in api.get(f"{API}/genres/").json()["results"]
    facts = api.get(f"{API}/tags/facts/", {"name": "DUST"}).json()
    assert (facts["films"], facts["related"]) == (1, ["western"])
    assert "Shane" in editor.post(f"{STAFF}/films/", given, format="json").json()["detail"]
    changed = editor.patch(f"{STAFF}/films/{film['id']}/", {"retired": True}, format="json").json()
    assert changed == film | {"retired": True}
    assert westerns() == []


def test_a_wrong_tag_saves_no_film(client_as):
    answer = client_as("editor").post(f"{STAFF}/films/", {"title": "A", "tags": ["a\x07"]}, format="json")
    assert (answer.status_code, Item.objects.count()) == (400, 0)


def test_a_rated_film_is_merged_but_not_deleted(client_as, films):
    editor, keep, other = client_as("editor"), films[1], films[2]
    raters = set(Rating.objects.filter(item__in=[keep, other]).values_list("user", flat=True))
    assert "Retire" in editor.delete(f"{STAFF}/films/{other.pk}/").json()["detail"]
    merge = f"{STAFF}/films/{keep.pk}/merge/"
    assert list(editor.post(merge, {"others": [other.pk, 2**60]}).json()["fields"]) == ["others.1"]
    assert editor.post(merge, {"others": [other.pk]}).json()["rating_count"] == len(raters)
    assert editor.get(f"{STAFF}/films/{other.pk}/").json()["id"] == keep.pk
    assert editor.delete(f"{STAFF}/films/{other.pk}/").status_code == 404


def test_tags_are_renamed_merged_and_hidden(client_as, api, rater, films):
    editor = client_as("editor")
    typed = own_tags.add(rater, films[1], "scifi")[0].tag
    address = f"{STAFF}/tags/{editor.post(f'{STAFF}/tags/', {'name': 'SF'}).json()['id']}/"
    assert editor.delete(f"{STAFF}/tags/{typed.pk}/").status_code == 403
    assert editor.patch(address, {"name": "Sci-Fi"}).json()["name"] == "sci-fi"
    assert editor.post(f"{address}merge/", {"others": [typed.pk]}).status_code == 200
    assert "sci-fi" in api.get(f"{API}/items/{films[1].pk}/").json()["tags"]
    editor.patch(address, {"status": Tag.Status.HIDDEN})
    assert "sci-fi" not in api.get(f"{API}/items/{films[1].pk}/").json()["tags"]


def test_accounts_are_added_promoted_deactivated_and_erased(client_as):
    admin = client_as("admin")
    added = admin.post(f"{STAFF}/users/", {"username": "ada"}).json()
    assert (added["role"], "/password/set/" in added["set_password_link"]) == ("rater", True)
    address = f"{STAFF}/users/{added['id']}/"
    assert admin.patch(address, {"role": "editor"}).json()["active"]
    assert User.objects.get(username="ada").has_perm("survey.change_item")
    assert admin.patch(address, {"active": False}).json()["active"] is False
    assert admin.delete(address).status_code == 204
    assert not User.objects.filter(username="ada").exists()


def test_the_last_admin_stays(client_as):
    admin = client_as("admin")
    address = f"{STAFF}/users/{User.objects.get().pk}/"
    tries = [admin.patch(address, {"role": "rater"}), admin.patch(address, {"active": False})]
    assert [answer.status_code for answer in (*tries, admin.delete(address))] == [400] * 3
    assert admin.get(address).json()["role"] == "admin"
