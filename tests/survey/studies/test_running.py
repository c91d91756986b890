"""What an owner may do to a study, or to its films, while it runs."""

import pytest

from recommender import registry
from recommender.algorithms.baselines.popular import Popular
from survey.models import Invitation, Item, Participant, Rating, Study, User
from survey.services import catalogue
from survey.services.engine import schedule
from survey.services.people import invitations
from survey.services.people.contacts import Contact
from survey.services.ratings import saving, steering, watchlist
from survey.services.studies import design, lists, outcomes, taking_part
from tests.survey.studies.test_taking_part import ACCOUNT, agree


def overview(study):
    return f"/admin/survey/study/{study.pk}/overview/"


def logged(participant):
    places = outcomes.observed(participant.impressions.all())
    return [[getattr(place, name) for name in outcomes.FIELDS] for place in places]


@pytest.mark.parametrize("keep_listed", [True, False])
@pytest.mark.parametrize("act", [lambda *who: saving.rate(*who, 3), watchlist.add, steering.dismiss])
def test_a_merge_makes_no_outcome_of_what_was_done_to_another_film(study, enrol, rater, act, keep_listed):
    twins = [Item.objects.create(title=f"Twin {number}") for number in range(2)]
    act(rater, twins[0])
    participant = enrol(study, rater)
    film = lists.shown(participant)["A"][0]
    for twin in twins:  # the second merge must not undo the first one's care
        film = catalogue.merge_films(*((film, [twin]) if keep_listed else (twin, [film])))
        assert logged(participant) == [[None] * 4] * 3
    taking_part.finish(participant, [[3]], "", "")
    assert logged(participant) == [[None] * 4] * 3


def test_outcomes_from_before_a_merge_stay_and_later_ones_count(study, enrol, rater, films):
    participant = enrol(study, rater)
    first, second, _third = lists.shown(participant)["A"]
    saving.rate(rater, first, 1)
    Rating.objects.filter(user=rater, item=first).update(timestamp=1000)  # as an import dates it
    before = logged(participant)
    catalogue.merge_films(first, [films[1]])
    catalogue.merge_films(second, [films[2]])
    assert logged(participant) == before and before[0][0] == 1
    saving.rate(rater, second, 2.5)
    saving.clear(rater, first)
    assert [stars for stars, *_ in logged(participant)] == [None, 2.5, None]


def test_two_listed_films_that_are_merged_show_once(study, enrol):
    participant = enrol(study)
    first, second, third = lists.shown(participant)["A"]
    catalogue.merge_films(first, [second])
    assert lists.shown(participant)["A"] == [first, third] and participant.impressions.count() == 3


@pytest.mark.parametrize(
    ("stop", "resume"),
    [(design.close, design.open_study), (design.revoke_link, design.renew_link), (None, design.renew_link)],
)
def test_an_invitation_waits_for_the_study_and_follows_its_link(study, client, stop, resume):
    (invitation,) = invitations.invite([Contact("A", "")], None, next_url=design.join_path(study))
    if stop:
        stop(study)
        assert "still unused" in client.post(invitation.link, ACCOUNT).text
        assert Invitation.objects.usable().exists() and not User.objects.filter(username="newcomer").exists()
    resume(study)
    assert "Will you take part" in client.post(invitation.link, ACCOUNT, follow=True).text
    design.renew_link(study)
    assert client.get(invitation.link).url == design.join_path(study)
    agree(client, study)
    assert Participant.objects.get().made_account


@pytest.mark.parametrize("ticked", [{}, {"shares_ratings": "on"}])
def test_joining_with_a_new_account_offers_sharing(make_study, client, ticked):
    study = make_study(creates_accounts=True)
    assert "Share my ratings" in client.get(design.join_path(study)).text
    agree(client, study, **ACCOUNT, **ticked)
    assert Participant.objects.get().user.shares_ratings == bool(ticked)


def test_private_ratings_do_not_order_the_films(study, rater):
    def order():
        schedule.rebuild_everything()
        design.open_study(study)
        return list(taking_part.films(study))

    before = order()
    for name in "abcd":
        saving.rate(User.objects.create_user(name), before[-1], 5)
    assert order() == before


class Unstorable(Popular):
    name = "plug-in"

    def learn(self):
        super().learn()
        self.seen = {1, 2}


class ChangedByStoring(Popular):
    name = "plug-in"

    def learn(self):
        super().learn()
        self.weights = {1: 1.0}  # JSON has only text for keys

    def score(self, profiles):
        return super().score(profiles) * self.weights[1]


@pytest.mark.parametrize("plugin", [Unstorable, ChangedByStoring])
def test_a_study_does_not_open_with_an_algorithm_that_fails(study, admin_client, monkeypatch, plugin):
    monkeypatch.setitem(registry.ALGORITHMS, "plug-in", plugin)
    form = {"name": "A", "consent": "B", "design": "one-list", "algorithms": ["popular", "plug-in"]}
    form |= {"minimum_ratings": 2, "list_length": 3, "subset": "most-rated", "most_rated": 10}
    admin_client.post(f"/admin/survey/study/{study.pk}/change/", form)
    assert not Study.objects.get().is_open
    page = admin_client.post(overview(study), {"do": "open"}, follow=True)
    assert "plug-in cannot make lists" in page.text
    assert not Study.objects.get().is_open


def test_a_later_failure_is_named_to_the_owner_alone(
    make_study, enrol, rater, logged_in, admin_client, films
):
    study = make_study(algorithms=["popular"])
    enrol(study, rater, listed=False)
    for number in (1, 2):
        saving.rate(rater, films[number], 4)
    with pytest.MonkeyPatch.context() as patch:
        patch.delitem(registry.ALGORITHMS, "popular")
        page = logged_in.post("/study/", follow=True).text
    assert "cannot be made just now" in page and "popular" not in page
    assert "popular cannot make lists" in admin_client.get(overview(study)).text
    assert "Your picks" in logged_in.post("/study/", follow=True).text
    assert "cannot make lists" not in admin_client.post(overview(study), {"do": "open"}, follow=True).text


def test_the_owner_sees_a_joined_studys_films_in_pages(study, enrol, admin_client, monkeypatch):
    monkeypatch.setattr("survey.admin.studies.pages.FILMS_A_PAGE", 6)
    enrol(study, listed=False)
    text = "".join(admin_client.get(overview(study), {"page": page}).text for page in (1, 2))
    places = [text.index(f'/item/{film.pk}/change/">{film}<') for film in taking_part.films(study)]
    assert len(places) == 10 and places == sorted(places)
