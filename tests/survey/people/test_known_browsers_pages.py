from django.test import Client

from survey.models import User
from survey.services.people import throttle

PASSWORD = "a long password"


def log_in(browser, password, name="rater"):
    return browser.post("/login/", {"username": name, "password": password}).status_code


def test_a_stranger_at_the_same_address_cannot_lock_out_a_browser_that_has_logged_in(rater):
    owner, stranger = Client(), Client()
    User.objects.create_user("stranger", password=PASSWORD)
    assert log_in(owner, PASSWORD) == log_in(stranger, PASSWORD, "stranger") == 302
    owner.post("/logout/")
    for _ in range(throttle.LOGIN.per_name):
        log_in(stranger, "a guess")
    assert log_in(stranger, PASSWORD) == log_in(Client(), PASSWORD) == 429  # another's cookie is no help
    assert log_in(owner, PASSWORD) == 302


def test_a_known_browser_is_limited_too(rater, client):
    log_in(client, PASSWORD)
    for _ in range(throttle.LOGIN.per_name):
        assert log_in(client, "a guess") == 200
    assert log_in(client, PASSWORD) == 429
