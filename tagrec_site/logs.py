import logging
import re

from survey.services.outages import is_outage

SECRET_LINK = re.compile(
    r"(password(?:/|%2F)set|(?:(?<=/)|(?<=%2F))(?<!survey/)invitation)(?:/|%2F)[^\s'\"]+", re.IGNORECASE
)


class WithoutSecrets(logging.Formatter):
    """Django logs the path of a request that fails, and a set-password or invitation path lets one in."""

    def format(self, record: logging.LogRecord) -> str:
        return SECRET_LINK.sub(r"\1/…", super().format(record))


class ShortOutages(logging.Filter):
    """In an outage every request and task fails, and one line says all that each traceback would."""

    def filter(self, record: logging.LogRecord) -> bool:
        if record.exc_info and is_outage(error := record.exc_info[1]):
            message, cause = record.getMessage(), " ".join(str(error).split())
            record.msg = message if type(error).__name__ in message else f"{message} ({cause})"
            record.args = record.exc_info = None
        return True
