import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.errors import InputError
from survey.services.people.contacts import Contact, read_contacts

BOTH = [Contact("Ann Lee", "ann@example.org"), Contact("Zoë Roy", "zoe@example.org")]
TWO_LINES_OF_TWO = "a@example.org, b@example.org\nc@example.org, d@example.org"


@pytest.mark.parametrize(
    "typed",
    [
        "Ann Lee <ann@example.org>, Zoë Roy <ZOE@example.org>",
        '"Ann Lee" <ann@example.org>; "Zoë Roy" <zoe@example.org>;',
        "Ann Lee <ann@example.org> Zoë Roy <zoe@example.org>",
        "Ann, Lee <ann@example.org>; Zoë, Roy <zoe@example.org>",
        "- Ann Lee ann@example.org\n\n- zoe@example.org (Zoë Roy)\nann@example.org",
        "Ann Lee,ann@example.org\r\nzoe@example.org;Zoë Roy",
        "Club\n\nNo;Surname;First name;E-Mail\n1;Lee;Ann;ann@example.org\n;;;\n2;Roy;Zoë;zoe@example.org",
        "```\nNr,Wer,Mail\n1,\x1b[32mAnn Lee\x1b[0m,ann@example.org\n2,Zoë Roy,zoe@example.org\n```",
        "Name,Last,First,Address,Email\nAnn L,Lee,Ann,1 Hill,ann@example.org\nZ,Roy,Zoë,,zoe@example.org",
        "Wer\tWohin\nAnn Lee\tann@example.org\nZoë Roy\tmailto:zoe@example.org",
        'Name,Email,Note\nAnn Lee,ann@example.org,"two\nlines"\nZoë Roy,zoe@example.org,see x@example.org',
        "name,email\nAnn Lee,ann@example.org\nname,email\nZoë Roy,zoe@example.org\n".encode("cp1252"),
        "name\temail\nAnn Lee\tann@example.org\nZoë Roy\tzoe@example.org\n".encode("utf-16"),
    ],
)
def test_lists_as_people_type_them_read_alike(typed):
    assert read_contacts(typed, need_addresses=True)[0] == BOTH


def test_the_manuals_example():
    typed = 'Ann Lee <ann@example.org>, bob@example.org; "Roy, Zoë" <zoe@example.org>\nCy Diaz,cy@example.org'
    people, unused = read_contacts(typed)
    assert ([person.name for person in people], unused) == (["Ann Lee", "", "Roy, Zoë", "Cy Diaz"], [])


@pytest.mark.parametrize("typed", ["Ann\nIsmail\nann", "Name\nAnn\nIsmail", "Name;Year\nAnn;1\nIsmail;2"])
def test_names_alone_do_for_links(typed):
    assert read_contacts(typed)[0] == [Contact("Ann"), Contact("Ismail")]


@pytest.mark.parametrize(
    ("typed", "invited", "unused"),
    [
        ("Film club,spring term\n" + TWO_LINES_OF_TWO, "abcd", ["Line 1: “Film club,spring term”"]),
        ("Email,Note\n" + TWO_LINES_OF_TWO, "ac", ["Line 1:", "Line 2: “b@", "Line 3: “d@"]),
        ("a@example.org\nA@example.org", "a", ["Line 2: “a@example.org” is a repeat"]),
        ('Email,Note\na@example.org,"oops\nb@example.org,x', "a", ["Line 1:", "b@example.org"]),
    ],
)
def test_what_is_not_used_is_named(typed, invited, unused):
    people, notes = read_contacts(typed)
    assert "".join(person.email[0] for person in people) == invited
    assert all(words in note for words, note in zip(unused, notes, strict=True))


@pytest.mark.parametrize(
    ("typed", "fault"),
    [
        ("Film club, spring term\n" + TWO_LINES_OF_TWO, "Line 1: Is “Film club, spring term” one person"),
        ("Lee, Ann\nZoe, zoe@example.org", "Line 1: Is “Lee, Ann” one person"),
        ("Ann,ann.example.org\nZoe,zoe@example.org", "Line 1: “ann.example.org” is not"),
        ("ann.example.org, zoe@example.org", "Line 1: “ann.example.org” is not"),
        ("ann@example.org\n\nzoe@example\nbob @example.org", "(?s)Line 3: “zoe@example”.*Line 4: “@example"),
        ("ann@example.org, bob, zoe@example.org", "Line 1: It is not clear"),
        ("Name,Email\nAnn,ann@example.org\nZoe,", "Line 3: “Zoe” has no email"),
        ("Name,Email\n", "nobody"),
    ],
)
def test_faults_are_named_with_their_line(typed, fault):
    with pytest.raises(InputError, match=fault):
        read_contacts(typed, need_addresses=True)


def test_a_mistyped_address_in_a_table_is_refused_even_where_names_would_do():
    table = "Name,Email\nAnn,ann@example.org\nZoe,"
    assert read_contacts(table + "n/a")[0][1] == Contact("Zoe")
    with pytest.raises(InputError, match=r"Line 3: “zoe\.example\.org” is not an email address"):
        read_contacts(table + "zoe.example.org")


WORDS = st.sampled_from(["{}@x.org", "<{}@x.org>", "{}@x.org", "Ann{}", "Name", "Email", '"', ""])
MARKS = st.sampled_from([",", ", ", ";", "\t", " ", "\n", "\n", "\n"])


@settings(max_examples=400)
@given(st.lists(st.tuples(WORDS, MARKS), max_size=10))
def test_nobody_is_dropped_without_a_word(parts):
    words = [word.format(f"p{index}") for index, (word, _mark) in enumerate(parts)]
    text = "".join(word + mark for word, (_word, mark) in zip(words, parts, strict=True))
    try:
        people, unused = read_contacts(text)
    except InputError:
        return
    told = " ".join([*(person.email for person in people), *unused])
    assert [word for word in words if "@" in word and word.strip("<>") not in told] == []
    told += " ".join(person.name for person in people)
    alone = [line for line in text.splitlines() if line.startswith("Ann") and line.isalnum()]
    assert [name for name in alone if name not in told] == []


@given(st.text('ab@.<>",; \n\t()', max_size=40))
def test_any_text_gives_people_or_a_message(text):
    try:
        assert all(contact.name or contact.email for contact in read_contacts(text)[0])
    except InputError as error:
        assert str(error)
