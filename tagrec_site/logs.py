import logging
import re

SECRET_LINK = re.compile(
    r"(password(?:/|%2F)set|(?:(?<=/)|(?<=%2F))(?<!survey/)invitation)(?:/|%2F)[^\s'\"]+", re.IGNORECASE
)


class WithoutSecrets(logging.Formatter):
    """Django logs the path of a request that fails, and a set-password or invitation path lets one in."""

    def format(self, record: logging.LogRecord) -> str:
        return SECRET_LINK.sub(r"\1/…", super().format(record))
