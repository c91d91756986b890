from typing import Any

from django import template
from django.utils.translation import gettext as _

register = template.Library()

LIMITS = (90, 105, 120, 150)


@register.filter
def duration(minutes: int) -> str:
    hours, minutes = divmod(minutes, 60)
    if hours and minutes:
        return _("%(hours)dh %(minutes)dm") % {"hours": hours, "minutes": minutes}
    return _("%dh") % hours if hours else _("%d min") % minutes


@register.filter
def up_to(minutes: int) -> str:
    return _("Up to %s") % duration(minutes)


@register.inclusion_tag("catalogue/runtime_select.html")
def runtime_select(chosen: int | None) -> dict[str, Any]:
    return {"limits": sorted({*LIMITS, chosen or LIMITS[0]}), "chosen": chosen}
