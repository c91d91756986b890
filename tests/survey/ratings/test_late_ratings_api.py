import pytest

from survey.models import Rating
from survey.models.ratings import unix_now


@pytest.mark.parametrize("stars", [5, None], ids=["rating", "clearing"])
@pytest.mark.parametrize(
    ("standing", "seconds_old", "was", "is_saved"),
    [
        (3, 90, "3", True),
        (2, 90, "3", True),  # the page was out of date, but the choice is still the newer
        (2, 30, "3", False),
        (3, 30, "3", False),
        (2, 60, "3", False),  # within one second, what the page knew of came first
        (2, 60, "3&was=2", True),
    ],
)
def test_a_late_choice_replaces_only_an_older_one(
    api, rater, films, monkeypatch, stars, standing, seconds_old, was, is_saved
):
    now = unix_now()
    monkeypatch.setattr("time.time", lambda: now)
    Rating.objects.create(user=rater, item=films[1], stars=standing, timestamp=now - seconds_old)
    address = f"/api/v1/ratings/{films[1].pk}/?age=60&was={was}"
    answer = api.put(address, {"stars": stars}) if stars else api.delete(address)
    assert (answer.status_code == 409) != is_saved
    assert rater.ratings.values_list("stars", flat=True).first() == (stars if is_saved else standing)


def test_late_choices_count_in_the_order_made_and_do_not_undo_a_clear(api, rater, films):
    address = f"/api/v1/ratings/{films[1].pk}/"

    def put(stars, query):
        return api.put(f"{address}?{query}", {"stars": stars}).status_code

    assert [put(2, "age=90"), put(4, "age=30"), put(3, "age=60"), put(4, "age=99")] == [200, 200, 409, 200]
    api.delete(address)
    assert [put(5, "age=10&was=4"), put(5, "age=-1"), put(5, "age=nan")] == [409, 400, 400]
    assert not rater.ratings.exists()
