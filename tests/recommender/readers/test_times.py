from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.errors import InputError
from recommender.readers.tables.delimited import read_table
from recommender.readers.tables.times import unix_times


def times(*cells):
    text = "id;when\n" + "".join(f"1;{cell}\n" for cell in cells)
    return unix_times(read_table("file.csv", text.encode(), ["id", "when"])["when"]).tolist()


@given(
    st.integers(10**9, 2 * 10**9),
    st.sampled_from(
        ["%Y-%m-%dT%H:%M:%SZ", "%d.%m.%Y %H:%M:%S", "%m/%d/%y %I:%M:%S %p", "%b %d, %Y %H:%M:%S"]
    ),
)
def test_dates_give_their_unix_time(seconds, spelling):
    moments = [1445714994, seconds]  # the first is on a 24th, which shows where the day stands
    assert times(*(datetime.fromtimestamp(moment, UTC).strftime(spelling) for moment in moments)) == moments


@pytest.mark.parametrize(
    "cell",
    [
        "24 Oct 2015 9:29:54 pm UTC+02:00",
        "Sat Oct 24 19:29:54 2015",
        "1445714994.0",
        "1445714994123",
        "1,445,714,994",
        " 1445714994",
        "2015-10-24T21:29:54.5+02:00",
    ],
)
def test_other_spellings_of_a_moment(cell):
    assert times(cell, "") == [1445714994, 0]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/02/2024"], "line 2: .* the day or the month first"),
        (["13/02/2024", "02/13/2024"], "line 3: .* with the day first"),
        (["42301.8124"], "a spreadsheet's day number"),
        (["soon"], "neither Unix seconds nor a date"),
        *(
            ([cell], "neither Unix")
            for cell in ("May 2024", "Mon 01/02/2024", "2024-01-31 18:30 EST", "18:30")
        ),
        (["1900-01-01"], "before 1970"),
        (["9" * 30], "too far in the future"),
    ],
)
def test_a_doubtful_time_is_refused(cells, message):
    with pytest.raises(InputError, match=message):
        times(*cells)
