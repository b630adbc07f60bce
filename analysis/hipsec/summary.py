"""The table that `hipsec run` prints: one row for each point."""

from collections.abc import Sequence

from hipsec import cautions, statistics, terminal
from hipsec.cautions import Groups
from hipsec.records import Record

ALWAYS_NAMED = ("protocol", "auth", "kex", "initiator", "responder", "link.kind")
# Left at auto, these only follow other keys.
FOLLOWERS = (
    "esp.mode",
    "esp.inner_ip",
    "handover.ip",
    "link.frame_gap",
    "link.access_delay",
    "ike.fragment_size",
)
OF_SECURITY = ("auth", "kex", "cipher", "certificates", "esp.mode")
METRICS = {
    "handshake": (
        "handshake_ms",
        "ready_ms",
        "enrolment_ms",
        "revocation_ms",
        "bytes",
        "retransmissions",
        "initiator_cpu_ms",
        "initiator_mj",
    ),
    "load": (
        "handshakes_per_s",
        "handshake_p50_ms",
        "handshake_p99_ms",
        "failed",
        "responder_utilisation",
    ),
    "ping": ("rtt_ms", "first_rtt_ms", "lost", "initiator_mj", "battery_h"),
    "throughput": ("goodput_mbps", "rekeys", "initiator_cpu_ms", "initiator_mj", "battery_h"),
    "handover": ("update_ms", "interruption_ms", "lost", "initiator_mj"),
}


def show(groups: Groups, given: Sequence[str]) -> None:
    varying = [k for k in cautions.varying_keys(groups) if k in given or k not in FOLLOWERS]
    for experiment, metrics in METRICS.items():
        rows = [group for group in groups if group[0]["experiment"] == experiment]
        if not rows:
            continue
        first = rows[0][0]
        fixed = [
            k for k in dict.fromkeys([*ALWAYS_NAMED, *given]) if k in first and k not in varying
        ]
        terminal.paragraph(" ".join(f"{key}={terminal.setting(first[key])}" for key in fixed))
        print()
        keys = [key for key in varying if key in first and key != "experiment"]
        shown = [_known_energy(rows, metric) for metric in metrics if _adds(rows, metric)]
        terminal.table(
            [*keys, "n>", "ok>", *(f"{metric}>" for metric in shown), "measured>"],
            [_row(group, keys, shown) for group in rows],
        )
        print()
    terminal.paragraph(
        "Means of successful runs, ± their 95% confidence interval. `measured` is the share "
        "of CPU time that rests on measured costs; estimates=low,high gives the bounds of the rest."
    )
    if not all(group[0]["standard"] for group in groups):
        terminal.paragraph("Some suites have no standard code point, and ran on private ones.")
    for line in cautions.about_devices(groups):
        terminal.paragraph(line, "- ")


def _adds(groups: Groups, metric: str) -> bool:
    """Only in IKEv1 is ESP ready later than the handshake ends, and most studies are warm."""
    if metric in ("enrolment_ms", "revocation_ms"):
        return any(group[0][metric] for group in groups)
    return metric != "ready_ms" or any(group[0]["protocol"] == "ikev1" for group in groups)


def _known_energy(groups: Groups, metric: str) -> str:
    """The operations' energy stands in where a profile has no idle current."""
    partial = metric.replace("_mj", "_cpu_mj")
    lacking = any(g[0][metric] is None and g[0][partial] is not None for g in groups)
    return partial if lacking else metric


def _row(group: Sequence[Record], keys: Sequence[str], metrics: Sequence[str]) -> list[str]:
    plain = group[0]["protocol"] == "none"
    share = statistics.mean(group, "measured_share")
    return [
        *("-" if plain and key in OF_SECURITY else terminal.setting(group[0][key]) for key in keys),
        str(len(group)),
        terminal.percent(statistics.success_rate(group)),
        *(mean_with_interval(group, metric) for metric in metrics),
        "-" if share is None else terminal.percent(share),
    ]


def mean_with_interval(group: Sequence[Record], column: str) -> str:
    sample = statistics.values(group, column)
    half = statistics.half_width(sample)
    if sample and not half and isinstance(sample[0], int):
        return str(sample[0])
    mean = terminal.number(statistics.mean(group, column))
    return f"{mean} ±{terminal.number(half, 2)}" if half > 1e-9 else mean
