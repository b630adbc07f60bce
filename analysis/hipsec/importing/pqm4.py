"""The benchmarks.csv of pqm4, which counts cycles."""

import csv
import re
from collections.abc import Sequence
from typing import Any

from hipsec import _core
from hipsec._core import InputError
from hipsec.importing import names
from hipsec.importing.reading import Line, Options, Reading

_HEADING = re.compile(r"(?i)(.+?) *\[cycles\] *\((mean|min|max)\)")
# A greater ratio of most to fewest cycles is rejection sampling, and not noise.
_VARIES = 1.5
# Line, implementation, and the mean, min and max of each operation.
_Row = tuple[Line, str, dict[str, dict[str, int]]]


def read(name: str, lines: Sequence[Line], options: Options) -> Reading:
    reading = Reading("pqm4's CSV", "", "pqm4", "ARM Cortex-M4", options.clock_mhz, "stm32f446")
    schemes = _rows(lines)
    if not schemes:
        return reading
    if options.clock_mhz is None:
        raise InputError(f"{name}: pqm4 counts cycles; give your board's clock, as --clock 168MHz")
    reading.source = f"pqm4's cycles in {name}, at {options.clock_mhz:g} MHz"
    known = sorted({row[1] for rows in schemes.values() for row in rows})
    wanted = (options.implementation or "").lower()
    if wanted and not any(each.startswith(wanted) for each in known):
        raise InputError(f"--implementation: {_core.unknown_name('value', wanted, known)}")
    for scheme, rows in schemes.items():
        algorithm = names.algorithm(scheme)
        if not algorithm:
            reading.skip(scheme, "not in the catalogue")
        elif not (rows := [row for row in rows if row[1].startswith(wanted)]):
            reading.skip(scheme, f"it has no implementation {wanted}")
        else:
            line, chosen, counts = min(rows, key=lambda r: sum(c["mean"] for c in r[2].values()))
            for operation, cycles in counts.items():
                cost = _cost(cycles, options.clock_mhz) | {"source": f"{reading.source}: {chosen}"}
                reading.add(line, f"{scheme} {chosen} {operation}", algorithm, operation, cost)
    if not wanted:
        reading.notes["Each scheme has its fastest implementation; see --implementation."] = None
    reading.notes["pqm4 counts without flash wait states, so a fast clock is optimistic."] = None
    return reading


def _cost(cycles: dict[str, int], clock_mhz: float) -> dict[str, Any]:
    cost = {"time_ms": cycles["mean"] / clock_mhz / 1e3}
    if cycles.get("max", 0) > _VARIES * cycles.get("min", 0) > 0 and cycles["min"] < cycles["mean"]:
        cost["min_ms"] = cycles["min"] / clock_mhz / 1e3
    return cost


def _rows(lines: Sequence[Line]) -> dict[str, list[_Row]]:
    """Of the tables of speed alone."""
    schemes: dict[str, list[_Row]] = {}
    columns: dict[int, tuple[str, str]] = {}
    separator = ","
    for line in lines:
        if header := re.match(r'(?i)[,;\t]*"?scheme"? *([,;\t|])', line.text):
            separator = header[1]
        cells = [c.strip() for c in next(csv.reader([line.text], delimiter=separator), [])]
        if header:
            headings = {i: _HEADING.fullmatch(cell) for i, cell in enumerate(cells)}
            columns = {
                i: (names.operation(found[1]) or "", found[2].lower())
                for i, found in headings.items()
                if found
            }
        elif columns and any(cell[:1].isdigit() for cell in cells[min(columns) :]):
            counts: dict[str, dict[str, int]] = {}
            for index, (operation, which) in columns.items():
                cell = "".join(cells[index : index + 1])
                if not re.fullmatch(r"\d{1,15}|\d{1,3}([ ,.']\d{3}){1,4}", cell, re.ASCII):
                    raise InputError(f"{line.where}: '{cell}' is no count of cycles; mend the row")
                counts.setdefault(operation, {})[which] = int(re.sub(r"\D", "", cell))
            scheme, implementation = (c.lower() for c in ["", "", *cells[: min(columns)]][-2:])
            if all("mean" in cycles for cycles in counts.values()):
                row = line, implementation, counts
                schemes.setdefault(scheme.partition("(")[0].strip(), []).append(row)
    return schemes
