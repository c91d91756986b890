"""A file's bytes as text."""

import math
import re

from charset_normalizer import from_bytes

from recommender.readers.tables.table import fault

_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]  # the first that fits is taken; the last always fits
_NOT_ASCII = re.compile(rb"[\x80-\xff]+")
_GARBLED = re.compile(  # what no Western language writes
    rb"[\xc2-\xc5\xc8\xcc\xce-\xd1\xd7-\xd9][\x80-\xbf]|[\xe0-\xf4][\x80-\xbf]{2}"  # AmÃ©lie
    rb"|(?<![A-Za-z\x80-\xff])[\xc0-\xdb\xdf-\xfb][\xc0-\xff]+(?![A-Za-z])|[\x80-\xff]{5}"  # Áðàò
    rb"|(?<=[A-Za-z])[\xb3\xb9\xbe\xbf][a-z]"  # Cz³owiek
)


def as_utf8(name: str, data: bytes, *, first_line: int = 1, some_garbled: bool = False) -> bytes:
    """The text in UTF-8, with \\n ending every line. Text that would come out garbled is refused.

    `some_garbled` is for formats that are published with a few such words, and refuses only if most are.
    """
    fits = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    fit = min(fits, key=lambda fit: _ENCODINGS.index(fit.encoding))
    text = _with_plain_line_ends(str(fit).encode())
    if (nul := text.find(b"\0")) >= 0:
        line = first_line + text.count(b"\n", 0, nul)
        raise fault(name, line, "there is a NUL character. Save it as CSV in UTF-8")
    if not fit.encoding.startswith("utf"):
        _refuse_garbled(name, _with_plain_line_ends(data), first_line, some_garbled)
    return text


def _with_plain_line_ends(data: bytes) -> bytes:
    if b"\r" in data:
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    data = data.removesuffix(b"\x1a")  # the end-of-file mark of DOS programs
    return data if data.endswith(b"\n") else data + b"\n"


def _refuse_garbled(name: str, data: bytes, first_line: int, some_garbled: bool) -> None:
    garbled = (run for run in _NOT_ASCII.finditer(data) if _GARBLED.search(data, run.start(), run.end() + 1))
    if not (first := next(garbled, None)):
        return
    if some_garbled and 2 * (1 + sum(1 for _ in garbled)) < sum(1 for _ in _NOT_ASCII.finditer(data)):
        return
    start = max(first.start() - 10, data.rfind(b"\n", 0, first.start()) + 1)
    example = data[start : start + 25].split(b"\n")[0].decode("cp1252", "replace")
    try:
        data.decode()
    except UnicodeDecodeError as error:
        first_line += data.count(b"\n", 0, error.start)
    raise fault(
        name,
        first_line,
        f"there is a character that is not UTF-8, and as Windows-1252 the file would read {example!r}. "
        "Retype that character or, if the whole file has another encoding, save it as CSV in UTF-8",
    )
