"""`tagrec evaluate`: compare algorithms on a data set."""

import argparse
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

from recommender import registry
from recommender.commands.recommend import parse_parameters
from recommender.dataset import Dataset
from recommender.errors import InputError
from recommender.evaluation.plan import Entry, Plan
from recommender.evaluation.presets import PRESETS, slides
from recommender.evaluation.protocols import PROTOCOLS
from recommender.evaluation.runner import evaluate
from recommender.evaluation.terminal import print_report
from recommender.progress import Progress, terminal_progress
from recommender.readers import data_set_name, read_dataset
from recommender.writers.output import open_output

HELP = "Compare algorithms on a data set or, with no PATH, on the site's own data."
FOR_RATINGS = ("popular", "user-knn", "item-knn", "vector", "ease", "initial", "enriched", registry.DEFAULT)
FOR_TAGS = slides.REFERENCES + slides.COMPARED


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument("path", nargs="?", type=Path, metavar="PATH", help="a data set: a folder or a zip")
    source.add_argument("--site", action="store_true", help="use the site's own data, as with no PATH")
    add = parser.add_argument
    add("--preset", choices=PRESETS, help="a paper's experiments, with its own protocol and algorithms")
    add("--protocol", choices=PROTOCOLS, help="how data is hidden (default: thesis)")
    add("--algorithms", metavar="A,B", help=f"some of {', '.join(registry.ALGORITHMS)}; or all")
    add("--baseline", metavar="A", help="the algorithm that others are compared with (default: the first)")
    add(
        "--set",
        action="append",
        default=[],
        dest="parameters",
        metavar="A.KEY=VALUE",
        help="fix a parameter of algorithm A; may be repeated",
    )
    add("--tune", action="store_true", help="choose the other parameters on validation data")
    add("--seeds", type=int, metavar="N", help=f"how many splits (default: {Plan.seeds})")
    add("--first-seed", type=int, metavar="N", help=f"the first split's seed (default: {Plan.first_seed})")
    add("--sample-users", type=int, metavar="N", help="use only N raters, drawn anew for each seed")
    add("--json", type=Path, metavar="FILE", help="write every figure as JSON (- for standard output)")
    add("--html", type=Path, metavar="FILE", help="write a report with plots (- for standard output)")


def run(options: argparse.Namespace) -> None:
    run_on(partial(read_dataset, options.path), data_set_name(options.path), options)


def run_on(read: Callable[[Progress], Dataset], source: str, options: argparse.Namespace) -> None:
    plan = make_plan(options)
    paths = [path for path in (options.path, options.json, options.html) if path]
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("The data set, --json and --html must all be different files.")
    with ExitStack() as outputs:  # opened first, so that a bad path does not cost a long run
        json_file, html_file = (
            outputs.enter_context(open_output(path)) if path else None
            for path in (options.json, options.html)
        )
        with terminal_progress() as progress:
            results = evaluate(read(progress), plan, progress, source)
        if json_file:
            json_file.write(results.to_json())
        if html_file:
            from recommender.evaluation.html import html_report  # Matplotlib is slow to import

            html_file.write(html_report(results))
    if Path("-") not in paths:
        print_report(results)


def make_plan(options: argparse.Namespace) -> Plan:
    if options.preset and (options.protocol or options.algorithms):
        raise InputError(
            "A preset has its own protocol and algorithms: leave out --protocol and --algorithms."
        )
    if options.preset:
        plan = PRESETS[options.preset].plan()
    else:
        plan = Plan({name: Entry(name) for name in _algorithms(options)}, options.protocol or Plan.protocol)
    given = {name: getattr(options, name) for name in ("baseline", "seeds", "first_seed", "sample_users")}
    return replace(
        plan,
        entries=_with_parameters(plan, parse_parameters(options.parameters)),
        tune=options.tune or plan.tune,
        **{name: value for name, value in given.items() if value is not None},
    )


def _algorithms(options: argparse.Namespace) -> tuple[str, ...]:
    if options.algorithms is None:
        return FOR_TAGS if options.protocol == "tagging" else FOR_RATINGS
    names = tuple(options.algorithms.lower().replace(",", " ").split())
    return tuple(registry.ALGORITHMS) if names == ("all",) else names


def _with_parameters(plan: Plan, settings: dict[str, str]) -> dict[str, Entry]:
    entries = dict(plan.entries)
    for setting, value in settings.items():
        algorithm, _, key = setting.partition(".")
        labels = [label for label, entry in entries.items() if entry.algorithm == algorithm]
        if not key or not labels:
            names = ", ".join(dict.fromkeys(entry.algorithm for entry in entries.values()))
            raise InputError(f"--set takes algorithm.key=value for one of {names}, not '{setting}={value}'.")
        for label in labels:
            if key in plan.entries[label].parameters:
                raise InputError(f"The {plan.preset} preset sets {setting} itself.")
            entries[label] = Entry(algorithm, {**entries[label].parameters, key: value})
    return entries
