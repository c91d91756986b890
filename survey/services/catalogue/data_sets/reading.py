"""A data set as the site takes it: a sample if it is large, with every film that the site has."""

from pathlib import Path

import numpy as np

from recommender.dataset import Dataset
from recommender.progress import Progress
from recommender.readers import Reading, read_with_notes
from survey.services.catalogue.data_sets.matching import match_films


def read_for_site(path: Path, progress: Progress, films: int | None, raters: int | None) -> Reading:
    return read_with_notes(path, progress, films=films, raters=raters, needed=_on_site)


def _on_site(data: Dataset) -> np.ndarray:
    return np.array([match.existing is not None for match in match_films(data)])
