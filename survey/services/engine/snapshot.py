"""One published snapshot: the site's data and the models fitted on it, mapped from storage."""

import hashlib
import json
import shutil
import uuid
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import storages

from recommender import registry, store
from recommender.algorithm import Algorithm
from recommender.dataset import Dataset
from recommender.errors import InputError
from survey.services.engine.site_figures import Figures
from survey.services.operations.locks import exclusive

# Raise it when what is stored changes in layout or meaning, so that older files count as missing.
FORMAT_VERSION = 5


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:12]


def data_file() -> str:
    return f"data-{FORMAT_VERSION}-{_digest(sorted(registry.PLUGIN_VERSIONS.items()))}"


class Snapshot:
    def __init__(self, number: int, folder: str) -> None:
        """Raises OSError if the files are missing or damaged."""
        self.number, self.folder = number, folder
        self.is_draft = False
        self._seen: dict[Path, tuple[int, int]] = {}
        self._models: dict[str, Algorithm] = {}
        contents = self._load(data_file())
        self.data: Dataset = contents["data"]
        self.parameters: dict[str, dict[str, Any]] = contents["parameters"]
        self.tunings: dict[str, dict[str, Any]] | None = contents["tunings"]
        self.figures: Figures = contents["figures"]

    @classmethod
    def create(
        cls,
        number: int,
        data: Dataset,
        figures: Figures,
        parameters: dict[str, Any],
        tunings: dict[str, Any] | None,
    ) -> "Snapshot":
        """With no `tunings`, algorithms that can tune themselves do."""
        # Random, so that a restored database never mistakes other files for its own.
        folder = f"{number}-{uuid.uuid4().hex}"
        _save(
            folder,
            data_file(),
            {"data": data, "parameters": parameters, "tunings": tunings, "figures": figures},
        )
        draft = cls(number, folder)
        draft.is_draft = True
        return draft

    def model(self, name: str, **overrides: Any) -> Algorithm:
        """The algorithm fitted on this snapshot. The first process to need it fits it for all."""
        model = registry.create(name, **self.parameters.get(name, {}) | overrides)
        file = f"{name}-{_digest(asdict(model.config))}"
        if file not in self._models:
            model.tuning = None if self.tunings is None else self.tunings.get(name, {})
            with exclusive(f"fit-{name}"):
                try:
                    state = self._load(file)
                except OSError:
                    state = self._share(file, model.fit(self.data).state())
            self._models[file] = model.restore(self.data, state)
        return self._models[file]

    @cached_property
    def tags_digest(self) -> bytes:
        """Equal for snapshots whose films carry the same tags in the same positions."""
        item_tags = self.data.item_tags
        return hashlib.sha256(item_tags.indptr.tobytes() + item_tags.indices.tobytes()).digest()

    def is_intact(self) -> bool:
        """Whether the mapped files are as they were: reading one that has shrunk would crash the process."""
        try:
            return all(_signature(path) == signature for path, signature in list(self._seen.items()))
        except OSError:
            return False

    def _share(self, file: str, state: Any) -> Any:
        """The state as saved and mapped. If the disk is full or the folder has gone, the state as it is."""
        try:
            _save(self.folder, file, state)
            return self._load(file)
        except TypeError as error:
            raise InputError(f"What this algorithm learns cannot be stored: {error}") from error
        except OSError:
            if self.is_draft:
                raise  # better the old snapshot than one that every process must fit for itself
            _path(self.folder, file).unlink(missing_ok=True)
            return state
        finally:
            if not _path(self.folder, data_file()).exists():
                # It was replaced meanwhile, perhaps because someone in it has left.
                shutil.rmtree(_path(self.folder), ignore_errors=True)

    def _load(self, file: str) -> Any:
        path = _path(self.folder, file)
        contents = store.load(path)
        self._seen[path] = _signature(path)
        return contents


def remove_all_but(folder: str) -> None:
    for path in _path().glob("*"):
        if path.name != folder:
            with suppress(OSError):
                (path / data_file()).unlink()  # first, so that a fit which is saved meanwhile notices
            shutil.rmtree(path, ignore_errors=True)


class _Encoded(File):
    def __init__(self, value: Any) -> None:
        super().__init__(None)
        self.value = value

    def chunks(self, chunk_size: int | None = None) -> Iterator[bytes]:
        for piece in store.encode(self.value):
            for start in range(0, len(piece), 2**22):
                yield bytes(piece[start : start + 2**22])


def _save(folder: str, file: str, value: Any) -> None:
    storages["snapshots"].delete(f"{folder}/{file}")
    storages["snapshots"].save(f"{folder}/{file}", _Encoded(value))


def _path(*parts: str) -> Path:
    return Path(storages["snapshots"].path(Path(*parts).as_posix()))


def _signature(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns
