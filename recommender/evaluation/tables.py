"""Results laid out as tables and charts, which the terminal and the HTML report both draw."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from recommender.evaluation.intervals import Interval
from recommender.evaluation.metrics import RANKS, SYMBOLS
from recommender.evaluation.protocols import PROTOCOLS
from recommender.evaluation.results import Results

Cell = str | float | Interval
INTERVAL_NOTE = "Brackets hold 95% confidence intervals, paired over users. Each user counts once."


@dataclass(frozen=True)
class Chart:
    kind: Literal["lines", "bars", "log-log"]
    x_label: str
    y_label: str
    x: Sequence[float] | Sequence[str]
    series: Mapping[str, Sequence[float]]


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    charts: Sequence[Chart] = ()
    detail: bool = False  # too much for the terminal


def cell_text(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, Interval):
        bounds = f" [{cell_text(cell.low)}, {cell_text(cell.high)}]" if math.isfinite(cell.low) else ""
        return cell_text(cell.value) + bounds
    return f"{cell:z.3f}" if math.isfinite(cell) else "–"


def heading(metric: str, n: int | str) -> str:
    return f"{SYMBOLS[metric]}@{n}"


def introduction(results: Results) -> list[str]:
    """The data and the plan, in sentences."""
    data, plan = results.data, results.plan
    sizes = ", ".join(f"{data[name]:,} {name}" for name in ("users", "items", "ratings", "tags", "taggings"))
    seeds = f"Means over seeds {plan.first_seed} to {plan.seed_range[-1]}"
    return [
        f"{sizes}.",
        f"Protocol {plan.protocol}. {PROTOCOLS[plan.protocol].summary}",
        (seeds if plan.seeds > 1 else f"Seed {plan.first_seed}")
        + (f", on a sample of {plan.sample_users:,} users" if plan.sample_users else "")
        + (", tuned on validation data." if plan.tune else ", with no tuning."),
    ]


def standard_tables(results: Results) -> list[Table]:
    labels, protocol = list(results.plan.entries), PROTOCOLS[results.plan.protocol]
    tables = []
    for group in results.groups:
        tables.append(overview(results, labels, group))
        if len(labels) > 1:
            tables.append(against_baseline(results, labels, group))
        tables += [
            by_length(results, labels, group, metric, f"{heading(metric, 'N')}, {group} users", detail=True)
            for metric in protocol.headline
        ]
    return [*tables, *run_tables(results)]


def overview(results: Results, labels: Sequence[str], group: str) -> Table:
    protocol, members = PROTOCOLS[results.plan.protocol], results.groups[group]
    top = protocol.top
    metrics = [name for name in SYMBOLS if name != "dislike_share" or name in protocol.headline]
    means = {metric: [results.mean(label, group, metric, top) for label in labels] for metric in metrics}
    users = np.mean([len(one.user_ids) for one in members])
    ratings = np.mean([one.mean_ratings for one in members])
    return Table(
        f"{group.capitalize()} users, top {top}",
        ["Algorithm", *(SYMBOLS[metric] for metric in metrics)],
        list(zip(labels, *means.values(), strict=True)),
        f"{users:,.0f} users a seed, with a mean of {ratings:,.1f} items each in the training data.",
        [
            Chart("bars", heading(metric, top), "", labels, {"": means[metric]})
            for metric in protocol.headline
        ],
    )


def against_baseline(results: Results, labels: Sequence[str], group: str) -> Table:
    protocol, baseline = PROTOCOLS[results.plan.protocol], results.plan.baseline
    top, first = protocol.top, protocol.headline[0]
    return Table(
        f"{group.capitalize()} users against {baseline}",
        [
            "Algorithm",
            f"{heading(first, top)} difference",
            *(f"{heading(metric, top)} ratio" for metric in protocol.headline),
        ],
        [
            [
                label,
                results.difference(label, baseline, group, first, top),
                *(results.ratio(label, baseline, group, metric, top) for metric in protocol.headline),
            ]
            for label in labels
            if label != baseline
        ],
        INTERVAL_NOTE,
    )


def by_length(
    results: Results, labels: Sequence[str], group: str, metric: str, title: str, detail: bool = False
) -> Table:
    curves = {label: results.curve(label, group, metric).tolist() for label in labels}
    chart = Chart("lines", "List length N", heading(metric, "N"), RANKS.tolist(), curves)
    rows = list(zip(map(str, RANKS), *curves.values(), strict=True))
    return Table(title, ["N", *labels], rows, charts=[chart], detail=detail)


def run_tables(results: Results) -> Iterator[Table]:
    """What tuning chose, and how long everything took."""
    if results.plan.tune:
        rows = [[label, group, _choices(results, label, group)] for label, group in sorted(results.runs)]
        note = "Defaults stand where there is nothing to tune, or too little training data to validate on."
        yield Table("Tuned parameters", ["Algorithm", "Users", "Choice (seeds)"], rows, note)
    steps = ["tune", "fit", "rank"] if results.plan.tune else ["fit", "rank"]
    yield Table(
        "Seconds a seed",
        ["Algorithm", *map(str.capitalize, steps)],
        [
            [label, *(float(np.mean([seconds[step] for seconds in seeds])) for step in steps)]
            for label, seeds in results.seconds.items()
        ],
    )


def _choices(results: Results, label: str, group: str) -> str:
    counts = Counter(
        " ".join(f"{name}={value}" for name, value in run.tuned.items()) or "defaults"
        for run in results.runs[label, group]
    )
    return "; ".join(f"{choice} ({count})" for choice, count in counts.most_common())
