"""wolfSSL's wolfCrypt benchmark."""

import re
from collections.abc import Sequence

from hipsec.importing import names
from hipsec.importing.reading import (
    NUMBER,
    Line,
    Options,
    Reading,
    number,
    per_byte,
    per_second,
    refuse_many,
)

_BULK = re.compile(rf"^(.+?) +{NUMBER} +\w+ +took +{NUMBER} seconds, +({NUMBER}) (\w+)/s")
_KEYED = re.compile(rf"^(.+?) +\d+ ops took .*?avg +({NUMBER}) ms, +({NUMBER}) ops/sec")
_EARLY = re.compile(rf"^(.+?)(?: +took| +time)? +({NUMBER}) milliseconds, avg over")
_MANY = re.compile(r"^CPUs: +(?!1\b)\d|benchmark.* -threads +(?!1\b)\d")
_POWERS = {"b": 0, "k": 1, "m": 2, "g": 3}
_VERBS = {
    "key gen": "keygen",
    "key generation": "keygen",
    "key agreement": "shared",
    "agree": "shared",
    "public": "verify",
    "private": "sign",
    "encryption": "verify",
    "decryption": "sign",
    "sign": "sign",
    "verify": "verify",
    "encap": "encapsulate",
    "decap": "decapsulate",
}


def read(name: str, lines: Sequence[Line], _options: Options) -> Reading:
    reading = Reading("wolfSSL's benchmark", f"wolfCrypt's benchmark in {name}", "wolfSSL")
    block, base = None, 1024
    for line in lines:
        text = line.text.replace("\t", " ")
        if _MANY.search(text):
            raise refuse_many(line, "-threads")
        if found := re.search(r"wolfSSL version (\S+)", text):
            reading.library = f"wolfSSL {found[1]}"
        elif found := re.search(r"block bytes (\d+)", text):
            block = int(found[1])
        elif "-base10" in text:
            base = 1000
        elif found := _BULK.match(text):
            unit = (1000 if found[3] == "mB" else base) ** _POWERS.get(found[3][0].lower(), 0)
            _add_bulk(reading, line, found[1], number(found[2]) * unit, block)
        elif found := _KEYED.match(text):
            ms, rate = number(found[2]), number(found[3])
            # Both have three decimals, so the larger is the more exact.
            _add_keyed(reading, line, found[1], 1e3 / ms if ms > rate else rate)
        elif (found := _EARLY.match(text)) and number(found[2]):
            _add_keyed(reading, line, found[1], 1e3 / number(found[2]))
    return reading


def _add_bulk(reading: Reading, line: Line, label: str, rate: float, block: int | None) -> None:
    # With both SW and HW rows, the later one stands.
    name = re.sub(r" +[SH]W$", "", label)
    stem = re.sub(r"(?i)[- ](enc|dec)$", "", name)
    algorithm = names.algorithm(stem)
    operation = "decrypt" if name.lower().endswith("dec") else names.bulk_operation(algorithm)
    reading.add(line, label, algorithm, operation, *per_byte(rate, block))


def _add_keyed(reading: Reading, line: Line, label: str, rate: float) -> None:
    label = " ".join(label.split())
    if re.search("(?i)kyber|dilithium", label):
        reading.skip(label, "a draft of ML-KEM or ML-DSA, which does other work")
        return
    verb = next((verb for verb in _VERBS if label.endswith(" " + verb)), "")
    operation, stem = _VERBS.get(verb, ""), label.removesuffix(verb).strip()
    if curve := re.fullmatch(r"(ECC|ECDHE|ECDSA) \[ ?(\w+)\] \d+", stem):
        stem = f"{curve[1]} {curve[2]}"
    stem = re.sub(r"^(ML-KEM[ -]\d+) \d+$", r"\1", stem)  # its security level
    algorithm = names.algorithm(stem, operation)
    reading.add(line, label, algorithm, operation, *per_second(rate))
    if algorithm and stem.startswith("ECC") and operation == "keygen":
        reading.add(line, label, algorithm.replace("ecdh", "ecdsa"), operation, *per_second(rate))
