from django.http import HttpRequest

from survey.models.catalogue.films import LONGEST_RUNTIME


def longest_runtime(request: HttpRequest) -> int | None:
    """The minutes that the address asks a list to keep within."""
    text = request.GET.get("runtime_to", "")
    return int(text) if len(text) <= 4 and text.isdecimal() and 0 < int(text) <= LONGEST_RUNTIME else None
