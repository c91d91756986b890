"""Ids as files write them, turned into positions."""

import re
from collections.abc import Iterable

import numpy as np

from recommender.readers.tables.table import Categorical

_PLAIN_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")


def id_key(written: str) -> str:
    """What ids are joined on: spreadsheets drop leading zeros, so 007 and 7 are one id."""
    return (written.lstrip("0") or "0") if written.isdigit() else written


class Ids:
    """Distinct ids in ascending order: int64 when all are plain integers, else text at its fullest."""

    def __init__(self, written: Iterable[str]) -> None:
        spellings = {id_key(text): text for text in sorted(written, key=len)}
        texts = list(spellings.values())
        plain = all(map(_PLAIN_INTEGER.fullmatch, texts))
        ids = np.array(list(map(int, texts)), np.int64) if plain else np.array(texts)
        order = np.argsort(ids)
        keys = list(spellings)
        self.array = ids[order]
        self._positions = {keys[index]: position for position, index in enumerate(order.tolist())}

    def __len__(self) -> int:
        return len(self.array)

    def position(self, written: str) -> int:
        """-1 for an id that is not here."""
        return self._positions.get(id_key(written), -1)

    def positions(self, column: Categorical[str]) -> np.ndarray:
        return column.map(self.position).array(np.int32)
