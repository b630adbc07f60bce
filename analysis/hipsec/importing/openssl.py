"""`openssl speed`, from 0.9.8 to 3.x, as tables or with -mr."""

import itertools
import re
from collections.abc import Sequence

from hipsec._core import InputError
from hipsec.importing import names
from hipsec.importing.reading import Line, Options, Reading, per_byte, per_second, refuse_many

_FIGURE = r"(?:\d+\.\d+|inf|-?nan)"
_VERSION = re.compile(r"(?:OpenSSL|^version:) +(\d+\.\d+\.\d[\w.-]*)")
_MANY = re.compile(r"Forked child [1-9]|Got: .* from [1-9]|speed\b.* -multi[ =]+(?!1\b)\d")
_SIZES = re.compile(r"^type((?: +\d+ bytes)+)$")
_BULK = re.compile(r"^(\S.*?)((?: +\d+\.\d\dk?)+)$")
_RATES = re.compile(r"(?:^| )((?:[a-z]+\.?/s *)+)$")
_KEYED = re.compile(rf"^(\S.*?)((?: +{_FIGURE}s)+)((?: +{_FIGURE})+)$")
_MACHINE = re.compile(r"\+(H|F\d*):(\S+)$")
_LABELS = [
    (r"(rsa|dsa) +(\d+) bits?", r"\1-\2"),
    (r"\d+ bits? (ecdsa|ecdh) \((\w+)\)", r"\1-\2"),
    (r"(\d+) bits? ffdh", r"modp-\1"),
]
_COLUMNS = {"op": "shared", "keygens": "keygen"}
# Below this rate, its one decimal is coarser than the column of seconds.
_SLOW = 2
# -mr numbers its curves, and these come first in every version.
_PRIME_CURVES = (160, 192, 224, 256, 384, 521)
_X25519_BITS = 253
_MACHINE_ROWS = {"F2": "rsa", "F3": "dsa", "F4": "ecdsa", "F5": "ecdh", "F8": "modp"}
_Numbered = tuple[Line, str, int, int, list[float]]


def read(name: str, lines: Sequence[Line], _options: Options) -> Reading:
    reading = Reading("openssl speed", f"`openssl speed` in {name}", "OpenSSL")
    for line in lines:
        if version := _VERSION.search(line.text):
            reading.library = f"OpenSSL {version[1]}"
    _read_tables(reading, lines)
    _read_machine(reading, lines)
    for line in lines:
        if _MANY.search(line.text):
            raise refuse_many(line, "-multi")
    return reading


def _read_tables(reading: Reading, lines: Sequence[Line]) -> None:
    sizes: list[int] = []
    columns: list[str] = []
    decrypting = False
    for line in lines:
        text = line.text.replace("\t", " ")
        if "openssl speed" in text:
            decrypting = " -decrypt" in text
        if header := _SIZES.match(text):
            sizes = list(map(int, re.findall(r"\d+", header[1])))
        elif header := _RATES.search(text):
            columns = re.findall(r"([a-z]+)\.?/s", header[1])
        elif row := _KEYED.match(text):
            _add_keyed(reading, line, row[1], columns, row[2].split(), row[3].split())
        elif (row := _BULK.match(text)) and (sizes or row[2].endswith("k")):
            rates = [float(f.rstrip("k")) * (1e3 if "k" in f else 1) for f in row[2].split()]
            _add_bulk(reading, line, row[1], sizes, rates, decrypting)


def _add_bulk(
    reading: Reading,
    line: Line,
    label: str,
    sizes: Sequence[int],
    rates: Sequence[float],
    decrypting: bool = False,
) -> None:
    if len(rates) != len(sizes):
        reading.skip(label, "cut short, or without the header that gives its sizes")
        return
    algorithm = names.algorithm(label)
    operation = names.bulk_operation(algorithm)
    if decrypting and operation == "encrypt":
        operation = "decrypt"
    rows = [row for pair in zip(rates, sizes, strict=True) for row in per_byte(*pair)]
    reading.add(line, label, algorithm, operation, *rows)


def _add_keyed(
    reading: Reading,
    line: Line,
    label: str,
    columns: Sequence[str],
    seconds: Sequence[str],
    rates: Sequence[str],
) -> None:
    spelling = next(
        (found.expand(to) for pattern, to in _LABELS if (found := re.fullmatch(pattern, label))), ""
    )
    if spelling and len(columns) != len(rates):  # pasted without its header
        columns = ["op"] if len(rates) == 1 else ["sign", "verify", "encr", "decr"][: len(seconds)]
    if not len(columns) == len(rates) == len(seconds):
        reading.skip(label, "cut short, or without its header")
        return
    algorithm = names.algorithm(spelling or label)
    for column, time, rate in zip(columns, seconds, map(float, rates), strict=True):
        if algorithm is None or column not in ("encr", "decr"):
            rows = per_second(rate) if rate < float("inf") else []
            if 0 < rate < _SLOW:
                rows = [{"time_ms": 1e3 * float(time.rstrip("s"))}]
            operation = _COLUMNS.get(column) or names.operation(column) or ""
            # Curves and RSA stand among the KEMs too, where a row is of several operations.
            if "encaps" not in columns or "kem" in (algorithm or "kem") or operation == "keygen":
                reading.add(
                    line, f"{label} {column}" if algorithm else label, algorithm, operation, *rows
                )


def _read_machine(reading: Reading, lines: Sequence[Line]) -> None:
    sizes: list[int] = []
    numbered: list[_Numbered] = []
    for line in lines:
        if not (found := _MACHINE.search(line.text)):
            continue
        kind, fields = found[1], found[2].split(":")
        try:
            if kind == "H":
                sizes = list(map(int, fields))
            elif kind in _MACHINE_ROWS:
                index, bits, first, *more = fields
                figures = list(map(float, [first, *more]))
                numbered.append((line, _MACHINE_ROWS[kind], int(index), int(bits), figures))
            elif kind != "F":
                reading.skip(f"+{kind}", "not in the catalogue, or not named by -mr")
        except ValueError:
            reading.skip(line.where, "cut short")
    for line in lines:
        if found := re.search(r"\+F:\d+:([^:]+)((?::\d+\.\d+)+)$", line.text):
            _add_bulk(reading, line, found[1], sizes, list(map(float, found[2][1:].split(":"))))
    in_seconds = bool(numbered) and _in_seconds(reading, numbered, sizes)
    for line, family, index, bits, figures in numbered:
        algorithm: str | None = f"{family}-{bits}"
        if family.startswith("ec") and _PRIME_CURVES[index : index + 1] != (bits,):
            algorithm = "x25519" if bits == _X25519_BITS else None
        wanted = ("shared",) if family in ("ecdh", "modp") else ("sign", "verify")
        for operation, figure in zip(wanted, figures, strict=False):
            rows = per_second(1 / figure if in_seconds and figure else figure)
            label = f"{family} {bits} (number {index}) {operation}"
            reading.add(line, label, algorithm, operation, *rows)


def _in_seconds(reading: Reading, rows: Sequence[_Numbered], sizes: Sequence[int]) -> bool:
    """-mr prints seconds before 1.1.0, and operations a second from then on."""
    for _, family, _, _, figures in rows:
        if family == "rsa" and len(figures) > 1:
            return figures[0] > figures[1]
    if version := re.search(r"(\d+)\.(\d+)", reading.library):
        return (int(version[1]), int(version[2])) < (1, 1)
    for _, group in itertools.groupby(rows, lambda row: row[1]):
        ordered = sorted((bits, figures[0]) for _, _, _, bits, figures in group)
        if ordered[-1][0] >= 2 * ordered[0][0]:
            return ordered[-1][1] > ordered[0][1]
    # Nothing takes minutes, and nothing that can be timed does under one in a hundred seconds.
    figure = rows[0][4][0]
    if figure < 0.01 or figure > 100 or 16384 in sizes:
        return figure < 0.01
    raise InputError(
        f"{rows[0][0].where}: -mr gives seconds before OpenSSL 1.1 and operations a second since, "
        "and this could be either; add the line that `openssl version` prints"
    )
