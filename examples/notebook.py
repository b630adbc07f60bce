# %% [markdown]
# # Does an elliptic curve pay on a lossy sensor link?
#
# Run this with `./hipsec python examples/notebook.py`, or cell by cell in an editor or, through
# Jupytext, in Jupyter. It writes to `results/notebook`.

# %%
import hipsec

runs = hipsec.run(
    protocol="ikev2",
    initiator="imote2",
    auth=["rsa-1024", "ecdsa-160"],
    kex="ecdh-192",
    link={"kind": "lowpan", "loss": [0, 0.02, 0.04, 0.06]},
    runs=60,
    out="results/notebook",
)

# %% [markdown]
# A row for each point. Runs that failed are counted, and are in no mean.

# %%
summary = hipsec.summarize(runs, "handshake_ms")
print(summary[["auth", "link.loss", "runs", "failed", "mean", "ci_low", "ci_high", "p95"]])

# %% [markdown]
# Runs of one number share their random numbers, so their differences can be taken pair by pair.

# %%
print(hipsec.paired(runs, "auth", baseline="rsa-1024"))

# %% [markdown]
# Take the slowest handshake apart.

# %%
slowest = runs.loc[runs["handshake_ms"].idxmax()]
parts = hipsec.explain(
    protocol="ikev2",
    initiator="imote2",
    auth=slowest["auth"],
    kex="ecdh-192",
    link={"kind": "lowpan", "loss": slowest["link.loss"]},
    run=slowest["run"],
)
lost = [message["name"] for message in parts.messages if message["arrived_ms"] is None]
print(f"run {slowest['run']} took {parts.record['handshake_ms']:.0f} ms, and lost {lost}")
hipsec.timeline(parts, "results/notebook/slowest")

# %% [markdown]
# A figure and a table for the paper.

# %%
print(hipsec.table(runs, ["handshake_ms", "initiator_mj"], format="latex"))
hipsec.plot(runs, "results/notebook/time", x="link.loss", by="auth")
