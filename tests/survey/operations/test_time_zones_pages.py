from datetime import UTC, datetime

import pytest

from survey.models import Rating, User

EVENING = datetime(2024, 3, 10, 18, 45, tzinfo=UTC)
BARE_DATE = datetime(2020, 6, 15, tzinfo=UTC)


@pytest.fixture
def dated(rater, films):
    User.objects.filter(pk=rater.pk).update(is_staff=True, is_superuser=True, date_joined=EVENING)
    for film, moment in ((films[1], EVENING), (films[2], BARE_DATE)):
        Rating.objects.create(user=rater, item=film, stars=4, timestamp=moment.timestamp())


@pytest.mark.parametrize(
    ("zone", "day"),
    [
        *(("Pacific/Kiritimati", 11), ("Asia/Calcutta", 11), ("Pacific/Pago_Pago", 10)),
        *(("", 10), ("undefined", 10), ("America", 10)),
    ],
)
def test_moments_follow_the_reader_and_bare_dates_keep_their_day(visitor, dated, zone, day):
    visitor.cookies["time_zone"] = zone
    own = visitor.get("/ratings/").text
    assert f"Rated {day} Mar 2024" in own and "Rated 15 Jun 2020" in own
    admins = visitor.get("/admin/survey/rating/?q=rater").text
    assert f"March {day}, 2024" in admins and "June 15, 2020<" in admins
    assert f"March {day}, 2024" in visitor.get("/admin/survey/user/").text


def test_the_api_stays_in_utc(visitor, dated):
    visitor.cookies["time_zone"] = "Asia/Tokyo"
    assert visitor.get("/api/v1/ratings/").json()["results"][0]["rated_at"] == "2024-03-10T18:45:00Z"
