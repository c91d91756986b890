import csv
import io
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.errors import InputError
from recommender.readers.tables.delimited import read_table

CLEAN = 'movieId,title\n1,"Léon, “Pro”"\n2,Heat\n'


def rows(data):
    table = read_table("file.csv", data, ["movieId", "title"])
    return list(zip(table.values("movieId", str), table.values("title", str), strict=True))


@pytest.mark.parametrize(
    "data",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        CLEAN.replace("\n", "\r").encode(),
        "sep=;\r\nMovie ID;TITLE;\r\n1;Léon, “Pro”;\r\n;;\r\n2;Heat;".encode(),
        "My films\n\n title \tmovie_id\tnote\nLéon, “Pro”\t 1\n   \nHeat \t2\tx\t\t\n\n".encode(),
        'movieId, title\n1, "Léon, “Pro”" \n2, "Heat"\n'.encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(data):
    assert rows(data) == [("1", "Léon, “Pro”"), ("2", "Heat")]


@settings(max_examples=200)
@given(
    titles=st.lists(st.text(' ab,;|"\t\né€', max_size=8), max_size=6),
    delimiter=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    gap=st.sampled_from(["", "\n", " \r\n"]),
)
def test_what_csv_writes_comes_back_with_its_line(titles, delimiter, quoting, encoding, gap):
    text, lines = io.StringIO(), []
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting)
    writer.writerow(["title", "movieId"])
    for number, title in enumerate(titles):
        text.write(gap)
        lines.append(text.getvalue().count("\n") + 1)
        writer.writerow([title, number])
    table = read_table("file.csv", text.getvalue().encode(encoding), ["movieId", "title"])
    assert table.values("title", str.split) == [title.split() for title in titles]
    assert table.lines.tolist() == lines


@settings(max_examples=200)
@given(st.binary(max_size=30) | st.text('1a, "\n\r', max_size=30).map(str.encode))
def test_any_bytes_give_filled_rows_or_an_input_error(body):
    with suppress(InputError):
        assert all(any(row) for row in rows(b"movieId,title\n" + body))
