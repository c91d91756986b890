"""Telling whether a piece of work changed anything."""

import re
from collections.abc import Callable
from typing import Any

from django.db import connection, transaction

_WRITE = re.compile(r'\s*(?:INSERT(?: OR \w+)? INTO|UPDATE|DELETE FROM) "?(\w+)')
# A refusal may write to these too: it counts a try, leaves a message or brings a list up to date.
_BOOKKEEPING = ("django_session", "survey_attempt", "survey_sitestate", "survey_stored")


class Writes:
    """For `connection.execute_wrapper`. True once it has seen a write that was not rolled back."""

    def __init__(self) -> None:
        self._committed = False

    def __call__(self, execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        result = execute(sql, *rest)
        write = _WRITE.match(str(sql))
        if write and not write[1].startswith(_BOOKKEEPING) and not self:
            transaction.on_commit(self._note)
        return result

    def __bool__(self) -> bool:
        return self._committed or any(waiting[1] == self._note for waiting in connection.run_on_commit)

    def _note(self) -> None:
        self._committed = True
