"""Frozen, validated parameters."""

import math
from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields
from typing import Any, Self

from recommender.errors import InputError


def parameter(
    default: Any, about: str, *, low: float = 0, high: float = math.inf, choices: tuple[str, ...] = ()
) -> Any:
    """A field of a Config: an int or float from `low` to `high`, or one of `choices`."""
    return field(default=default, metadata={"about": about, "low": low, "high": high, "choices": choices})


@dataclass(frozen=True)
class Config:
    def __post_init__(self) -> None:
        for declared in fields(self):
            object.__setattr__(self, declared.name, _checked(declared, getattr(self, declared.name)))

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """From names and values, which may be text as typed on a command line."""
        names = [declared.name for declared in fields(cls)]
        if unknown := sorted(set(values) - set(names)):
            offer = f"Choose from: {', '.join(names)}." if names else "This algorithm has none."
            raise InputError(f"Unknown parameter '{unknown[0]}'. {offer}")
        return cls(**values)


def _checked(declared: Field[Any], value: Any) -> Any:
    rules = declared.metadata
    if rules["choices"]:
        if value not in rules["choices"]:
            raise InputError(f"{declared.name} must be one of {', '.join(rules['choices'])}, not '{value}'.")
        return value
    whole = declared.type is int
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = math.nan
    if not (rules["low"] <= number <= rules["high"] and math.isfinite(number)) or (whole and number % 1):
        upper = f"to {rules['high']:g}" if math.isfinite(rules["high"]) else "up"
        kind = "a whole number" if whole else "a number"
        raise InputError(f"{declared.name} must be {kind} from {rules['low']:g} {upper}, not '{value}'.")
    return int(number) if whole else number
