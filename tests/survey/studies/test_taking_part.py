import re
from collections import Counter
from zipfile import ZipFile

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from recommender.errors import InputError
from survey.models import Impression, Participant, Rating, User
from survey.services.engine.recommendations import Recommendations
from survey.services.people import invitations, personal_export
from survey.services.people.contacts import Contact
from survey.services.ratings import saving
from survey.services.studies import design, lists, taking_part

ACCOUNT = {"username": "newcomer", "password": "a long password"}


def agree(client, study, **more):
    form = {"agree": "on", "wording": taking_part.wording(study)}
    return client.post(design.join_path(study), form | more)


def test_a_film_marked_as_seen_is_in_no_list_and_the_lists_ask_for_stars(
    study, enrol, rater, logged_in, films
):
    participant = enrol(study, rater, listed=False)
    assert "Seen it" in logged_in.get("/study/").text
    for number in range(1, 10):
        logged_in.post(f"/films/{films[number].pk}/rate/", {"stars": "4"} if number < 3 else {"seen": "1"})
    assert taking_part.rated(participant) == 2
    lists.draw(participant)
    assert {place.item for place in Impression.objects.all()} == {films[10]}
    assert "Seen it" not in logged_in.get("/study/").text


def test_consent_is_shown_as_text_and_recorded_as_accepted(study, logged_in):
    assert "I &lt;b&gt;agree" in logged_in.get(design.join_path(study)).text
    assert "Tick the box" in agree(logged_in, study, agree="").text
    assert "just changed" in agree(logged_in, study, wording="of an earlier text").text
    assert not Participant.objects.exists()
    agree(logged_in, study)
    agree(logged_in, study)
    study.consent = "Other words."
    study.save(update_fields=["consent"])
    assert Participant.objects.get().consent == "I <b>agree</b>."


@pytest.mark.parametrize("stop", [design.close, design.revoke_link, design.renew_link])
def test_a_stopped_link_admits_nobody(study, logged_in, stop):
    path = design.join_path(study)
    stop(study)
    assert logged_in.post(path, {"agree": "on", "wording": taking_part.wording(study)}).status_code == 404
    assert not Participant.objects.exists()


def test_the_link_makes_accounts_only_if_allowed_and_withdrawal_erases_them(make_study, client, films):
    agree(client, make_study(), **ACCOUNT)
    study = make_study(creates_accounts=True)
    agree(client, study, agree="", **ACCOUNT)
    assert not User.objects.filter(username="newcomer").exists()
    agree(client, study, **ACCOUNT)
    user = User.objects.get(username="newcomer")
    saving.rate(user, films[1], 5)
    assert "erased too" in client.get(f"/study/{study.pk}/withdraw/").text
    client.post(f"/study/{study.pk}/withdraw/")
    assert not User.objects.filter(pk=user.pk).exists() and not Rating.objects.filter(user=user.pk).exists()


def test_an_invitation_makes_a_study_account_only_for_a_newcomer(study, client, rater, enrol):
    new, old = invitations.invite(
        [Contact("A", ""), Contact("B", "")], None, next_url=design.join_path(study)
    )
    client.post(new.link, ACCOUNT)
    agree(client, study)
    assert Participant.objects.get().made_account
    invitations.accept(old, rater)
    assert not enrol(study, rater, listed=False).made_account


def test_an_ordinary_account_keeps_its_ratings_on_withdrawal(study, enrol, rater, logged_in):
    enrol(study, rater)
    assert f"/study/{study.pk}/withdraw/" in logged_in.get("/account/").text
    logged_in.post(f"/study/{study.pk}/withdraw/")
    assert not Participant.objects.exists() and not Impression.objects.exists()
    assert rater.ratings.count() == 2
    assert logged_in.get("/recommendations/").status_code == 200


def test_nobody_withdraws_for_someone_else(study, enrol, logged_in):
    enrol(study, listed=False)
    assert logged_in.post(f"/study/{study.pk}/withdraw/").status_code == 404


def test_arms_stay_balanced(make_study, enrol):
    study = make_study(algorithms=["popular", "item-knn", "ease"])
    for _round in range(3):
        assert {enrol(study, listed=False).arm for _ in range(3)} == {0, 1, 2}
    assert set(Counter(study.participants.values_list("arm", flat=True)).values()) == {3}


def test_one_study_at_a_time_even_after_saving_a_stale_user(make_study, enrol, rater):
    stale = User.objects.get(pk=rater.pk)
    enrol(make_study(), rater, listed=False)
    stale.save()
    with pytest.raises(InputError, match="another study"):
        enrol(make_study(), stale, listed=False)


def test_only_ratings_in_the_subset_reach_the_minimum(study, enrol, films, rater):
    participant = enrol(study, rater, listed=False)
    for number in (1, *sorted(films)[10:]):
        saving.rate(rater, films[number], 4)
    with pytest.raises(InputError, match="Rate 2"):
        lists.draw(participant)


def test_each_side_is_its_algorithms_list_within_the_subset_logged_once(make_study, enrol, rater, logged_in):
    study = make_study(design="side-by-side")
    participant = enrol(study, rater)
    inside = set(taking_part.films(study))
    for arm, items in zip(participant.arms, lists.shown(participant).values(), strict=True):
        whole = [pick.item for pick in Recommendations(rater, study.algorithms[arm])[:]]
        assert items and items == [item for item in whole if item in inside][:3]
    logged = list(Impression.objects.values())
    logged_in.get("/study/")
    logged_in.post("/study/")
    assert list(Impression.objects.values()) == logged


@pytest.mark.parametrize("kind", ["one-list", "side-by-side"])
def test_a_participant_can_neither_learn_nor_leave_their_arm(make_study, enrol, rater, logged_in, api, kind):
    participant = enrol(make_study(design=kind), rater)
    film = lists.shown(participant)["A"][0].pk
    for path in ("/", "/start/", "/compare/", "/recommendations/?algorithm=ease"):
        assert logged_in.get(path).url == "/study/"
    for path in ("recommendations/?algorithm=ease", f"items/{film}/prediction/", f"items/{film}/similar/"):
        assert api.get(f"/api/v1/{path}").status_code == 403
    seen = [logged_in.get(path).text for path in ("/study/", "/study/questions/", f"/films/{film}/")]
    with ZipFile(personal_export.everything(rater)) as own:
        seen += [own.read(name).decode() for name in own.namelist()]
    assert not re.search(r"popular|\bknn|You might give|Because you", "".join(seen), re.I)
    taking_part.finish(participant, [], "", "")
    assert api.get("/api/v1/recommendations/").status_code == 200


def test_the_questionnaire_needs_every_answer_and_is_taken_once(make_study, enrol, rater, logged_in):
    participant = enrol(make_study(design="side-by-side"), rater)
    assert "Nothing is sent" in logged_in.post("/study/questions/", {"A0": 5, "B0": 9}).text
    for preference in "BA":
        logged_in.post("/study/questions/", {"A0": 5, "B0": 2, "preference": preference})
    participant.refresh_from_db()
    assert (participant.answers, participant.preferred_arm) == ([[5], [2]], 1 - participant.arm)


def test_an_ordinary_account_makes_no_query_about_studies(study, films, logged_in, api):
    with CaptureQueriesContext(connection) as queries:
        assert api.put(f"/api/v1/ratings/{films[1].pk}/", {"stars": 4}, format="json").status_code < 300
        assert api.get("/api/v1/recommendations/").status_code == 200
        assert logged_in.get("/recommendations/").status_code == 200
    assert not re.search("survey_(study|participant|impression)", str(queries.captured_queries))


def test_query_counts_do_not_grow_with_lists_or_people(make_study, enrol, client, admin_client):
    def count(client, path):
        with CaptureQueriesContext(connection) as queries:
            assert client.get(path).status_code == 200
        return len(queries)

    def counts(size):
        study = make_study(list_length=size, design="side-by-side")
        study.films.filter(item__title__in=["9", "10"][: 4 - size]).delete()
        client.force_login(enrol(study, listed=False).user)
        rating = count(client, "/study/")
        for _ in range(size):
            client.force_login(enrol(study).user)
        overview = count(admin_client, f"/admin/survey/study/{study.pk}/overview/")
        return rating, count(client, "/study/"), count(client, "/study/questions/"), overview

    assert counts(1) == counts(4)
