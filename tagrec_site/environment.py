"""Reading settings, so that a bad value stops start-up and names its variable."""

import os
import re
import secrets
import ssl
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import SplitResult, parse_qsl, unquote, urlencode, urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

from tagrec_site.paths import data_directory

Value = TypeVar("Value")

DEMO_FOLDER = "demo"
IGNORED_BY_DEMO = ("DATABASE_URL", "REDIS_URL", "TAGREC_URL", "TAGREC_PROXIES", "TAGREC_SECRET_KEY")

SQLITE_OPTIONS = {
    # A deferred transaction that reads and then writes fails at once instead of waiting its turn.
    "transaction_mode": "IMMEDIATE",
    "timeout": 60,
    "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=FAST",
}


def read(name: str, default: str, parse: Callable[[str], Value], expected: str) -> Value:
    try:
        return parse(os.environ.get(name, "").strip() or default)
    except (ValueError, KeyError):
        # The value is left out because addresses hold passwords.
        raise ImproperlyConfigured(f"{name} must be {expected}.") from None


def flag(name: str) -> bool:
    words = {
        "1": True,
        "true": True,
        "yes": True,
        "on": True,
        "0": False,
        "false": False,
        "no": False,
        "off": False,
    }
    return read(name, "0", lambda text: words[text.lower()], "1 or 0")


def number(name: str, default: int, low: int = 1) -> int:
    def parse(text: str) -> int:
        if int(text) < low:
            raise ValueError
        return int(text)

    return read(name, str(default), parse, f"a whole number from {low} up")


def address(name: str, default: str, *schemes: str) -> SplitResult:
    def parse(text: str) -> SplitResult:
        parts = urlsplit(text)
        if text and (parts.scheme not in schemes or parts.port == 0):
            raise ValueError
        return parts

    return read(name, default, parse, f"an address starting with {' or '.join(f'{s}://' for s in schemes)}")


def proxies(url: SplitResult) -> int:
    count = number("TAGREC_PROXIES", 0, low=0)
    if url.scheme == "https" and not count:
        # Every request would be redirected for ever, and all visitors would share the proxy's address.
        raise ImproperlyConfigured(
            "TAGREC_URL starts with https://, so a proxy stands in front. Set TAGREC_PROXIES, usually to 1."
        )
    return count


def database(directory: Path) -> dict[str, Any]:
    found: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": directory / "tagrec.sqlite3"}
    if address("DATABASE_URL", "", "postgres", "postgresql", "sqlite").scheme:
        found = environ.Env.db_url_config(os.environ["DATABASE_URL"].strip())
    if found["ENGINE"].endswith("sqlite3"):
        return found | {"OPTIONS": SQLITE_OPTIONS, "CONN_MAX_AGE": None}
    options = {"connect_timeout": 5} | found.get("OPTIONS", {})
    return found | {"OPTIONS": options, "CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}


def redis() -> str:
    """The broker's address. Left to itself, Kombu accepts any certificate, also after a mistyped option."""
    url = address("REDIS_URL", "", "redis", "rediss")
    if url.scheme != "rediss":
        return url.geturl()
    options = {"ssl_cert_reqs": "required"} | dict(parse_qsl(url.query))
    if not re.fullmatch("required|optional|none|CERT_(REQUIRED|OPTIONAL|NONE)", options["ssl_cert_reqs"]):
        raise ImproperlyConfigured("REDIS_URL: ssl_cert_reqs must be required, optional or none.")
    if authority := options.get("ssl_ca_certs"):
        try:
            ssl.create_default_context(cafile=authority)
        except OSError:
            raise ImproperlyConfigured(f"REDIS_URL: {authority} is not a readable PEM certificate.") from None
    return url._replace(query=urlencode(options)).geturl()


def mail_server() -> dict[str, Any]:
    """The host is empty when the site sends no mail."""
    ports = {"smtp": 25, "smtp+tls": 587, "smtp+ssl": 465}
    url = address("TAGREC_EMAIL_URL", "", *ports)
    if url.scheme and not url.hostname:
        raise ImproperlyConfigured("TAGREC_EMAIL_URL must name a host.")
    return {
        "host": url.hostname or "",
        "port": url.port or ports.get(url.scheme, 25),
        "user": unquote(url.username or ""),
        "password": unquote(url.password or ""),
        "tls": url.scheme == "smtp+tls",
        "ssl": url.scheme == "smtp+ssl",
    }


def matching(name: str, default: str, pattern: str, expected: str) -> str:
    def parse(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError
        return text

    return read(name, default, parse, expected)


def prepare(directory: Path) -> Path:
    try:
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(f"TAGREC_DATA_DIR: cannot use {directory}: {error.strerror}.") from None
    return directory


def switch_to_demo() -> None:
    """Cut this process off from the real site. Call it before the settings are read."""
    os.environ["TAGREC_DATA_DIR"] = str(prepare(data_directory()) / DEMO_FOLDER)
    for name in IGNORED_BY_DEMO:
        os.environ.pop(name, None)


def stored_secret(path: Path) -> str:
    """The key in that file, made on first use."""
    if not path.exists():
        # Linked into place whole, so that processes starting together agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            path.hardlink_to(draft.name)
    return path.read_text().strip()
