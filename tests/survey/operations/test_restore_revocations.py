"""A restore brings back what was lost, and nothing that was taken back."""

from concurrent.futures import ThreadPoolExecutor
from io import StringIO
from itertools import count

import pytest
from django.core.management import call_command
from django.db import connection
from django.utils import timezone

from survey.models import ApiToken, Invitation, Item, Job, Participant, Rating, Study, User
from survey.services.catalogue import member_films
from survey.services.catalogue.facts import Facts
from survey.services.operations import jobs
from survey.services.operations.backup import back_up, restore
from survey.services.people import accounts, invitations, privacy, roles
from survey.services.people.contacts import Contact
from survey.services.people.erasure import erase
from survey.services.studies import design, taking_part

pytestmark = pytest.mark.django_db(transaction=True)
PASSWORD = "a long password"


@pytest.fixture
def backup(tmp_path, settings):
    settings.MEDIA_ROOT = tmp_path / "files"
    roles.create_editors_group()
    return tmp_path / "site.backup"


def member(name, **role):
    user = accounts.add_user(name, email=f"{name}@example.org", **role)
    user.set_password(PASSWORD)
    user.save()
    return user


def account(name):
    return User.objects.get(username=name)


def empty_the_site():
    call_command("flush", interactive=False)


def test_the_erased_stay_erased_and_revoked_tokens_stay_revoked(backup, films):
    ann, bob = member("ann"), member("bob")
    Rating.objects.create(user=ann, item=films[1], stars=5)
    kept, revoked = accounts.issue_token(bob, "kept"), accounts.issue_token(bob, "revoked")
    back_up(backup)
    accounts.leave(ann)
    bob.tokens.get(name="revoked").delete()
    for _ in range(2):  # the first restore must not forget
        call_command("restore", backup, "--replace", stdout=(printed := StringIO()))
        assert "erased accounts (1), revoked tokens (1)" in printed.getvalue()
        assert not User.objects.filter(username="ann").exists()
        assert not Rating.objects.filter(user=ann.pk).exists()
        assert (accounts.token_owner(kept), accounts.token_owner(revoked)) == (bob, None)


def test_an_erasure_during_a_backup_keeps_no_writer_waiting_and_holds_after_its_restore(backup, films):
    ann, bob = member("ann"), member("bob")

    def aside(action):
        try:
            action()
        finally:
            connection.close()

    def meanwhile(*_):
        if not finishing:
            pool.submit(aside, lambda: accounts.leave(ann)).result(20)
            job = Job.objects.filter(kind="finish_erasure")
            finishing.append(pool.submit(aside, lambda: jobs.run(job.get().pk)))
        number = next(numbers)
        pool.submit(aside, lambda: accounts.choose_public_name(bob, f"Bob {number}")).result(20)

    with ThreadPoolExecutor(2) as pool:
        finishing, numbers = [], count()
        back_up(backup, meanwhile)
        finishing[0].result()
    assert Job.objects.get().status == Job.Status.DONE
    assert restore(backup, replace=True).taken_back == {"erased accounts": 1, "changed accounts": 1}


def test_a_new_site_learns_of_an_erasure_from_a_later_backup(backup):
    ann = member("ann")
    back_up(backup)
    accounts.leave(ann)
    back_up(later := backup.with_suffix(".later"))
    empty_the_site()
    restore(later)
    restore(backup, replace=True)
    assert not User.objects.exists()


def test_access_and_consent_that_were_taken_back_stay_so_and_none_is_gained(backup):
    member("owner", admin=True)
    ann, bob, cy, di = member("ann"), member("bob"), member("cy", admin=True), member("di")
    privacy.set_sharing(ann, True)
    accounts.choose_public_name(di, "Di")
    back_up(backup)
    privacy.set_sharing(ann, False)
    roles.set_active(User.objects.filter(pk=bob.pk), False)
    roles.set_role(cy, roles.Role.EDITOR)
    accounts.choose_public_name(di, "")
    privacy.set_sharing(di, True)
    di.email = "new@example.org"
    di.set_password("another long password")
    di.save()
    roles.set_role(di, roles.Role.ADMIN)

    assert restore(backup, replace=True).taken_back == {"changed accounts": 4}
    assert not account("ann").shares_ratings and not account("bob").is_active
    assert not account("cy").is_superuser and account("cy").has_perm("survey.change_item")
    di = account("di")
    assert di.check_password("another long password") and (di.email, di.public_name) == (
        "new@example.org",
        "",
    )
    assert not (di.is_staff or di.is_superuser or di.shares_ratings)


def test_films_go_with_the_erased_and_turn_private_with_those_who_stopped_sharing(backup):
    member("owner", admin=True)
    for person in (member("ann"), member("bob")):
        privacy.set_sharing(person, True)
        member_films.add(person, [Facts(f"Film of {person.username}", 2024)])
    back_up(backup)
    privacy.set_sharing(account("ann"), False)
    erase(User.objects.filter(username="bob"))
    restore(backup, replace=True)
    assert list(Item.objects.values_list("title", "private")) == [("Film of ann", True)]


def test_an_admin_who_has_handed_over_is_not_an_admin_again(backup):
    ann = member("ann", admin=True)
    back_up(backup)
    member("bob", admin=True)
    roles.set_role(ann, roles.Role.RATER)
    call_command("restore", backup, "--replace", stdout=(printed := StringIO()))
    assert not account("ann").is_staff and "No admin is left" in printed.getvalue()


def test_closed_links_stay_closed(backup):
    owner = member("owner", admin=True)
    names = ["open", "revoked", "reissued", "used", "used and erased"]
    made = invitations.invite([Contact(name=name, email="") for name in names], owner)
    study = Study.objects.create(name="Study", consent="Yes")
    back_up(backup)
    invitations.revoke(Invitation.objects.filter(name="revoked"))
    invitations.reissue(Invitation.objects.filter(name="reissued"), owner)
    invitations.accept(made[3], member("ann"))
    invitations.accept(made[4], member("bob"))
    accounts.leave(account("bob"))
    design.revoke_link(study)

    restore(backup, replace=True)
    assert [one.name for one in made if invitations.find(invitations.token_of(one))] == ["open"]
    assert not Invitation.objects.filter(name="used and erased").exists()
    assert Study.objects.get().secret == ""


def test_a_withdrawal_holds_but_a_deleted_study_comes_back_with_its_people(backup):
    ann, bob = member("ann"), member("bob")
    study = Study.objects.create(name="Study", consent="Yes", is_open=True, algorithms=["popular", "ease"])
    leaving, _ = (taking_part.join(study, user, taking_part.wording(study)) for user in (ann, bob))
    back_up(backup)
    taking_part.withdraw(leaving)
    study.delete()
    restore(backup, replace=True)
    assert Participant.objects.get().user == bob
    assert account("ann").active_study is None and account("bob").active_study


@pytest.mark.parametrize("lose", [empty_the_site, lambda: User.objects.all().delete()])
def test_after_a_loss_everyone_comes_back(backup, lose):
    ann = member("ann")
    token = accounts.issue_token(ann)
    back_up(backup)
    accounts.choose_public_name(ann, "Ann")
    lose()
    member("rescuer", admin=True)
    assert not restore(backup, replace=True).taken_back
    assert accounts.token_owner(token) == account("ann") and account("ann").check_password(PASSWORD)


def test_another_sites_backup_comes_whole_though_its_names_and_ids_are_the_same(backup):
    def fill():
        user = User.objects.create_user("ann", password=PASSWORD, pk=1, date_joined=timezone.now())
        return user, ApiToken.objects.create(pk=1, user=user, digest="0" * 64)

    fill()
    back_up(backup)
    empty_the_site()
    ann, token = fill()
    token.delete()
    erase(User.objects.filter(pk=ann.pk))
    assert not restore(backup, replace=True).taken_back
    assert account("ann").tokens.count() == 1


def test_a_standby_site_takes_the_newer_passwords_of_a_newer_backup(backup):
    ann = member("ann")
    back_up(backup)
    ann.set_password("another long password")
    ann.save()
    back_up(newer := backup.with_suffix(".newer"))
    empty_the_site()
    restore(backup)
    assert not restore(newer, replace=True).taken_back
    assert account("ann").check_password("another long password")
