"""Results as one page that needs no script, network or other file."""

from html import escape
from importlib.resources import files

from recommender.evaluation.intervals import Interval
from recommender.evaluation.plots import svg
from recommender.evaluation.presets import layout
from recommender.evaluation.results import Results
from recommender.evaluation.tables import Cell, Table, cell_text, introduction

POLICY = "default-src 'none'; style-src 'unsafe-inline'"
GLOSSARY = {
    "P": "The share of a list that is hidden positives.",
    "RK": "The sum of 1 / rank over those hits.",
    "R": "The share of a user's hidden positives that the list finds.",
    "NDCG": "Hits discounted by log₂(rank + 1), against a perfect list.",
    "Coverage": "The share of the catalogue that is on someone's list.",
    "Novelty": "Bits: −log₂ of the share of users who have a listed item.",
    "Diversity": "1 − the mean tag cosine between two items of a list.",
    "Disliked": "Of the hidden items that reach a list, the share rated below the user's mean.",
}


def html_report(results: Results) -> str:
    title, tables = layout(results)
    source = escape(results.data["source"])
    links = "".join(f'<a href="#t{n}">{escape(table.title)}</a>' for n, table in enumerate(tables))
    terms = "".join(f"<dt>{term}</dt><dd>{meaning}</dd>" for term, meaning in GLOSSARY.items())
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<title>{escape(title)} · {source}</title>
<style>{files(__package__).joinpath("report.css").read_text(encoding="utf-8")}</style>
</head>
<body>
<header>
<p class="source">tagrec evaluation · {source}</p>
<h1>{escape(title)}</h1>
{"".join(f"<p>{escape(sentence)}</p>" for sentence in introduction(results))}
<nav aria-label="Contents">{links}</nav>
</header>
<main>
{"".join(_section(n, table) for n, table in enumerate(tables))}
<section><h2>Metrics</h2><dl>{terms}</dl></section>
</main>
</body>
</html>
"""


def _section(number: int, table: Table) -> str:
    head = "".join(f'<th scope="col">{escape(column)}</th>' for column in table.columns)
    body = "".join(
        f'<tr><th scope="row">{_cell(first)}</th>{"".join(f"<td>{_cell(cell)}</td>" for cell in rest)}</tr>'
        for first, *rest in table.rows
    )
    figures = "".join(
        f'<figure role="img" aria-label="Chart: {escape(table.title)}">{svg(chart)}</figure>'
        for chart in table.charts
    )
    note = f'<p class="note">{escape(table.note)}</p>' if table.note else ""
    wide = " wide" if len(table.charts) > 1 else ""
    return (
        f'<section id="t{number}"><h2>{escape(table.title)}</h2>{note}<div class="parts">'
        f'<div class="table{wide}"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>'
        f"{figures}</div></section>\n"
    )


def _cell(cell: Cell) -> str:
    text = escape(cell_text(cell))
    if isinstance(cell, Interval):
        value, _, bounds = text.partition(" ")
        return f"{value} <small>{bounds}</small>"
    return text
