import pytest

from recommender import registry
from recommender.errors import InputError
from survey.models import Seen
from survey.services import catalogue, start
from survey.services.ratings import saving, seen, watchlist


def listed(rows):
    return [row.item for row in rows]


def test_a_seen_film_leaves_the_very_next_list_of_every_algorithm(rater, films, scores):
    for number, stars in {1: 5, 2: 4, 3: 1}.items():
        saving.rate(rater, films[number], stars)
    for algorithm in registry.ALGORITHMS:
        before = scores(rater, algorithm)
        best = next(iter(before))
        seen.mark(rater, films[int(best)])
        assert best not in scores(rater, algorithm), algorithm
        seen.unmark(rater, films[int(best)])
        assert scores(rater, algorithm) == before, algorithm


def test_a_seen_film_is_an_answer_and_is_not_asked_about(rater, films):
    start.skip(rater, films[1])
    saving.rate(rater, films[2], 4)
    for number in range(1, 11):
        seen.mark(rater, films[number])
    assert set(start.next_films(rater, 12)) == {films[11], films[12]}
    assert start.progress(rater) == start.Progress(answered=10, rated=1, goal=3)


def test_a_rating_hides_a_mark_and_clearing_one_makes_none(rater, films):
    seen.mark(rater, films[1])
    for number in (1, 2):
        saving.rate(rater, films[number], 4)
    assert listed(seen.entries(rater)) == []
    for number in (1, 2):
        saving.clear(rater, films[number])
    assert listed(seen.entries(rater)) == [films[1]]


def test_a_mark_overrules_havent_seen_it_until_it_is_taken_back(rater, films):
    start.skip(rater, films[1])
    seen.mark(rater, films[1])
    assert listed(start.skipped(rater)) == []
    with pytest.raises(InputError, match="Take that back first"):
        start.skip(rater, films[1])
    seen.unmark(rater, films[1])
    assert listed(start.skipped(rater)) == [films[1]]


def test_a_mark_takes_a_film_off_the_watchlist_unless_it_is_a_rewatch(rater, films):
    watchlist.add(rater, films[1])
    seen.mark(rater, films[1])
    assert listed(watchlist.entries(rater)) == []
    seen.unmark(rater, films[1])
    assert listed(watchlist.entries(rater)) == [films[1]]
    seen.mark(rater, films[1])
    watchlist.add(rater, films[1])
    assert listed(watchlist.entries(rater)) == [films[1]]
    seen.unmark(rater, films[1])
    saving.rate(rater, films[1], 4)
    assert listed(watchlist.entries(rater)) == []


def test_marking_an_imported_mark_keeps_its_date_and_makes_it_their_own(rater, films):
    Seen.objects.create(user=rater, item=films[1], timestamp=5, added_by_imports=[7])
    seen.mark(rater, films[1])
    assert rater.seen.values_list("timestamp", "added_by_imports").get() == (5, None)


def test_the_limit_counts_unrated_films_only(rater, films, monkeypatch):
    monkeypatch.setattr(seen, "MOST_FILMS", 1)
    for _ in range(2):
        seen.mark(rater, films[1])
    with pytest.raises(InputError, match="You can have 1 films"):
        seen.mark(rater, films[2])
    assert listed(rater.seen.all()) == [films[1]]
    saving.rate(rater, films[1], 3)
    seen.mark(rater, films[2])
    assert listed(seen.entries(rater)) == [films[2]]


def test_marks_follow_a_merge(rater, films, scores):
    for number in (2, 3):
        seen.mark(rater, films[number])
    assert "1" in scores(rater, "popular")
    catalogue.merge_films(films[1], [films[2], films[3]])
    assert listed(seen.entries(rater)) == [films[1]]
    assert "1" not in scores(rater, "popular")
