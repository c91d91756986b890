import pytest
from django.core.management import call_command
from django.db import IntegrityError

from survey.models import Genre, ItemTag, Rating, TagMeanWeight, User, WTag
from survey.services.ratings import saving


def test_mean_weight_view_matches_the_worked_example(example_user, worked_example):
    for number, expected in worked_example["expected"].items():
        weights = TagMeanWeight.objects.filter(user=example_user(number)).values_list("tag", "overall")
        assert dict(weights) == pytest.approx(expected["weight"], abs=1e-6)


def test_wtags_follow_each_rating_and_count_genres_as_tags(films, rater):
    films[11].genres.add(Genre.objects.create(name="Sci-Fi"), Genre.objects.create(name="Horror"))
    saving.rate(rater, films[11], 3)
    saving.rate(rater, films[1], 4)
    rows = WTag.objects.filter(user=rater, item=films[11]).values_list("tag", "weight", "positive")
    assert sorted(rows) == [(tag, pytest.approx(0.6), False) for tag in ("ghost", "horror", "sci-fi")]


@pytest.mark.parametrize("stars", [0, 0.25, 3.3, 5.5])
def test_database_refuses_stars_off_the_scale(films, rater, stars):
    with pytest.raises(IntegrityError):
        Rating.objects.create(user=rater, item=films[1], stars=stars)


def test_saving_an_old_copy_of_a_user_keeps_their_version(films, rater):
    old_copy = User.objects.get(pk=rater.pk)
    saving.rate(rater, films[1], 4)
    old_copy.email = "new@example.org"
    old_copy.save()
    assert User.objects.values_list("version", "email").get(pk=rater.pk) == (1, "new@example.org")


@pytest.mark.django_db(transaction=True)
def test_views_survive_migrating_down_and_up():
    call_command("migrate", "survey", "zero", verbosity=0)
    call_command("migrate", verbosity=0)
    assert list(ItemTag.objects.all()) == []
