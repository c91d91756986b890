from survey.models import User
from survey.services.ratings import own_tags

TAGGINGS = "/api/v1/taggings/"


def test_add_list_suggest_and_remove(api, films):
    body = {"item": films[1].pk, "tag": "Hostile"}
    added = api.post(TAGGINGS, body, format="json")
    assert (added.status_code, added.json()["tag"], added.json()["public"]) == (201, "hostile", False)
    assert api.post(TAGGINGS, body, format="json").status_code == 200
    assert api.get(TAGGINGS, {"item": films[1].pk}).json()["results"] == [added.json()]
    assert api.get(TAGGINGS, {"item": films[2].pk}).json()["count"] == 0
    assert api.get("/api/v1/tags/?q=HOST").json()["results"] == [{"name": "hostile"}, {"name": "ghost"}]
    assert "hostile" in [each["tag"] for each in api.get("/api/v1/model/").json()["tag_profile"]]
    assert api.delete(f"{TAGGINGS}{added.json()['id']}/").status_code == 204
    assert api.get(TAGGINGS).json()["count"] == 0


def test_mistakes_and_other_peoples_taggings_are_refused(api, films):
    theirs, _ = own_tags.add(User.objects.create(username="other"), films[1], "theirs")
    assert api.delete(f"{TAGGINGS}{theirs.pk}/").status_code == 404
    assert api.post(TAGGINGS, {"item": 10**30, "tag": "a"}, format="json").status_code == 404
    assert "50 characters" in api.post(TAGGINGS, {"item": films[1].pk, "tag": "a" * 51}).json()["detail"]
