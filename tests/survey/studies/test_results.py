import csv
import io
from zipfile import ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from recommender.readers import read_dataset
from survey.models import DataTerms, Study
from survey.services.ratings import saving, steering, watchlist
from survey.services.studies import estimates, export, lists, results, taking_part
from survey.services.studies.estimates import Estimate

samples = st.lists(st.integers(1, 5), min_size=5, max_size=20).filter(lambda values: len(set(values)) > 1)
FORM = {
    "name": "Trial",
    "consent": "Words.",
    "design": "one-list",
    "algorithms": ["popular", "ease"],
    "minimum_ratings": 2,
    "list_length": 3,
    "subset": "most-rated",
    "most_rated": 6,
}


@given(samples, samples)
def test_intervals_agree_with_scipy(ours, theirs):
    for found, expected in (
        (estimates.mean(ours, -99, 99), stats.ttest_1samp(ours, 0).confidence_interval()),
        (
            estimates.gap(ours, theirs, 99),
            stats.ttest_ind(ours, theirs, equal_var=False).confidence_interval(),
        ),
        (
            estimates.percentage(ours.count(1), len(ours)),
            [100 * end for end in stats.binomtest(ours.count(1), len(ours)).proportion_ci()],
        ),
    ):
        assert (found.low, found.high) == pytest.approx(tuple(expected), abs=1e-6)


def test_tiny_or_uniform_samples_get_no_interval():
    assert estimates.mean([], 1, 5) == Estimate(0)
    assert estimates.mean([4, 5], 1, 5) == Estimate(2, 4.5)
    assert estimates.mean([5] * 9, 1, 5) == Estimate(9, 5)
    assert estimates.gap([1, 2, 3, 4, 5], [1], 4) == Estimate(6, 2)
    assert estimates.mean([5, 5, 5, 5, 3], 1, 5).high == 5


def values(study):
    return [measure.by_arm[0].value for measure in results.summarise(study).measures]


def test_outcomes_count_from_any_route_until_the_person_finishes(make_study, enrol, rater, api, logged_in):
    study = make_study(algorithms=["popular"], list_length=4)
    participant = enrol(study, rater)
    first, second, third, fourth = lists.shown(participant)["A"]
    api.put(f"/api/v1/ratings/{first.pk}/", {"stars": 4.5}, format="json")
    logged_in.post(f"/films/{second.pk}/watch/", {"saved": "1"})
    logged_in.post("/study/", {"dismiss": f"A-{third.pk}"})
    assert values(study) == [25, 4.5, 25, 25, None]
    taking_part.finish(participant, [[4]], "", "")
    saving.rate(rater, fourth, 1)
    steering.restore(rater, third)
    assert values(study) == [25, 4.5, 25, 25, 4]


def test_a_film_saved_beforehand_is_no_outcome(make_study, enrol, rater, films):
    study = make_study(algorithms=["popular"])
    for film in films.values():
        watchlist.add(rater, film)
    enrol(study, rater)
    assert values(study)[2] == 0


def test_answers_about_sides_are_credited_to_algorithms(make_study, enrol):
    study = make_study(design="side-by-side")
    for person in [enrol(study) for _ in range(4)]:
        taking_part.finish(person, [[5 if arm else 2] for arm in person.arms], "AB"[person.arms.index(1)], "")
    found = results.summarise(study)
    assert [estimate.value for estimate in found.preferred] == [0, 100]
    assert found.measures[-1].by_arm == [Estimate(4, 2), Estimate(4, 5)]
    assert found.measures[-1].gaps == [Estimate(4, 3)]


def test_the_export_joins_up_names_nobody_and_omits_the_withdrawn(study, enrol, rater, tmp_path):
    taking_part.withdraw(enrol(study))
    participant = enrol(study, rater)
    film = lists.shown(participant)["A"][0]
    saving.rate(rater, film, 3.5)
    taking_part.finish(participant, [[4]], "", "=1+1")
    DataTerms.objects.create(name="club", text="Ask first.")
    with ZipFile(export.archive(study)) as archive:
        files = {name: archive.read(name).decode() for name in archive.namelist()}
        archive.extractall(tmp_path / "study")

    def rows(name):
        return list(csv.DictReader(io.StringIO(files[name])))

    (outcome,) = rows("study/outcomes.csv")
    assert outcome["arm"] == study.algorithms[participant.arm]
    assert {row["movieId"]: row["title"] for row in rows("movies.csv")}[outcome["movieId"]] == film.title
    rated = {(row["userId"], row["movieId"]): float(row["rating"]) for row in rows("ratings.csv")}
    assert len(rated) == 3 and rated[outcome["userId"], outcome["movieId"]] == 3.5
    assert [row["comment"] for row in rows("study/closing.csv")] == ["'=1+1"]
    assert len(rows("study/arms.csv")) == 1
    assert "Ask first." in files["TERMS.txt"]
    assert "rater" not in "".join(files.values()) and rater.pseudonym not in "".join(files.values())
    assert len(read_dataset(tmp_path / "study").user_ids) == 1


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"design": "side-by-side", "algorithms": ["ease"]}, "exactly two"),
        ({"most_rated": 4}, "need 5 films, but this subset has 4"),
        ({"subset": "genres"}, "this subset has 0"),
    ],
)
def test_an_unworkable_design_is_refused(films, admin_client, change, words):
    assert words in admin_client.post("/admin/survey/study/add/", FORM | change).text
    assert not Study.objects.exists()


def test_the_design_is_locked_once_someone_has_joined(films, admin_client, enrol):
    overview = admin_client.post("/admin/survey/study/add/", FORM).url
    admin_client.get(f"{overview}?do=open")
    assert not Study.objects.get().is_open
    admin_client.post(overview, {"do": "open"})
    study = Study.objects.get()
    fixed = list(study.films.values())
    taking_part.withdraw(enrol(study, listed=False))
    edit = f"/admin/survey/study/{study.pk}/change/"
    admin_client.post(edit, FORM | {"name": "Renamed", "algorithms": ["hybrid"], "most_rated": 9})
    admin_client.post(overview, {"do": "open"})
    study.refresh_from_db()
    assert (study.name, study.algorithms) == ("Renamed", ["popular", "ease"])
    assert len(fixed) == 6 and list(study.films.values()) == fixed


def test_deleting_a_study_frees_its_participants(study, enrol, rater, admin_client):
    enrol(study, rater)
    assert "Film night" in admin_client.get("/admin/survey/study/").text
    admin_client.post(f"/admin/survey/study/{study.pk}/delete/", {"post": "yes"})
    rater.refresh_from_db()
    assert rater.active_study is None and rater.ratings.count() == 2


def test_other_staff_are_refused(study, rater, logged_in):
    rater.is_staff = True
    rater.save()
    for page in ("", "add/", f"{study.pk}/change/", f"{study.pk}/overview/"):
        assert logged_in.get(f"/admin/survey/study/{page}").status_code == 403
    assert logged_in.post(f"/admin/survey/study/{study.pk}/overview/", {"do": "export"}).status_code == 403
