import pytest

from recommender.errors import InputError
from survey.services.catalogue.lookups import switch

pytestmark = pytest.mark.django_db


def test_lookups_are_off_until_the_owner_gives_a_contact():
    assert not switch.is_on()
    switch.turn_on(" ann@example.org ")
    assert switch.contact() == "ann@example.org"
    switch.turn_on("https://example.org/ann")
    assert switch.contact() == "https://example.org/ann"
    switch.turn_off()
    assert not switch.is_on()


@pytest.mark.parametrize(
    "contact", ["", "ann", "a@b.org\r\nX: y", "ann@bücher.de", "ftp://b.org", "a" * 200 + "@b.org"]
)
def test_a_contact_must_be_an_address_that_fits_a_header(contact):
    with pytest.raises(InputError, match="email address or a web address"):
        switch.turn_on(contact)
    assert not switch.is_on()
