"""Public data sets that can be fetched by name."""

import time
import zipfile
from dataclasses import dataclass
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from typing import BinaryIO
from urllib.error import HTTPError
from urllib.request import urlopen

from recommender.errors import InputError
from recommender.progress import Progress, silent
from recommender.writers.output import replacing

GROUPLENS = "https://files.grouplens.org/datasets/movielens"
TIMEOUT_SECONDS = 30  # of silence
MAX_SECONDS = 3600
MAX_BYTES = 500_000_000
_CHUNK_BYTES = 1 << 16


@dataclass(frozen=True)
class PublicDataSet:
    url: str
    terms: str  # to show before downloading


def _movielens(name: str) -> PublicDataSet:
    return PublicDataSet(
        url=f"{GROUPLENS}/{name}.zip",
        terms=(
            f"{name} comes from GroupLens at the University of Minnesota, for research and with no "
            "warranty. Earning money with it needs permission from GroupLens first. Credit it in what you "
            "publish (Harper and Konstan 2015), pass it on only under the same terms, and do not suggest "
            f"that its makers endorse you. Full terms: {GROUPLENS}/{name}-README.html"
        ),
    )


CROWD = "ml-32m"
DATA_SETS = {name: _movielens(name) for name in ("ml-latest-small", CROWD)}


def download(name: str, folder: Path, progress: Progress = silent, base_url: str = GROUPLENS) -> Path:
    """Fetch a data set's zip into `folder`. A failure leaves the folder's files as they were."""
    if name not in DATA_SETS:
        raise InputError(f"Unknown data set '{name}'. Choose from: {', '.join(DATA_SETS)}.")
    file_name = DATA_SETS[name].url.rpartition("/")[2]
    url, path = f"{base_url.rstrip('/')}/{file_name}", folder / file_name
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            _fetch(url, draft, progress)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    return path


def _fetch(url: str, path: Path, progress: Progress) -> None:
    with path.open("wb") as output:
        try:
            with urlopen(url, timeout=TIMEOUT_SECONDS) as response:
                _copy(response, output, progress)
        except HTTPError as error:
            raise _failure(url, f"the server answered {error.code} {error.reason}") from error
        except (OSError, HTTPException, ValueError) as error:
            raise _failure(url, getattr(error, "reason", error)) from error
    if not zipfile.is_zipfile(path):
        raise _failure(url, "what arrived is not a zip")


def _copy(response: HTTPResponse, output: BinaryIO, progress: Progress) -> None:
    announced, done, deadline = response.length or 0, 0, time.monotonic() + MAX_SECONDS
    while chunk := response.read1(_CHUNK_BYTES):
        done += len(chunk)
        if max(done, announced) > MAX_BYTES:
            raise ValueError(f"it is larger than the limit of {MAX_BYTES:,} bytes")
        if time.monotonic() > deadline:
            raise TimeoutError(f"it took more than {MAX_SECONDS} seconds")
        output.write(chunk)
        progress("Downloading", done, max(done, announced))
    if done < announced:
        raise ConnectionError(f"the connection closed after {done:,} of {announced:,} bytes")


def _failure(url: str, cause: object) -> InputError:
    return InputError(
        f"Cannot download {url}: {cause}. Try again, or fetch that address by hand, in a browser. Then run "
        f"`tagrec import_data {url.rpartition('/')[2]}`, or upload the zip in the admin under Films."
    )
