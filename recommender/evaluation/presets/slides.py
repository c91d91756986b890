"""Liang's slides: six tag recommenders' top-3 precision and recall, and tag and item distributions."""

from recommender.evaluation.plan import Entry, Plan
from recommender.evaluation.results import Results
from recommender.evaluation.tables import Chart, Table, standard_tables

COMPARED = ("weighted-tags", "tag-rules", "taxonomy", "tag-fusion", "tf-iuf", "tag-clusters")
REFERENCES = ("popular", "user-knn")  # not in the slides: they show what ignoring tags achieves
BANDS = (1, 2, 5, 10, 100)


def plan() -> Plan:
    return Plan({name: Entry(name) for name in COMPARED + REFERENCES}, "tagging", preset="slides")


def tables(results: Results) -> list[Table]:
    return [_distributions(results), *standard_tables(results)]


def _distributions(results: Results) -> Table:
    rows, charts = [], []
    for name in ("Tags", "Items"):
        users, counts = zip(*results.data[f"{name.lower()}_by_users"], strict=True)
        reaching = [sum(n for used, n in zip(users, counts, strict=True) if used >= band) for band in BANDS]
        rows.append([name, *(f"{count:,} ({count / reaching[0]:.0%})" for count in reaching)])
        charts.append(Chart("log-log", "Number of users", name, users, {"": counts}))
    note = (
        "How many tags were used, and how many items tagged, by at least so many users of the whole data set."
    )
    return Table("Distributions of tags and items", ["Users", *(f"{n}+" for n in BANDS)], rows, note, charts)
