"""Whole experiments by name: a plan, and the tables to make of its results."""

from collections.abc import Callable
from dataclasses import dataclass

from recommender.evaluation.plan import Plan
from recommender.evaluation.presets import slides, thesis
from recommender.evaluation.results import Results
from recommender.evaluation.tables import Table, standard_tables


@dataclass(frozen=True)
class Preset:
    title: str
    plan: Callable[[], Plan]
    tables: Callable[[Results], list[Table]]


PRESETS = {
    "thesis": Preset("The experiments of Alkhaldi (2010)", thesis.plan, thesis.tables),
    "slides": Preset("The experiments of Liang (2010)", slides.plan, slides.tables),
}


def layout(results: Results) -> tuple[str, list[Table]]:
    """A report's title and tables."""
    if results.plan.preset is None:
        return "Algorithms compared", standard_tables(results)
    preset = PRESETS[results.plan.preset]
    return preset.title, preset.tables(results)
