from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.errors import InputError
from recommender.readers.tables.text import as_utf8

WESTERN = [
    *("Amélie", "8½", "Alien³", "¿Qué he hecho?", "Ó Paí, Ó", "À bout de souffle", "Kokowääh", "Rooäää"),
    *(
        "CAFÉ’S ÉTÉ",
        "„Fuß“",
        "Coração",
        "Þú og þeir",
        "Góðæri",
        "Üç maymun",
        "Léon – “Pro”…",
        "€5",
        "« Été »",
    ),
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("title", WESTERN)
def test_western_text_is_read_in_each_encoding(title, encoding):
    assert as_utf8("f.csv", f"title\r\n{title}".encode(encoding)).decode() == f"title\n{title}\n"


@pytest.mark.parametrize("stray", [b"\xe9", b"\x92", b"\xff", b"\xa0", b"\x81", b"\xc3"])
@pytest.mark.parametrize(
    "title", ["Amélie", "Rånarna", "It’s", "Брат", "七人の侍", "Şehir", "🎬", "\ufeffHeat"]
)
def test_a_stray_byte_in_utf8_is_refused_with_its_line(title, stray):
    with pytest.raises(InputError, match=r"f\.csv, line 3: there is a character that is not UTF-8.*Retype"):
        as_utf8("f.csv", f"title\r{title}\rcaf".encode() + stray + b"\rHeat\r")


@pytest.mark.parametrize(
    ("title", "encoding"),
    [
        *(("Брат", "cp1251"), ("Мы", "cp1251"), ("Сталкер", "koi8-r"), ("Κυνόδοντας", "cp1253")),
        *(("七人の侍", "cp932"), ("霸王别姬", "gbk"), ("기생충", "cp949"), ("Człowiek z żelaza", "cp1250")),
    ],
)
def test_another_code_page_is_refused_however_little_of_it_there_is(title, encoding):
    with pytest.raises(InputError, match=r"line 302: .* would read .* save it as CSV in UTF-8"):
        as_utf8("f.csv", ("title\n" + "Heat\n" * 300 + title).encode(encoding))


@given(st.sampled_from([b"", b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff", b"+/v8"]), st.binary(max_size=12))
def test_any_bytes_give_text_or_an_input_error(mark, body):
    with suppress(InputError):
        assert as_utf8("f.csv", mark + body).decode().endswith("\n")


def test_a_format_published_with_a_few_garbled_words_is_refused_only_if_most_are():
    few = "café\nLéon\nAmÃ©lie\n"
    assert as_utf8("tags.dat", few.encode("latin-1"), some_garbled=True).decode() == few
    with pytest.raises(InputError, match=r"line 12: .* would read 'AmÃ©lie'"):
        as_utf8("tags.dat", "Amélie\nLéon\n".encode() + b"caf\xe9", first_line=10, some_garbled=True)
