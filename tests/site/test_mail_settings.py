import pytest
from django.core.exceptions import ImproperlyConfigured

from tagrec_site.environment import mail_server


def test_the_mail_address_gives_the_server_and_its_login(monkeypatch):
    monkeypatch.setenv("TAGREC_EMAIL_URL", "smtp+tls://me%40a.test:p%2Fw@mail.test")
    assert tuple(mail_server().values()) == ("mail.test", 587, "me@a.test", "p/w", True, False)


@pytest.mark.parametrize(
    "url", ["mail.test", "http://me:hunter2@mail.test", "smtp://", "smtp://me:hunter2@a:b"]
)
def test_a_bad_mail_address_names_the_variable_and_not_the_password(monkeypatch, url):
    monkeypatch.setenv("TAGREC_EMAIL_URL", url)
    with pytest.raises(ImproperlyConfigured, match="TAGREC_EMAIL_URL") as error:
        mail_server()
    assert "hunter2" not in str(error.value)
