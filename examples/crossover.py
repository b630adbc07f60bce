"""The link rate below which a CLS handshake is quicker than a certified one."""

from pathlib import Path

import numpy as np

import hipsec

study = Path(__file__).parent / "studies/certificateless.toml"
runs = hipsec.run(study, estimates=["central", "low", "high"])
runs["kbps"] = runs["link.rate"].str.replace("Mbps", "000").str.removesuffix("kbps").astype(float)
keys = ["enrolment", "chain_depth", "estimates"]
times = runs.pivot(index=[*keys, "kbps"], columns="auth", values="handshake_ms")


def crossover(lead_ms):
    """Between two rates, a lead changes in proportion to the time that a bit takes."""
    kbps = lead_ms.index.get_level_values("kbps")
    if (lead_ms > 0).all() or (lead_ms < 0).all():
        return f">{kbps[-1]:g}" if lead_ms.iloc[0] > 0 else f"<{kbps[0]:g}"
    return f"{1 / np.interp(0, lead_ms[::-1], 1 / kbps[::-1]):.0f}"


for rival in ("rsa-1024", "ecdsa-160"):
    rates = (times[rival] - times["cls-160"]).groupby(keys).apply(crossover)
    print(f"\nkbit/s below which cls-160 beats {rival}, with each end of the estimated costs")
    print(rates.rename("kbps").reset_index().pivot(index=keys[:2], columns=keys[2], values="kbps"))
