"""The answers to recent forms, kept so that a repeat can be given the same one.

An answer may hold a login or a new token. So it is encrypted with a key that only the same request yields,
in a file that no backup takes. A file's modification time is when it expires.
"""

import os
import time
from base64 import urlsafe_b64encode
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.utils.crypto import salted_hmac


@dataclass(frozen=True)
class Submission:
    """A rendering of a page has one answer at a time: sending anything else from it replaces that."""

    token: str  # names the rendering
    digest: bytes  # of what was sent, and where

    @property
    def name(self) -> str:
        return salted_hmac("tagrec form", self.token, algorithm="sha256").hexdigest()

    def recall(self) -> bytes | None:
        path = _folder() / self.name
        with suppress(FileNotFoundError, InvalidToken):
            if path.stat().st_mtime > time.time():
                return self._cipher().decrypt(path.read_bytes())
        return None

    def remember(self, answer: bytes, seconds: int) -> None:
        _remove_expired()
        _write(self.name, self._cipher().encrypt(answer), seconds)

    def mark_latest(self, user_id: int, seconds: int) -> None:
        _write(f"latest-{user_id}", self.name.encode(), seconds)

    def is_latest(self, user_id: int) -> bool:
        """Whether that person has changed nothing since."""
        with suppress(FileNotFoundError):
            return (_folder() / f"latest-{user_id}").read_text() == self.name
        return False

    def _cipher(self) -> Fernet:
        key = salted_hmac("tagrec answer", self.token.encode() + self.digest, algorithm="sha256")
        return Fernet(urlsafe_b64encode(key.digest()))


def forget_latest(user_id: int) -> None:
    (_folder() / f"latest-{user_id}").unlink(missing_ok=True)


def forget_all() -> None:
    """On an erasure: anyone's answer may name the person, and none can be opened to see."""
    for path in _folder().glob("*"):
        path.unlink(missing_ok=True)


def _remove_expired() -> None:
    # Not at once: a file that another process is writing bears the present time.
    long_ago = time.time() - 60
    for path in _folder().glob("*"):
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < long_ago:
                path.unlink()


def _write(name: str, content: bytes, seconds: int) -> None:
    _folder().mkdir(mode=0o700, exist_ok=True)
    path, expiry = _folder() / name, time.time() + seconds
    path.write_bytes(content)
    with suppress(FileNotFoundError):  # someone was erased just now
        os.utime(path, (expiry, expiry))


def _folder() -> Path:
    return settings.DATA_DIR / "repeats"
