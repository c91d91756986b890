"""What an import would do, by the import's own rules. Nothing is written."""

from typing import Any

import numpy as np

from recommender.dataset import Dataset
from survey.models import RaterSource
from survey.services.catalogue.data_sets import films, raters
from survey.services.catalogue.data_sets.matching import film_ids, match_films, with_stand_ins
from survey.services.catalogue.data_sets.sources import find_earlier, rater_ids

EXAMPLES = 10


def preview(data: Dataset, name: str) -> dict[str, Any]:
    """The `counts` of its Report, and examples of the films that would be `added` and `matched`.

    Where its raters only resemble those of an earlier `source`, `if_updated` has the counts of updating them.
    """
    catalogue = data.catalogue
    matches = match_films(data)
    item_ids = film_ids(matches)
    genre_ids, tag_ids = map(with_stand_ins, films.label_ids(data))
    (genres, _), (keywords, _) = films.new_links(catalogue, item_ids, genre_ids, tag_ids)

    added = [match.incoming for match in matches if match.existing is None]
    matched = [match for match in matches if match.existing]
    matched.sort(key=lambda match: str(match.incoming) == str(match.existing))  # the surprising first

    def counts(source: RaterSource | None) -> dict[str, int]:
        known = rater_ids(source, data) if source else np.full(len(data.user_ids), -1)
        people = data, source.pk if source else 0, with_stand_ins(known), item_ids
        return {
            "films": len(added),
            "films_matched": len(matched),
            "film_tags": len(genres) + len(keywords),
            "raters": int((known < 0).sum()),
            "ratings": len(raters.new_ratings(*people)["user_id"]),
            "taggings": len(raters.new_taggings(*people, tag_ids)["user_id"]),
            "shelf_notes": len(films.new_shelf_notes(data)),
        }

    earlier = find_earlier(data, item_ids, name)
    return {
        "counts": counts(earlier.source if earlier and earlier.certain else None),
        "if_updated": counts(earlier.source) if earlier and not earlier.certain else None,
        "added": [str(film) for film in added[:EXAMPLES]],
        "matched": [[str(match.incoming), str(match.existing)] for match in matched[:EXAMPLES]],
        "source": earlier.label if earlier else "",
    }
