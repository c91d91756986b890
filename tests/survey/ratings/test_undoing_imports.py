"""Undoing an import leaves things as if it had never been applied, whatever happened before and since."""

import random
from datetime import UTC, datetime
from functools import partial
from types import SimpleNamespace

import pytest
from django.core.files.base import ContentFile

from survey.models import Item, Tag, User
from survey.services.catalogue import merge_films, merge_tags
from survey.services.operations import jobs
from survey.services.ratings import imports, own_tags, saving, seen, watchlist

DAY = 86_400
DATES = [0, 0, *(day * DAY for day in (17_000, 18_000, 19_000))]
WORDS = ["cosy", "loud", "slow"]


@pytest.fixture
def upload(rater, tmp_path):
    def upload(*rows):
        """Each row is a film, stars, and perhaps a date and a tag."""
        lines = ["imdbID,Rating,Date,Tags"]
        for film, stars, date, tag in (row + (0, "")[len(row) - 2 :] for row in rows):
            day = datetime.fromtimestamp(date, UTC).date() if date else ""
            lines.append(f"{film.imdb_number},{stars},{day},{tag}")
        (tmp_path / "a.csv").write_text("\n".join(lines))
        return imports.read_file(rater, tmp_path / "a.csv")

    return upload


@pytest.fixture
def imported(upload):
    def imported(*rows):
        imports.apply(batch := upload(*rows))
        return batch

    return imported


@pytest.fixture
def some_films(db):
    return [Item.objects.create(title=f"Film {n}", year=2000, imdb_number=n) for n in range(1, 5)]


def stars(user):
    return list(user.ratings.order_by("item").values_list("stars", flat=True))


def implied(events):
    """The ratings and tags that these events give, one after another, on a site with no Undo."""
    rated, tagged = {}, set()  # film -> (stars, date, when it was last given those stars); (film, tag)
    for what, *details in events:
        match what, *details:
            case "rate", film, value, date:
                rated[film] = value, date, date
            case "clear", film:
                rated.pop(film, None)
            case "tag", pair:
                tagged.add(pair)
            case "untag", pair:
                tagged.discard(pair)
            case "merge films", keep, other:
                if other in rated and (keep not in rated or rated[other][1] > rated[keep][1]):
                    rated[keep] = rated[other]
                rated.pop(other, None)
                tagged = {(keep if film == other else film, tag) for film, tag in tagged}
            case "merge tags", keep, other:
                tagged = {(film, keep if tag == other else tag) for film, tag in tagged}
            case "import", batch, rows:
                for film, value, date, tag in rows:
                    tagged |= {(film.pk, tag)} if tag else set()
                    old, old_date, last = rated.get(film.pk, (None, 0, 0))
                    if value == old:
                        rated[film.pk] = old, old_date, max(last, date)
                    elif batch.replace_newer or not date or last < date + DAY:
                        rated[film.pk] = value, date, date
    return {film: rating[:2] for film, rating in rated.items()}, tagged


@pytest.mark.parametrize("seed", range(12))
def test_any_order_gives_what_the_remaining_imports_and_own_changes_imply(seed, rater, some_films, upload):
    chance, films, words = random.Random(seed), some_films, list(WORDS)
    events, applied = [], []

    def record(*event):
        events.append(event)

    def act(action, film, word):
        if action == "import":
            rows = [
                (SimpleNamespace(pk=one.pk, imdb_number=one.imdb_number), chance.choice([1, 3, 5]), date, tag)
                for one in chance.sample(films, chance.randint(1, len(films)))
                for date, tag in [(chance.choice(DATES), chance.choice([*words, ""]))]
            ]
            batch = upload(*rows)
            if chance.random() < 0.2:
                imports.replace_newer(batch, True)
            imports.apply(batch)
            applied.append(batch)
            record("import", batch, rows)
        elif action == "undo" and applied:
            imports.undo(batch := applied.pop(chance.randrange(len(applied))))
            events[:] = [event for event in events if event[1] is not batch]
        elif action == "forget" and applied:
            imports.forget(applied.pop(chance.randrange(len(applied))))
        elif action == "rate":
            value, date = chance.choice([1, 3, 5]), chance.randrange(16_000, 20_000) * DAY + 1
            saving.rate(rater, film, value)
            rater.ratings.filter(item=film).update(timestamp=date)  # so that files can be newer or older
            record("rate", film.pk, value, date)
        elif action == "clear":
            saving.clear(rater, film)
            record("clear", film.pk)
        elif action == "tag":
            own_tags.add(rater, film, word)
            record("tag", (film.pk, word))
        elif action == "untag" and (tagging := rater.taggings.filter(item=film).order_by("pk").first()):
            record("untag", (film.pk, tagging.tag.name))
            own_tags.remove(rater, tagging.pk)
        elif action == "merge" and len(films) > 1:
            other = films.pop(chance.randrange(len(films)))
            record("merge films", (keep := chance.choice(films)).pk, other.pk)
            merge_films(keep, [other])
        elif action == "respell" and len(words) > 1:
            record("merge tags", words[0], other := words.pop())
            keep, other = (Tag.objects.get_or_create(name=name)[0] for name in (words[0], other))
            merge_tags(keep, [other])

    actions = "import import import import undo undo rate rate clear tag untag merge merge forget respell"
    for action in [*chance.choices(actions.split(), k=22), *["undo"] * 8]:
        act(action, chance.choice(films), chance.choice(words))
        assert (
            {film: tuple(rest) for film, *rest in rater.ratings.values_list("item", "stars", "timestamp")},
            set(rater.taggings.values_list("item", "tag__name")),
        ) == implied(events), events


def test_the_older_of_two_imports_can_be_undone_first(rater, some_films, imported):
    own = saving.rate(rater, film := some_films[0], 5)
    older, newer = imported((film, 3)), imported((film, 1))
    assert (imports.undo(older), stars(rater)) == (1, [1])
    imports.undo(newer)
    assert rater.ratings.values_list("stars", "timestamp").get() == (5, own.timestamp)
    assert not rater.rating_steps.exists()


def test_an_own_rating_that_lost_a_merge_to_an_import_comes_back(rater, some_films, imported):
    saving.rate(rater, some_films[0], 5)
    rater.ratings.update(timestamp=DATES[2])
    batch = imported((some_films[1], 2, DATES[3]), (some_films[2], 3, DATES[3]))
    merge_films(some_films[0], some_films[1:3])
    assert stars(rater) == [2]
    imports.undo(batch)
    assert stars(rater) == [5]


def test_an_older_file_replaces_a_newer_rating_only_on_request(rater, some_films, upload):
    saving.rate(rater, film := some_films[0], 5)
    imports.apply(batch := upload((film, 2, DATES[2])))
    assert (stars(rater), batch.counts["skipped"], batch.counts["outdated"]) == ([5], 1, 1)
    assert batch.rows.get().reason == "you have a newer rating of this film"
    imports.replace_newer(batch := upload((film, 2, DATES[2])), True)
    assert (batch.counts["changed"], batch.counts["outdated"]) == (1, 0)
    imports.apply(batch)
    assert stars(rater) == [2]


def test_a_file_with_no_dates_is_older_than_a_rating_given_after_it_was_sent(rater, some_films, upload):
    batch = upload((some_films[0], 2))
    saving.rate(rater, some_films[0], 5)
    rater.ratings.update(timestamp=int(batch.created.timestamp()) + 60)
    imports.apply(batch)
    assert stars(rater) == [5]


def test_forgotten_imports_do_not_pile_up(rater, some_films, imported):
    last = imported((some_films[0], 4))
    for _ in range(5):
        last, earlier = imported((some_films[0], 4)), last
        imports.forget(earlier)
    assert rater.rating_steps.count() == 2


def test_a_film_merged_while_the_file_is_matched_is_still_rated(rater, some_films, monkeypatch):
    def merge_now(job):
        return lambda step, *counts: (
            step.startswith("Preparing") and merge_films(some_films[0], some_films[1:2])
        )

    monkeypatch.setattr(jobs, "_reporter", merge_now)
    batch = imports.start(rater, ContentFile(b"imdbID,Rating\n2,4\n", "a.csv"))
    jobs.run(batch.job_id)
    imports.apply(batch)
    assert rater.ratings.get().item == some_films[0]


@pytest.mark.parametrize("seed", range(6))
def test_films_and_lists_stay_just_while_an_import_or_a_person_wants_them(seed, rater, tmp_path):
    chance, titles = random.Random(seed), ["Alpha", "Beta", "Gamma"]
    people = [rater, User.objects.create_user("other", shares_ratings=bool(seed % 2))]
    files = {"ratings": "ratings.csv", "seen": "watched.csv", "watchlist": "watchlist.csv"}
    by_hand = {"ratings": partial(saving.rate, stars=3), "seen": seen.mark, "watchlist": watchlist.add}
    applied, lasting = {}, set()  # each is (person, list, title)

    actions = "import import import import undo undo undo own forget"
    for action in [*chance.choices(actions.split(), k=12), *["undo"] * 6]:
        user, which = chance.choice(people), chance.choice(list(files))
        if action == "import":
            some = chance.sample(titles, chance.randint(1, 2))
            lines = (f"{title},2020,{4 if which == 'ratings' else ''}\n" for title in some)
            (path := tmp_path / files[which]).write_text("Title,Year,Rating\n" + "".join(lines))
            imports.apply(batch := imports.read_file(user, path))
            applied[batch] = {(user.pk, which, title) for title in some}
        elif action == "own" and (film := Item.objects.visible_to(user).order_by("title").first()):
            by_hand[which](user, film)
            lasting.add((user.pk, which, film.title))
        elif action in ("undo", "forget") and applied:
            brought = applied.pop(batch := chance.choice(list(applied)))
            getattr(imports, action)(batch)
            lasting |= brought if action == "forget" else set()
        wanted = lasting.union(*applied.values())
        assert wanted == {
            (person.pk, name, title)
            for person in people
            for name in files
            for title in getattr(person, name).values_list("item__title", flat=True)
        }
        assert sorted(Item.objects.values_list("title", flat=True)) == sorted({use[2] for use in wanted})
        for person in people:
            visible = set(Item.objects.visible_to(person).values_list("title", flat=True))
            assert visible >= {title for pk, _, title in wanted if pk == person.pk}


def test_entries_of_merged_films_go_with_the_last_import(rater, some_films, tmp_path):
    batches = []
    for film in some_films[:2]:
        (path := tmp_path / "watched.csv").write_text(f"imdbID\n{film.imdb_number}\n")
        imports.apply(batch := imports.read_file(rater, path))
        batches.append(batch)
    merge_films(some_films[0], some_films[1:2])
    for batch, left in zip(batches, (1, 0), strict=True):
        imports.undo(batch)
        assert rater.seen.count() == left
