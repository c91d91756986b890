"""Chapter 5 of Alkhaldi 2010, table by table."""

import numpy as np

from recommender.evaluation.metrics import TOP
from recommender.evaluation.plan import Entry, Plan
from recommender.evaluation.results import Results
from recommender.evaluation.tables import INTERVAL_NOTE, Cell, Chart, Table, by_length, heading, run_tables

SIZES = (10, 20, 30, 40, 50, 60)
METHODS = {"pos/neg": "EM", "ratingSimi": "ratingSimi"}  # each method's name, and how its labels begin
ENRICHED, INITIAL = "EM40", "IM"
COMPARED = ("UCF80", "ICF50", "Vector", ENRICHED, "Popular")  # the last is not in the thesis
METRICS = ("precision", "rank_score")
USERS_SHOWN = 10


def plan() -> Plan:
    entries = {
        "UCF80": Entry("user-knn", {"neighbours": 80}),
        "ICF50": Entry("item-knn", {"neighbours": 50}),
        "Vector": Entry("vector"),
        "Popular": Entry("popular"),
        INITIAL: Entry("initial"),
    }
    for prefix, similarity in zip(METHODS.values(), ("classes", "ratings"), strict=True):
        for size in SIZES:
            entries[f"{prefix}{size}"] = Entry("enriched", {"neighbours": size, "similarity": similarity})
    return Plan(entries, "thesis", preset="thesis")


def tables(results: Results) -> list[Table]:
    by_user = {"5.6": ("cold", 0), "5.7": ("active", 0), "5.8": ("cold", 1), "5.9": ("active", 1)}
    return [
        _claims(results),
        _neighbourhoods(results, "Table 5.1", "precision"),
        _neighbourhoods(results, "Table 5.2", "rank_score"),
        _enrichment(results),
        by_length(results, COMPARED, "warm", "precision", "Table 5.4: precision by list length"),
        by_length(results, COMPARED, "warm", "rank_score", "Figure 5.7: ranking score by list length"),
        _ratings(results),
        *(
            _users(results, f"Table {number}", group, METRICS[metric])
            for number, (group, metric) in by_user.items()
            if group in results.groups
        ),
        *run_tables(results),
    ]


def _claims(results: Results) -> Table:
    claims = [("warm", "ratingSimi40"), ("warm", INITIAL), *(("warm", label) for label in COMPARED[:3])]
    claims += [("cold", label) for label in COMPARED[:3] if "cold" in results.groups]
    rows: list[list[Cell]] = []
    for group, rival in claims:
        gap = results.difference(ENRICHED, rival, group, "precision")
        verdict = "holds" if gap.low > 0 else "reversed" if gap.high < 0 else "not shown"
        ratio = results.ratio(ENRICHED, rival, group, "precision")
        rows.append([f"{ENRICHED} beats {rival}, {group}", gap, ratio, verdict])
    columns = ["Claim", "P@10 difference", "P@10 ratio", "Here"]
    return Table("The thesis's claims on this data", columns, rows, INTERVAL_NOTE)


def _neighbourhoods(results: Results, number: str, metric: str) -> Table:
    series = {
        method: [results.mean(f"{prefix}{size}", "warm", metric) for size in SIZES]
        for method, prefix in METHODS.items()
    }
    return Table(
        f"{number}: {heading(metric, TOP)} by neighbourhood size",
        ["Method", *map(str, SIZES)],
        [[method, *values] for method, values in series.items()],
        charts=[Chart("lines", "Neighbours", heading(metric, TOP), SIZES, series)],
    )


def _enrichment(results: Results) -> Table:
    rows: list[list[Cell]] = [
        [
            heading(metric, TOP),
            *(results.mean(label, "warm", metric) for label in (INITIAL, ENRICHED)),
            results.difference(ENRICHED, INITIAL, "warm", metric),
        ]
        for metric in METRICS
    ]
    columns = ["Metric", INITIAL, ENRICHED, "Difference"]
    return Table("Table 5.3: the initial and the enriched model", columns, rows, INTERVAL_NOTE)


def _ratings(results: Results) -> Table:
    rows = [
        [name, f"{len(groups[0].user_ids):,}", f"{np.mean([group.mean_ratings for group in groups]):,.1f}"]
        for name, groups in results.groups.items()
    ]
    return Table("Table 5.5: ratings in the training data", ["Group", "Users", "Mean ratings"], rows)


def _users(results: Results, number: str, group: str, metric: str) -> Table:
    first = results.groups[group][0]
    by_user = [results.runs[label, group][0].measures[metric].by_user for label in COMPARED]
    rows: list[list[Cell]] = [
        [str(user), *(values[row, -1] for values in by_user if values is not None)]
        for row, user in enumerate(first.user_ids[:USERS_SHOWN])
    ]
    means = [results.mean(label, group, metric) for label in COMPARED]
    return Table(
        f"{number}: {heading(metric, TOP)} of {group} users",
        ["User", *COMPARED],
        [*rows, ["Mean", *means]],
        f"Rows are users under seed {first.seed}. The mean is over all {group} users and all seeds.",
        [Chart("bars", f"Mean {heading(metric, TOP)}", "", COMPARED, {"": means})],
    )
