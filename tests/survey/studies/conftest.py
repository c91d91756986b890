import pytest

from survey.models import Study, User
from survey.services.ratings import saving
from survey.services.studies import design, lists, taking_part


@pytest.fixture
def make_study(films):
    """An open study of the worked example's first ten films."""

    def make(**settings):
        usual = {"algorithms": ["popular", "item-knn"], "minimum_ratings": 2, "list_length": 3}
        study = Study.objects.create(
            name="Film night",
            consent="I <b>agree</b>.",
            subset="films",
            questions="Good.",
            **usual | settings,
        )
        study.chosen_films.set([films[number] for number in sorted(films)[:10]])
        design.open_study(study)
        return study

    return make


@pytest.fixture
def study(make_study):
    return make_study()


@pytest.fixture
def enrol(films):
    """Joins someone and, unless told not to, takes them as far as their lists."""

    def enrol(study, user=None, listed=True):
        user = user or User.objects.create_user(f"person{User.objects.count()}")
        participant = taking_part.join(study, user, taking_part.wording(study))
        if listed:
            saving.rate(user, films[1], 5)
            saving.rate(user, films[2], 4)
            lists.draw(participant)
        return participant

    return enrol


@pytest.fixture
def logged_in(client, rater):
    client.force_login(rater)
    return client
