"""Fit the figures in model/data that no paper timed directly, by simulating the papers' set-ups.

    ./hipsec python scripts/calibrate.py OBSERVATIONS.csv

The file has the columns id, role and published. Only rows whose role is `fit` are read. The
figures are rewritten in place, from fixed starting values, so a rerun changes nothing.
"""

import csv
import re
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import hipsec

DATA = Path(__file__).parents[1] / "model" / "data"
LINKS = "links"
TOLERANCE = 0.001
STEP = 0.2
COPY_MBIT = 30 * 8


@dataclass(frozen=True)
class Figure:
    """The value of `key` on the line of a data file that contains `line`."""

    file: str
    line: str
    key: str
    start: float
    spread: float | None = None  # for a [low, central, high] list

    def put(self, text: str, value: float) -> str:
        written = f"{value:.4g}"
        if self.spread:
            written = f"[{value / self.spread:.3g}, {written}, {value * self.spread:.3g}]"
        lines = text.splitlines(keepends=True)
        [index] = [
            i for i, line in enumerate(lines) if self.line in line and f"{self.key} =" in line
        ]
        pattern = rf"(?<=\b{self.key} = )(\[.*?\]|[0-9.e+-]+)"
        lines[index] = re.sub(pattern, written, lines[index], count=1)
        return "".join(lines)


@dataclass(frozen=True)
class Fit:
    """An observation, the study that repeats it, and the figure that it mainly determines."""

    observation: str
    figure: Figure
    column: str
    study: Mapping[str, object]
    statistic: str = "mean"
    convert: Callable[[float], float] = float  # from the column's unit to the observation's


def slowdown(profile: str, start: float, spread: float = 1.5) -> Figure:
    return Figure(profile, "factor", "factor", start, spread)


def cost(profile: str, name: str, start: float, key: str = "time_ms") -> Figure:
    return Figure(profile, f'"{name}"', key, start)


# Both daemons make their Diffie-Hellman keys ahead of time: the Nokia 770 and the E51 take as long
# to respond as to initiate.
HIPL = {"protocol": "hipv1", "auth": "rsa-1024", "kex_keys": "cached", "stack": "hipl"}
WLAN = {"link.kind": "wifi-g", "responder": "pc"}
PLAIN = {"protocol": "none"}


def t2(device: str, puzzle: int, **changes: object) -> dict[str, object]:
    runs = 10000 if puzzle > 10 else 100
    return {
        **HIPL,
        "initiator": device,
        "responder": "ideal",
        "hip.puzzle": puzzle,
        "runs": runs,
        "retransmit.timeout": "1h",
        **changes,
    }


def exchange(device: str, **changes: object) -> dict[str, object]:
    return {**HIPL, **WLAN, "initiator": device, "runs": 30, **changes}


def ping(device: str, protocol: Mapping[str, object]) -> dict[str, object]:
    return {
        "experiment": "ping",
        **protocol,
        **WLAN,
        "ip": 6,
        "initiator": "pc",
        "responder": device,
    }


def tcp(device: str, protocol: Mapping[str, object]) -> dict[str, object]:
    return {"experiment": "throughput", **protocol, **WLAN, "initiator": device}


def access(router: str, client: str) -> dict[str, object]:
    one = {"router": router, "wlan.routers": 1, "wlan.client": client, "duration": "5s"}
    return {"experiment": "wlan-access", **HIPL, **WLAN, "initiator": "laptop", **one}


# Each stage is solved as one system, with the figures of the stages before it.
STAGES: Sequence[Sequence[Fit]] = [
    [
        Fit(
            "tcp/laptop/plain",
            Figure(LINKS, "tcp/", "frame_gap_us", 10),
            "goodput_mbps",
            tcp("laptop", PLAIN),
        )
    ],
    [
        Fit(
            "rtt/pc-to-laptop/plain-64",
            Figure(LINKS, "rtt/", "access_delay_us", 400),
            "rtt_ms",
            ping("laptop", PLAIN),
        )
    ],
    [
        Fit("rtt/pc-to-n770/plain-64", cost("n770", "ip", 0.5), "rtt_ms", ping("n770", PLAIN)),
        Fit(
            "tcp/n770/plain",
            cost("n770", "ip", 0.001, "ms_per_byte"),
            "goodput_mbps",
            tcp("n770", PLAIN),
        ),
    ],
    [
        Fit(
            "tcp/n770/plain-wpa",
            cost("n770", "wpa", 0.01),
            "goodput_mbps",
            tcp("n770", {**PLAIN, "link.wpa": True}),
        )
    ],
    [
        # A later build of HIPL than the other rows', taken to have no overhead.
        Fit(
            "n770-t2/modp-768",
            slowdown("n770", 3),
            "t2_ms",
            t2("n770", 10, kex="modp-768", stack="none"),
        ),
        Fit("n770-t2/puzzle-10", cost("n770", "hipl", 150), "t2_ms", t2("n770", 10)),
        Fit("n770-t2/puzzle-20", cost("n770", "puzzle-attempt", 0.01), "t2_ms", t2("n770", 20)),
    ],
    [Fit("n770-bex/to-pc", slowdown("pc", 0.2, 3), "handshake_ms", exchange("n770"))],
    [
        Fit("rtt/pc-to-n770/esp-64", cost("n770", "esp", 0.2), "rtt_ms", ping("n770", HIPL)),
        Fit(
            "tcp/n770/esp",
            Figure("n770", "symmetric", "symmetric", 0.7),
            "goodput_mbps",
            tcp("n770", HIPL),
        ),
    ],
    [
        Fit("laptop-t2/puzzle-10", slowdown("laptop", 0.4), "t2_ms", t2("laptop", 10)),
        Fit(
            "laptop-t2/puzzle-20",
            cost("laptop", "puzzle-attempt", 0.001),
            "t2_ms",
            t2("laptop", 20),
        ),
        Fit(
            "update/laptop",
            cost("laptop", "hipl", 25),
            "update_ms",
            exchange("laptop", experiment="handover", duration="1s", runs=3),
        ),
    ],
    [
        Fit(
            "imote2-bex/server",
            cost("imote2", "hipl", 100),
            "handshake_ms",
            {**HIPL, "initiator": "imote2", "responder": "pc", "link.delay": "1.85ms", "runs": 101},
            "median",
        )
    ],
    *(
        [
            Fit(
                f"e51-bex/{stack}/to-server/{state}",
                cost(device, stack, 300),
                "handshake_ms",
                exchange(device, stack=stack),
            )
        ]
        for device, state in (("e51", "standby"), ("e51-active", "active"))
        for stack in ("hipl", "openhip")
    ),
    [
        Fit(
            "router/avila/firewall",
            cost("avila", "firewall", 0.5),
            "goodput_mbps",
            access("avila", "hip"),
        )
    ],
    [Fit("router/avila/proxy", cost("avila", "esp", 1), "goodput_mbps", access("avila", "proxy"))],
    [
        Fit(
            "router/fonera/firewall-copy",
            cost("fonera", "firewall", 0.5),
            "goodput_mbps",
            access("fonera", "hip"),
            convert=lambda mbps: COPY_MBIT / mbps,
        )
    ],
    [
        Fit(
            "router/fonera/proxy-bex",
            cost("fonera", "hipl", 2000),
            "handshake_ms",
            exchange("fonera"),
            convert=lambda ms: ms / 1e3,
        )
    ],
]


def read_fit_rows(path: Path) -> dict[str, float]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        rows = [row for row in csv.DictReader(file) if row.get("role") == "fit"]
    published = {row["id"]: row["published"] for row in rows}
    needed = [fit.observation for stage in STAGES for fit in stage]
    if missing := [name for name in needed if name not in published]:
        raise ValueError(f"there are no rows with the role fit for {', '.join(missing)}")
    return {name: float(published[name]) for name in needed}


def path_of(name: str) -> Path:
    return DATA / f"{name}.toml" if name == LINKS else DATA / "profiles" / f"{name}.toml"


class Model:
    """The figures so far, tried through copies of the profiles so that nothing is rebuilt."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.values = {fit.figure: fit.figure.start for stage in STAGES for fit in stage}

    def texts(self) -> dict[str, str]:
        texts = {figure.file: path_of(figure.file).read_text() for figure in self.values}
        for figure, value in self.values.items():
            texts[figure.file] = figure.put(texts[figure.file], value)
        return texts

    def simulate(self, fit: Fit) -> float:
        study = dict(fit.study)
        texts = self.texts()
        for role in ("initiator", "responder", "router"):
            if (name := str(study.get(role))) in texts:
                # Profiles are read once for each path.
                copy = self.folder / f"{name}-{hash(texts[name])}.toml"
                copy.write_text(texts[name])
                study[role] = str(copy)
        for figure, value in self.values.items():
            if figure.file == LINKS and "link.kind" in study:
                study["link." + figure.key.removesuffix("_us")] = f"{value:.4g}us"
        records = hipsec.run(study)
        if not records["ok"].all():
            raise RuntimeError(f"{fit.observation}: a run failed")
        return fit.convert(records[fit.column].agg(fit.statistic))

    def solve(self, stage: Sequence[Fit], published: Mapping[str, float]) -> list[float]:
        """Newton's method on relative errors. Keeps the best point, since a radio link is noisy."""

        def errors(point: Sequence[float]) -> list[float]:
            self.values.update(zip((fit.figure for fit in stage), point, strict=True))
            return [self.simulate(fit) / published[fit.observation] - 1 for fit in stage]

        point = np.array([fit.figure.start for fit in stage], dtype=float)
        tried = [(errors(point.tolist()), point)]
        while len(tried) < 6 and max(map(abs, tried[-1][0])) > TOLERANCE:
            here = np.array(tried[-1][0])
            steps = np.diag(point * STEP)
            slopes = [(np.array(errors((point + s).tolist())) - here) / s.sum() for s in steps]
            point = np.maximum(point - np.linalg.solve(np.array(slopes).T, here), point / 10)
            tried.append((errors(point.tolist()), point))
        return errors(min(tried, key=lambda attempt: max(map(abs, attempt[0])))[1].tolist())


def main(arguments: Sequence[str]) -> int:
    if len(arguments) != 1:
        print(__doc__, file=sys.stderr)
        return 2
    try:
        published = read_fit_rows(Path(arguments[0]))
    except (OSError, KeyError, ValueError) as error:
        print(f"{arguments[0]}: {error}", file=sys.stderr)
        return 2
    with tempfile.TemporaryDirectory() as folder:
        model = Model(Path(folder))
        for stage in STAGES:
            for fit, left in zip(stage, model.solve(stage, published), strict=True):
                name, value = f"{fit.figure.file} {fit.figure.key}", model.values[fit.figure]
                print(f"{fit.observation:36}{left:+7.2%}  {name} = {value:.4g}", flush=True)
        for name, text in model.texts().items():
            if text != path_of(name).read_text():
                path_of(name).write_text(text)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
