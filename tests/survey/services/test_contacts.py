import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.errors import InputError
from survey.services.contacts import Contact, read_contacts

BOTH = [Contact("Ann Lee", "ann@example.org"), Contact("Zoë Roy", "zoe@example.org")]


@pytest.mark.parametrize(
    "typed",
    [
        "Ann Lee <ann@example.org>, Zoë Roy <ZOE@example.org>",
        '"Ann Lee" <ann@example.org>; "Zoë Roy" <zoe@example.org>;',
        "Ann Lee <ann@example.org> Zoë Roy <zoe@example.org>",
        "Ann, Lee <ann@example.org>; Zoë, Roy <zoe@example.org>",
        "- Ann Lee ann@example.org\n\n- zoe@example.org (Zoë Roy)\nann@example.org",
        "Ann Lee,ann@example.org\r\nzoe@example.org;Zoë Roy",
        "Ann Lee, ann@example.org, Zoë Roy, zoe@example.org",
        "Club\n\nNo;Surname;First name;E-Mail\n1;Lee;Ann;ann@example.org\n;;;\n2;Roy;Zoë;zoe@example.org",
        "```\nNr,Wer,Mail\n1,\x1b[32mAnn Lee\x1b[0m,ann@example.org\n2,Zoë Roy,zoe@example.org\n```",
        "Wer\tWohin\nAnn Lee\tann@example.org\nZoë Roy\tmailto:zoe@example.org",
        'Name,Email,Note\nAnn Lee,ann@example.org,"two\nlines"\nZoë Roy,zoe@example.org,see x@example.org',
        "name,email\nAnn Lee,ann@example.org\nZoë Roy,zoe@example.org\n".encode("cp1252"),
        "name\temail\nAnn Lee\tann@example.org\nZoë Roy\tzoe@example.org\n".encode("utf-16"),
    ],
)
def test_lists_as_people_type_them_read_alike(typed):
    assert read_contacts(typed, need_addresses=True) == BOTH


@pytest.mark.parametrize(
    "typed", ["Ann\nIsmail\nann", "Ann, Ismail", "Name\nAnn\nIsmail", "Name;Year\nAnn;1\nIsmail;2"]
)
def test_names_alone_do_for_links(typed):
    assert read_contacts(typed) == [Contact("Ann"), Contact("Ismail")]


@pytest.mark.parametrize(
    ("typed", "fault"),
    [
        ("Ann,ann.example.org\nZoe,zoe@example.org", "Line 1: “ann.example.org” is not"),
        ("ann@example.org\n\nzoe@example\nbob @example.org", "(?s)Line 3: “zoe@example”.*Line 4: “bob @"),
        ("ann@example.org, bob, zoe@example.org, cy@example.org", "Line 1: “bob” is not"),
        ("Name,Email\nAnn,ann@example.org\nZoe,", "Line 3: “Zoe” has no email"),
        ("Lee, Ann\nRoy, Zoe", "Line 1: Is this one person"),
        ("Name,Email\n", "nobody"),
    ],
)
def test_faults_are_named_with_their_line(typed, fault):
    with pytest.raises(InputError, match=fault):
        read_contacts(typed, need_addresses=True)


@given(st.text('ab@.<>",; \n\t()', max_size=40))
def test_any_text_gives_people_or_a_message(text):
    try:
        assert all(contact.name or contact.email for contact in read_contacts(text))
    except InputError as error:
        assert str(error)
