"""What a reader of results should be told before believing them."""

from collections.abc import Iterator, Sequence

from hipsec import _core
from hipsec.records import Record
from hipsec.study import KEYS

ROLES = ("initiator", "responder")
BOTTLENECK_UTILISATION = 0.95

Groups = Sequence[Sequence[Record]]


def varying_keys(groups: Groups) -> list[str]:
    return [key for key in KEYS if len({group[0].get(key) for group in groups}) > 1]


def is_random(record: Record) -> bool:
    return (
        (record["protocol"] in KEYS["hip.puzzle"]["only_values"] and record["hip.puzzle"] > 0)
        or 0 < record["link.loss"] < 1
        or 0 < record["link.frame_loss"] < 1
        or record["link.kind"] not in ("ideal", "p2p")
        or record.get("load.rate", "saturate") != "saturate"
    )


def about_runs(groups: Groups) -> Iterator[str]:
    if any(len(group) == 1 and is_random(group[0]) for group in groups):
        yield "a single run of something random (puzzle, loss, radio or arrivals); add runs=100"
    records = [record for group in groups for record in group]
    if failed := [record for record in records if not record["ok"]]:
        why = "; ".join(dict.fromkeys(r["failure"] for r in failed if r.get("failure")))
        yield f"{len(failed)} of {len(records)} runs failed, and means leave them out" + (
            f" ({why})" if why else ""
        )
    if late := [record for record in records if record["ok"] and record.get("failure")]:
        yield f"{len(late)} runs are missing from ready_ms ({late[0]['failure']})"
    if any(record.get("battery_flat") for record in records):
        yield "the initiator's battery ran out during a run, which stopped the node"
    saturating = [record for record in records if record.get("load.rate") == "saturate"]
    if any(record["responder_utilisation"] < BOTTLENECK_UTILISATION for record in saturating):
        yield (
            "the responder was not the bottleneck, so handshakes_per_s is not its capacity; "
            "raise load.clients or use initiator=ideal"
        )
    if not all(record["steady"] for record in saturating):
        yield "some clients were still in their first exchange at half time; raise duration"
    if any(record["retransmissions"] and not record["link.loss"] for record in saturating):
        yield "clients gave up waiting and sent again; raise retransmit.timeout to rule that out"
    if any(record.get("turned_away") for record in records):
        yield "arrivals found every client busy, so load.rate was not reached; raise load.clients"


def about_fairness(groups: Groups) -> Iterator[str]:
    rows = [group[0] for group in groups if group[0]["protocol"] != "none"]
    levels = sorted({row["security_bits"] for row in rows})
    if len(levels) > 1:
        yield f"the rows differ in security level ({', '.join(map(str, levels))} bits)"
    exchanges = {row["kex"] for row in rows}
    for key in ("auth", "protocol"):
        pairs = {(row[key], row["kex"]) for row in rows}
        if len(pairs) < len({row[key] for row in rows}) * len(exchanges):
            yield f"the rows differ in key exchange as well as in {key}; set kex to compare fairly"


def about_devices(groups: Groups) -> Iterator[str]:
    """A line for each device: what it is, and why its energy is estimated or missing."""
    for name in dict.fromkeys(group[0][role] for role in ROLES for group in groups):
        profile = _core.profile(name)
        power = profile["power"]
        if power["voltage_v"] is None or power["active_ma"] is None:
            energy = "No energy: the profile lacks a current or a voltage."
        elif power["idle_ma"] is None:
            energy = "Energy of operations only: the profile has no idle current."
        else:
            energy = f"Energy rests on {power['source']}." if power["basis"] == "derived" else ""
        carries = any(
            group[0]["experiment"] in KEYS["esp.rekey"]["only_values"] for group in groups
        )
        if carries and not any(cost["algorithm"] == "ip" for cost in profile["costs"]):
            energy += " Its network stack was never timed, so a packet costs only its cryptography."
        what = "; ".join(filter(None, (profile["description"], profile["library"])))
        yield f"{name}: {what or 'a profile of your own'}. {energy.strip()}".strip()
