"""Results as text."""

import sys

from rich import box
from rich import table as rich_table
from rich.console import Console

from recommender.evaluation.presets import layout
from recommender.evaluation.results import Results
from recommender.evaluation.tables import cell_text, introduction

PIPED_WIDTH = 120


def print_report(results: Results) -> None:
    console = Console(
        markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else PIPED_WIDTH
    )
    title, tables = layout(results)
    console.print(f"{title}: {results.data['source']}", style="bold")
    console.print("\n".join(introduction(results)))
    for table in tables:
        if table.detail:
            continue
        drawn = rich_table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for position, column in enumerate(table.columns):
            drawn.add_column(column, justify="right" if position else "left", overflow="fold")
        for row in table.rows:
            drawn.add_row(*map(cell_text, row))
        console.print(f"\n{table.title}", style="bold")
        console.print(drawn)
        if table.note:
            console.print(table.note, style="dim")
