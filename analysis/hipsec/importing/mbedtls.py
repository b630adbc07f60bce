"""Mbed TLS's benchmark."""

import re
from collections.abc import Sequence

from hipsec.importing import names
from hipsec.importing.reading import NUMBER, Line, Options, Reading, number, per_byte, per_second

_ROW = re.compile(rf"([A-Z3][\w ()-]*?) *: +({NUMBER}) +([A-Za-z ]+)/s")
BUFFER_BYTES = 1024
# With tables for the fixed base, making a key takes as little as a quarter of a shared secret.
_SHARE_OF_A_SIDE = {"keygen": (0.4, 1.05), "shared": (0.95, 1.6)}


def read(name: str, lines: Sequence[Line], _options: Options) -> Reading:
    reading = Reading("Mbed TLS's benchmark", f"Mbed TLS's benchmark in {name}", "Mbed TLS")
    # One side's key and shared secret together.
    sides: dict[str, tuple[Line, str, float]] = {}
    for line in lines:
        if found := re.search(r"(?i)mbed ?TLS version:? +(\S+)", line.text):
            reading.library = f"Mbed TLS {found[1]}"
        elif found := re.fullmatch(r"fsys=([1-9]\d{5,9})", line.text):
            reading.clock_mhz = int(found[1]) / 1e6
        elif found := _ROW.search(_as_rate(line.text.replace("\t", " "))):
            title, rate, unit = found[1], number(found[2]), found[3]
            algorithm, label = names.algorithm(title), f"{title} {unit}"
            if unit.lower() in ("kib", "kb"):
                rows = per_byte(rate * 1024, BUFFER_BYTES)
                reading.add(line, title, algorithm, names.bulk_operation(algorithm), *rows)
            elif not unit.endswith("handshake"):
                if operation := names.operation(unit):
                    reading.add(line, label, algorithm, operation, *per_second(rate))
            elif algorithm and rate and re.match(r"(EC)?DHE", title) and "static" not in unit:
                sides[algorithm] = line, label, 1e3 / rate / (2 if "full" in unit else 1)
            else:
                reading.add(line, label, algorithm, "shared", *per_second(rate))
    for algorithm, side in sides.items():
        _split(reading, algorithm, *side)
    return reading


def _as_rate(text: str) -> str:
    """Mbed OS prints "560 ms/private"."""
    found = re.search(rf"({NUMBER}) ms/ *([a-z]+)", text)
    if not (found and number(found[1])):
        return text
    return f"{text[: found.start()]}{1e3 / number(found[1]):.9f} {found[2]}/s"


def _split(reading: Reading, algorithm: str, line: Line, label: str, side_ms: float) -> None:
    if shared := reading.costs.get((algorithm, "shared")):
        rest = side_ms - shared.rows[0]["time_ms"]
        if rest > 0.1 * side_ms:
            source = f"{reading.source}: {label}, less the shared secret"
            row = {"time_ms": rest, "basis": "fitted", "source": source}
            reading.add(line, label, algorithm, "keygen", row)
            return
        reading.skip(shared.label, "it takes as long as the handshake that it is half of")
        del reading.costs[algorithm, "shared"]
    for operation, (low, high) in _SHARE_OF_A_SIDE.items():
        row = {"time_ms": side_ms / 2, "basis": "derived", "low_factor": low, "high_factor": high}
        share = "a quarter" if "full" in label else "half"
        row["source"] = f"{reading.source}: {share} of {label}"
        reading.add(line, label, algorithm, operation, row)
    reading.notes["A handshake row is several operations, so its parts are estimates."] = None
