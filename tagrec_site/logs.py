import logging
import re

SET_PASSWORD_LINK = re.compile(r"(password(?:/|%2F)set)(?:/|%2F)[^\s'\"]+", re.IGNORECASE)


class WithoutSecrets(logging.Formatter):
    """Django logs the path of a request that fails, and a set-password path lets its reader in."""

    def format(self, record: logging.LogRecord) -> str:
        return SET_PASSWORD_LINK.sub(r"\1/…", super().format(record))
