from dataclasses import dataclass

import pytest

from recommender.config import Config, parameter
from recommender.errors import InputError


@dataclass(frozen=True)
class Example(Config):
    share: float = parameter(0.5, "A share", high=1)
    count: int = parameter(3, "A count", low=1)
    kind: str = parameter("cosine", "A kind", choices=("cosine", "dot"))


def test_text_becomes_the_declared_type():
    config = Example.parse({"share": "1", "count": "40"})
    assert repr(config) == "Example(share=1.0, count=40, kind='cosine')"


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"share": 1.1}, "share must be a number from 0 to 1"),
        ({"share": "nan"}, "share must be a number"),
        ({"count": 2.5}, "count must be a whole number from 1 up"),
        ({"count": "inf"}, "count must be a whole number"),
        ({"count": "many"}, "not 'many'"),
        ({"kind": "other"}, "one of cosine, dot"),
        ({"size": 1}, "Unknown parameter 'size'. Choose from: share, count, kind"),
    ],
)
def test_a_bad_value_is_refused_with_its_cause(values, message):
    with pytest.raises(InputError, match=message):
        Example.parse(values)
