import logging
import re

from survey.services.operations.outages import is_outage

SECRET_LINK = re.compile(
    r"(password(?:/|%2F)set|study(?:/|%2F)join|setup(?:/|%2F)claim"
    r"|(?:(?<=/)|(?<=%2F))(?<!survey/)invitation)(?:/|%2F)[^\s'\"]+",
    re.IGNORECASE,
)
ADDRESS_PASSWORD = re.compile(r"(://[^\s:/@]*:)\S+@")
# In a header, or under a name that says what it is.
CREDENTIAL = re.compile(
    r"\b((?:Token|Bearer) (?=[^\s'\"]{20})|(?:sessionid|api_key|password)=)[^\s'\"&;]+", re.I
)


class WithoutSecrets(logging.Formatter):
    """Django logs the path of a request that fails, and some paths let one in. Libraries quote addresses."""

    def format(self, record: logging.LogRecord) -> str:
        text = SECRET_LINK.sub(r"\1/…", super().format(record))
        return CREDENTIAL.sub(r"\1…", ADDRESS_PASSWORD.sub(r"\1…@", text))


class ShortOutages(logging.Filter):
    """In an outage every request and task fails, and one line says all that each traceback would."""

    def filter(self, record: logging.LogRecord) -> bool:
        error = record.exc_info[1] if record.exc_info else None
        if is_outage(error) or type(error).__module__ == "redis.exceptions":  # Redis is slow to import
            message, cause = record.getMessage(), " ".join(str(error).split())
            record.msg = message if type(error).__name__ in message else f"{message} ({cause})"
            record.args = record.exc_info = None
        return True
