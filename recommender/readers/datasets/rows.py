"""Tables whose rows name an item, checked against the file that lists the items."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from recommender.errors import InputError
from recommender.readers.datasets.assemble import KeywordRows, RatingRows, TaggingRows
from recommender.readers.datasets.ids import Ids
from recommender.readers.datasets.skipped import Skipped
from recommender.readers.tables import cells
from recommender.readers.tables.table import Categorical, Column, Table, Value
from recommender.readers.tables.times import row_times


@dataclass(frozen=True)
class ItemFile:
    name: str
    ids: Ids
    key: str = "movieId"  # the column by which other tables name an item
    tag: Callable[[str], str] = cells.tag

    @classmethod
    def of(cls, table: Table) -> "ItemFile":
        if not len(table):
            raise InputError(f"{table.name} lists no films.")
        return cls(table.name, Ids(table["movieId"].parse(cells.identifier).values))

    def positions(self, column: Column) -> np.ndarray:
        positions = self.ids.positions(column.parse(cells.identifier))
        if (unknown := positions < 0).any():
            raise column.fault(int(unknown.argmax()), f"is not in {self.name}")
        return positions

    def by_item(self, column: Column, rows: Sequence[Value]) -> dict[int, Value]:
        """Each item's row, by position. A row may be repeated but not contradicted."""
        first_rows: dict[int, int] = {}
        for index, item in enumerate(self.positions(column).tolist()):
            first = first_rows.setdefault(item, index)
            if first != index and rows[first] != rows[index]:
                raise column.fault(index, f"is also on line {column.lines[first]}, with other details")
        return {item: rows[index] for item, index in first_rows.items()}

    def ratings(self, table: Table, scale: Callable[[str], float] = cells.stars) -> RatingRows:
        stars = table["rating"].parse(scale).array(np.float32)
        users = table["userId"].parse(cells.identifier)
        return RatingRows(users, self.positions(table[self.key]), stars, row_times(table))

    def keywords(self, table: Table, skipped: Skipped) -> KeywordRows:
        tags = drop_empty_tags(table, skipped.parse(table["tag"], self.tag))
        return KeywordRows(self.positions(table[self.key]), tags)

    def taggings(self, table: Table, skipped: Skipped) -> TaggingRows:
        tags = drop_empty_tags(table, skipped.parse(table["tag"], self.tag))
        users, items = table["userId"].parse(cells.identifier), self.positions(table[self.key])
        return TaggingRows(users, items, tags, row_times(table))


def drop_empty_tags(table: Table, tags: Categorical[str]) -> Categorical[str]:
    """Drop the table's rows that have no tag, and return the tags of the others."""
    if "" not in tags.values:
        return tags
    filled = tags.map(bool).array(bool)
    table.keep(filled)
    used, codes = np.unique(tags.codes[filled], return_inverse=True)
    return Categorical([tags.values[code] for code in used.tolist()], codes)
