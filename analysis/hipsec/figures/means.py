"""Figures of one number for each point: bars, lines and heat maps."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Sequence

from hipsec import columns, frames, gnuplot, summaries
from hipsec._core import InputError
from hipsec.figures.chart import Cell, Chart
from hipsec.figures.page import Data, Drawing, Entry
from hipsec.figures.scales import Axis
from hipsec.gnuplot import COLOURS, SHADES

HEADER = "x mean ci_low ci_high n failure_rate estimate"
BLACK = "lc rgb 'black'"
CAPPED = "with vectors heads size screen 0.015/W,90 fixed lw 0.8"
WHISKERS = f"using 1:($3 < $4 ? $3 : NaN):(0):($4-$3) {CAPPED}"
MOST_MARKERS = 25
HOLLOW = "Hollow marker:"

Row = list[float | str]


def _row(chart: Chart, cell: Cell, x: float) -> Row:
    figures = summaries.describe(frames.sample(cell.runs, chart.y[0]))
    numbers = [figures[name] for name in ("mean", "ci_low", "ci_high", "n")]
    return [x, *numbers, cell.failure_rate, cell.estimated, chart.x.names[cell.x]]


def numbers(rows: Iterable[Row], places: slice) -> list[float]:
    return [v for row in rows for v in row[places] if not isinstance(v, str) and not math.isnan(v)]


def is_log(chart: Chart, axis: str, values: Sequence[float], ratio: float) -> bool:
    """Unless the user says, when the values span this ratio."""
    if chart.log is None:
        return min(values) > 0 and max(values) >= ratio * min(values)
    if axis in chart.log and min(values) <= 0:
        raise InputError(f"--log {chart.log}: {axis} has values of 0 or less; leave those out")
    return axis in chart.log


def legend(chart: Chart, entries: Iterable[Entry]) -> list[Entry]:
    if not chart.series.keys:
        return []
    obvious = chart.series.keys[0] in ("auth", "protocol", "kex", "cipher")
    titled = len(chart.series.keys) == 1 and not obvious
    return [Entry(chart.series.title + ":")] * titled + list(entries)


def line_style(series: int) -> str:
    dashes = ("1", "(8,4)", "(2,3)", "(8,3,2,3)")
    return f"lw 1.4 dt {dashes[series % len(dashes)]} lc rgb '{COLOURS[series % len(COLOURS)]}'"


def estimates(chart: Chart, mark: str) -> list[str]:
    return [f"{mark} an estimate ({frames.ESTIMATE})."] * any(c.estimated for c in chart.cells)


def all_estimated(chart: Chart, series: int) -> bool:
    value = list(chart.series.names)[series]
    return all(cell.estimated for cell in chart.cells if cell.series == value)


def beside(chart: Chart, cell: Cell, series: int) -> float:
    """Where a bar stands among those of its place."""
    present = {c.series for c in chart.cells if (c.panel, c.x) == (cell.panel, cell.x)}
    order = [number for number, value in enumerate(chart.series.names) if value in present]
    shift = order.index(series) - (len(order) - 1) / 2
    return list(chart.x.names).index(cell.x) + shift * 2 * half_bar(chart)


def half_bar(chart: Chart) -> float:
    places = [(cell.panel, cell.x) for cell in chart.cells]
    most = max(map(places.count, set(places)))
    return (0.8 if most > 1 else 0.6) / most / 2


def marks(estimate: int, failure: int) -> str:
    """An expression for a point's marks, from the columns of these numbers."""
    return f"((${estimate} > 0 ? '*' : '').(${failure} > 0 ? '†' : ''))"


def _intervals(chart: Chart, rows: Iterable[Row]) -> list[str]:
    spread = any(len(set(numbers([row], slice(2, 4)))) > 1 for row in rows)
    counts = sorted({len(cell.runs) for cell in chart.cells})
    runs = f"{counts[0]:,}" + (f" to {counts[-1]:,}" if len(counts) > 1 else "")
    return [f"Means of {runs} runs, with 95% bootstrap intervals."] * spread


def bars(chart: Chart, data: Data, width: float) -> Drawing:
    curves = [
        (panel, series, name, [_row(chart, cell, beside(chart, cell, series)) for cell in cells])
        for panel, series, name, cells in chart.curves()
    ]
    rows = [row for *_, part in curves for row in part]
    log = is_log(chart, "y", numbers(rows, slice(1, 2)), 200)
    y = Axis.of_numbers(columns.label(chart.y[0]), numbers(rows, slice(1, 4)), log, from_zero=True)
    half, base = half_bar(chart), f"{y.low if log else 0:.10g}"
    plots: list[list[str]] = [[] for _ in chart.panels.names]
    for panel, series, name, part in curves:
        block = data.add(name, HEADER, part)
        top = f"(valid(4) ? $4 : valid(2) ? $2 : {base})"
        plots[panel] += [
            f"{block} using 1:2:($1-{half:.4f}):($1+{half:.4f}):({base}):2 with boxxyerror "
            f"fc rgb '{SHADES[series]}' fs solid border {BLACK} lw 0.5",
            f"{block} {WHISKERS} {BLACK}",
            f"{block} using 1:{top}:{marks(7, 6)} with labels offset 0,0.4",
        ]
    entries = map(Entry, chart.series.names.values(), SHADES)
    notes = _intervals(chart, rows) + estimates(chart, "*")
    return Drawing(Axis.of_names(chart.x), y, plots, legend(chart, entries), notes)


def _x_axis(chart: Chart, width: float) -> Axis:
    if chart.x.numbers is None:
        return Axis.of_names(chart.x, 12 * width)
    places = list(chart.x.numbers.values())
    gaps = [b - a for a, b in itertools.pairwise(places)] or [1]
    log = is_log(chart, "x", places, 20 if max(gaps) > 5 * min(gaps) else math.inf)
    return Axis.of_numbers(chart.x.title, places, log, from_zero=False, most=2.2 * width)


def lines(chart: Chart, data: Data, width: float) -> Drawing:
    places = chart.x.numbers or {value: float(i) for i, value in enumerate(chart.x.names)}
    rows: list[Row] = []
    plots: list[list[str]] = [[] for _ in chart.panels.names]
    for panel, series, name, cells in chart.curves():
        part = [_row(chart, cell, places[cell.x]) for cell in cells]
        rows += part
        block = data.add(name, HEADER, part)
        colour = f"rgb '{COLOURS[series % len(COLOURS)]}'"
        every = f"every {math.ceil(len(part) / MOST_MARKERS)}"
        plots[panel] += [
            f"{block} using 1:3:4 with filledcurves fc {colour} fs transparent solid 0.2 noborder"
            if len(part) > MOST_MARKERS
            else f"{block} {WHISKERS} lc {colour}",
            f"{block} using 1:2 with lines {line_style(series)}",
            *(
                f"{block} {every} using 1:($7 == {hollow:d} ? $2 : NaN) with points "
                + gnuplot.style(series, hollow, 0.9)
                for hollow in (False, True)
            ),
            f"{block} {every} using 1:($6 > 0 ? $2 : NaN):('†') "
            "with labels offset -0.8,0.5 font ',6'",
        ]
    log = is_log(chart, "y", numbers(rows, slice(1, 2)), 50)
    label = columns.label(chart.y[0])
    y = Axis.of_numbers(label, numbers(rows, slice(1, 4)), log, from_zero=not log)
    entries = (
        Entry(
            name,
            line=line_style(series),
            point=gnuplot.style(series, all_estimated(chart, series), 0.9),
        )
        for series, name in enumerate(chart.series.names.values())
    )
    notes = _intervals(chart, rows) + estimates(chart, HOLLOW)
    return Drawing(_x_axis(chart, width), y, plots, legend(chart, entries), notes)


def heat(chart: Chart, data: Data, width: float) -> Drawing:
    places = {value: place for place, value in enumerate(chart.x.names)}
    panels: list[list[Row]] = [[] for _ in chart.panels.names]
    for panel, series, _, cells in chart.curves():
        name = chart.series.names[cells[0].series]
        panels[panel] += ([series, *_row(chart, cell, places[cell.x]), name] for cell in cells)
    means = numbers(itertools.chain(*panels), slice(2, 3))
    log = is_log(chart, "y", means, 50)
    colours = Axis.of_numbers(columns.label(chart.y[0]), means, log, from_zero=False)
    middle = math.sqrt(colours.low * colours.high) if log else (colours.low + colours.high) / 2
    height = min(2.6, max(1.3, 0.17 * len(chart.series)))
    across = 0.6 * width / len(chart.x)
    roomy = across > 0.3 and height / len(chart.series) > 0.12
    value = "(!valid(3) ? '' : sprintf(abs($3) < 1000 ? '%.3g' : '%.0f', $3))." * roomy
    font = f"font ',{min(6, 150 * across, 80 * height / len(chart.series)):.1f}'"
    plots = []
    for title, rows in zip(chart.panels.names, panels, strict=True):
        block = data.add(chart.panels.caption(title), "y " + HEADER, rows)
        plots.append(
            [
                f"{block} using 2:(valid(3) ? $1 : NaN):(0.5):(0.5):3 "
                "with boxxyerror fs solid lc palette",
                f"{block} using 2:1:({value}{marks(8, 7)}):(valid(3) && $3 < {middle:.6g} ? "
                f"0xffffff : 0) with labels {font} tc rgb variable",
            ]
        )
    x, y = Axis.of_names(chart.x, 2.5 * width), Axis.of_names(chart.series, 6.5 * height)
    return Drawing(x, y, plots, [], estimates(chart, "*"), "", height, colours)
