"""What an import would do, by the import's own rules. Nothing is written."""

from dataclasses import asdict
from typing import Any

import numpy as np

from recommender.dataset import Dataset
from survey.models import GenredItem, TaggedItem
from survey.services.importing import Report, films, raters
from survey.services.importing.matching import match_films
from survey.services.importing.sources import find_source, rater_ids

EXAMPLES = 10
_UNUSED_IDS = 2**30  # stand-ins for rows still to be made start here


def preview(data: Dataset, name: str) -> dict[str, Any]:
    """The `counts` of its Report, and examples of the films that would be `added` and `matched`."""
    catalogue = data.catalogue
    matches = match_films(catalogue)
    item_ids = _filled([match.existing.pk if match.existing else -1 for match in matches])
    genre_ids, tag_ids = (
        _filled([ids.get(tag, -1) for tag in catalogue.tags])
        for ids in (films.known_genres(), films.known_tags())
    )
    genres, _ = films.new_links(GenredItem, "genre_id", catalogue.genres, item_ids, genre_ids)
    keywords, _ = films.new_links(TaggedItem, "tag_id", catalogue.keywords, item_ids, tag_ids)

    source = find_source(data, item_ids, name)
    known = rater_ids(source, data) if source else np.full(len(data.user_ids), -1)
    people = data, source.pk if source else 0, _filled(known), item_ids
    added = [match.incoming for match in matches if match.existing is None]
    matched = [match for match in matches if match.existing]
    matched.sort(key=lambda match: str(match.incoming) == str(match.existing))  # the surprising first
    report = Report(
        films=len(added),
        films_matched=len(matched),
        film_tags=len(genres) + len(keywords),
        raters=int((known < 0).sum()),
        ratings=len(raters.new_ratings(*people)["user_id"]),
        taggings=len(raters.new_taggings(*people, tag_ids)["user_id"]),
    )
    return {
        "counts": asdict(report),
        "added": [str(film) for film in added[:EXAMPLES]],
        "matched": [[str(match.incoming), str(match.existing)] for match in matched[:EXAMPLES]],
        "source": source.name if source else "",
    }


def _filled(ids: list[int] | np.ndarray) -> np.ndarray:
    known = np.array(ids, np.int64)
    return np.where(known < 0, _UNUSED_IDS + np.arange(len(known)), known)
