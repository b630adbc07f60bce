"""From a sweep's records to a figure's files."""

from __future__ import annotations

from pathlib import Path

import pandas as pd

from hipsec import gnuplot
from hipsec.figures import means, page, spreads, stack
from hipsec.figures.chart import Chart, Request, arrange
from hipsec.store.files import make_folder

DRAW = {
    "bars": means.bars,
    "lines": means.lines,
    "heat": means.heat,
    "box": spreads.box,
    "cdf": spreads.cdf,
    "stack": stack.stack,
}
MOST_IN_ONE_COLUMN = {"panels": 3, "bars": 30}


def plot(runs: pd.DataFrame, request: Request, path: Path) -> tuple[Chart, list[Path]]:
    folder, name = gnuplot.stem(path)
    width = page.parse_width(request.width)
    chart = arrange(runs, request)
    width = width or _usual_width(chart)
    data = page.Data(name)
    drawing = DRAW[chart.kind](chart, data, width / page.panels_across(width, len(chart.panels)))
    drawing.notes += chart.notes
    sheet = page.Page(width)
    body = list(page.lay_out(sheet, drawing, list(map(chart.panels.caption, chart.panels.names))))
    make_folder(folder)
    return chart, sheet.render(folder, name, data, body)


def _usual_width(chart: Chart) -> float:
    bars = len(chart.cells) / len(chart.panels) if chart.kind in ("bars", "box") else 0
    fits = len(chart.panels) <= MOST_IN_ONE_COLUMN["panels"] and bars <= MOST_IN_ONE_COLUMN["bars"]
    return page.WIDTHS["single" if fits else "double"]
