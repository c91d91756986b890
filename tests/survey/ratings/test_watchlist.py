import csv
import io
from zipfile import ZipFile

import pytest

from survey.models import Rating
from survey.services import catalogue, start
from survey.services.people import personal_export
from survey.services.ratings import saving, watchlist


def listed(user):
    return [entry.item for entry in watchlist.entries(user)]


@pytest.mark.parametrize("rated", ["before saving it", "in an older export", "as a duplicate"])
@pytest.mark.parametrize("corrected", ["alone", "in a list"])
def test_a_rewatch_outlasts_a_corrected_rating(rater, api, films, rated, corrected):
    film = films[1]
    if rated == "before saving it":
        saving.rate(rater, film, 4)
    watchlist.add(rater, film)
    if rated == "in an older export":
        Rating.objects.create(user=rater, item=film, stars=4, timestamp=0)
    elif rated == "as a duplicate":
        Rating.objects.create(user=rater, item=films[2], stars=4, timestamp=10**9)
        catalogue.merge_films(film, [films[2]])
    if corrected == "alone":
        saving.rate(rater, film, 4.5)
    else:
        api.post("/api/v1/ratings/", {"ratings": [{"item": film.pk, "stars": 4.5}]}, format="json")
    assert (listed(rater), rater.ratings.get().stars) == ([film], 4.5)


def test_correcting_a_first_rating_brings_nothing_back(rater, api, films):
    for number in (1, 2):
        watchlist.add(rater, films[number])
    for stars in (4, 4.5):
        saving.rate(rater, films[1], stars)
    assert listed(rater) == [films[2]]
    assert [api.get(f"/api/v1/watchlist/?item={films[number].pk}").data["count"] for number in (1, 2)] == [
        0,
        1,
    ]


def test_the_export_leaves_out_what_a_rating_overruled(rater, films):
    for number in (1, 2):
        watchlist.add(rater, films[number])
        start.skip(rater, films[number])
    saving.rate(rater, films[1], 4)
    with ZipFile(personal_export.everything(rater)) as archive:
        for name in ("watchlist.csv", "unseen.csv"):
            rows = csv.DictReader(io.StringIO(archive.read(name).decode("utf-8-sig")))
            assert [row["title"] for row in rows] == ["2"]
