"""The unfinished files of a backup or restore. They hold everyone's data, so a killed one's must not stay."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings

from survey.services.operations.locks import exclusive

SCRATCH_PREFIX = "restore-"
SCRATCH_STEMS = {"files", "upgrade", "upgraded"}  # all that a restore puts in its folder
DRAFT_LINK = "unfinished-backup"  # leads to the draft, which lies beside its target, wherever that is


@contextmanager
def exclusively() -> Iterator[None]:
    """Be the only backup or restore, and first clear up after the last."""
    with exclusive("backup"):
        _remove()
        try:
            yield
        finally:
            _remove()


def note_draft(draft: Path) -> None:
    with suppress(OSError):  # a full data directory must not stop a backup to another disk
        (settings.DATA_DIR / DRAFT_LINK).symlink_to(draft)


def remove_if_abandoned() -> None:
    with exclusive("backup", wait=False) as had:
        if had:
            _remove()


def _remove() -> None:
    for folder in settings.DATA_DIR.glob(f"{SCRATCH_PREFIX}*"):
        # The owner may keep a folder of such a name here too.
        with suppress(OSError):
            if {entry.stem for entry in folder.iterdir()} <= SCRATCH_STEMS:
                shutil.rmtree(folder)
    link = settings.DATA_DIR / DRAFT_LINK
    with suppress(OSError):
        link.readlink().unlink()
    link.unlink(missing_ok=True)
