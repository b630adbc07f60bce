"""`hipsec explain`: one run taken apart."""

from collections.abc import Sequence

from hipsec import cautions, terminal
from hipsec.records import Record
from hipsec.study import Point
from hipsec.summary import ALWAYS_NAMED, METRICS
from hipsec.terminal import number


def explain(point: Point, run: int) -> tuple[Record, list[Record], list[Record]]:
    """The run's record, what each role was charged, and its jobs."""
    settings = point.settings()
    record, charges, steps = settings.explain(run)
    return settings.to_record() | {"run": run} | record, charges, steps


def show(point: Point, record: Record, charges: Sequence[Record], steps: Sequence[Record]) -> None:
    keys = [key for key in dict.fromkeys([*ALWAYS_NAMED, *point.given, "run"]) if key in record]
    terminal.paragraph(" ".join(f"{key}={terminal.setting(record[key])}" for key in keys))
    if record["experiment"] == "handshake":
        _show_steps(record, steps)
    else:
        metric = METRICS[record["experiment"]][0]
        terminal.paragraph(f"{metric}: {number(record[metric])}")
    sources = list(dict.fromkeys(charge["source"] or "no source given" for charge in charges))
    for role in dict.fromkeys([*cautions.ROLES, *(charge["role"] for charge in charges)]):
        _show_charges(role, record, [c for c in charges if c["role"] == role], sources)
    terminal.heading("Sources")
    for index, source in enumerate(sources, 1):
        terminal.paragraph(source, f"{index:>3}  ")
    print()
    for line in cautions.about_devices([[record]]):
        terminal.paragraph(line, "- ")


def _show_steps(record: Record, steps: Sequence[Record]) -> None:
    rows = []
    clock = 0.0
    waited = 0.0
    for step in sorted(steps, key=lambda step: step["arrived_ms"] + step["queued_ms"]):
        start = step["arrived_ms"] + step["queued_ms"]
        gap = max(0.0, start - clock)
        waited += gap
        clock = max(clock, start + step["busy_ms"])
        trigger = step["trigger"] + (" (dropped)" if step["dropped"] else "")
        times = (f"{time:.3f}" for time in (gap, step["queued_ms"], start, step["busy_ms"]))
        rows.append([step["role"], trigger, *times, step["sent"]])
    terminal.heading("Steps (ms)")
    terminal.table(
        ["role", "handles", "link or timer>", "queued>", "starts>", "CPU>", "sends"], rows
    )
    total = record["elapsed_ms"]
    waited += max(0.0, total - clock)
    outcome = "Established" if record["ok"] else f"Failed ({record['failure']})"
    print()
    terminal.paragraph(
        f"{outcome} after {total:.3f} ms: {total - waited:.3f} ms with a CPU at work and "
        f"{waited:.3f} ms waiting for the link, a server or a timer. "
        f"{record['messages']} messages, {record['bytes']} bytes, "
        f"{record['retransmissions']} retransmissions."
    )


def _show_charges(role: str, record: Record, charges: Sequence[Record], sources: list[str]) -> None:
    total = sum(c["time_ms"] for c in charges)
    share = sum(c["time_ms"] for c in charges if c["basis"] == "measured") / total if total else 1
    terminal.heading(
        f"{role.capitalize()}, {record[role]}: {number(total)} ms, "
        f"{terminal.percent(share)} measured"
    )
    terminal.table(
        [
            "algorithm",
            "operation",
            "count>",
            "each ms>",
            "ms>",
            "bounds>",
            "mJ>",
            "basis",
            "source>",
        ],
        [
            [
                c["algorithm"],
                c["operation"],
                str(c["count"]),
                number(c["time_ms"] / c["count"] if c["count"] else None, 5),
                number(c["time_ms"], 5),
                f"{number(c['low_ms'], 2)} to {number(c['high_ms'], 2)}"
                if c["low_ms"] != c["high_ms"]
                else "",
                number(c["energy_mj"], 3),
                c["basis"],
                str(1 + sources.index(c["source"] or "no source given")),
            ]
            for c in sorted(charges, key=lambda charge: -charge["time_ms"])
        ],
    )
