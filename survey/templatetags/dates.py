from datetime import UTC, date, datetime, time

from django import template

register = template.Library()


@register.filter
def keep_day(moment: datetime | None) -> date | None:
    """For moments that a file may have given. A bare date is stored as midnight UTC, and is in no zone."""
    in_utc = moment and moment.astimezone(UTC)
    return in_utc.date() if in_utc and in_utc.time() == time.min else moment
