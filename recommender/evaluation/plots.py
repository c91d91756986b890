"""Charts as SVG elements to set inside a page."""

from io import StringIO
from itertools import cycle

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from recommender.evaluation.tables import Chart, cell_text

COLOURS = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#8a8f98", "#cc79a7", "#56b4e9", "#222222")
MARKERS = "os^Dv<>"  # one fewer than the colours, so that many series all differ


def svg(chart: Chart) -> str:
    drawing = StringIO()
    # Text stays text, and ids are the same in every run.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "tagrec", "font.size": 9.5}):
        height = 0.8 + 0.3 * len(chart.x) if chart.kind == "bars" else 3.2
        figure = Figure(figsize=(5.4, height), layout="constrained")
        axes = figure.add_subplot(xlabel=chart.x_label, ylabel=chart.y_label, axisbelow=True)
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0, which="both")
        axes.grid(axis="x" if chart.kind == "bars" else "both", color="#e6e8ec")
        {"lines": _lines, "bars": _bars, "log-log": _log_log}[chart.kind](axes, chart)
        figure.savefig(drawing, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    text = drawing.getvalue()
    return text[text.index("<svg") :]


def _lines(axes: Axes, chart: Chart) -> None:
    for (label, values), colour, marker in zip(chart.series.items(), cycle(COLOURS), cycle(MARKERS)):
        axes.plot(chart.x, values, label=label, color=colour, marker=marker, markersize=4, clip_on=False)
    axes.update_datalim([(float(chart.x[0]), 0)])  # from zero, so that small gaps look small
    axes.autoscale_view()
    axes.set(xticks=chart.x, ylim=(0, None))
    axes.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))


def _bars(axes: Axes, chart: Chart) -> None:
    (values,) = chart.series.values()
    bars = axes.barh(chart.x, np.nan_to_num(values), height=0.62, color=COLOURS[0])
    axes.bar_label(bars, [cell_text(value) for value in values], padding=4)
    axes.margins(x=0.14)
    axes.invert_yaxis()


def _log_log(axes: Axes, chart: Chart) -> None:
    (values,) = chart.series.values()
    axes.loglog(chart.x, values, "o", color=COLOURS[0], markersize=3.5, alpha=0.7)
    axes.xaxis.set_major_formatter("{x:,g}")
    axes.yaxis.set_major_formatter("{x:,g}")
