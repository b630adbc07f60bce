"""The figures that the papers computed from their timings must come out of the simulation."""

import pytest

import hipsec

# Connections a second: Ponomarev et al. 2010, Table VIII. N810, ms: Khurri 2011, Table 8.3.
SUITES = [
    ("rsa-1024", "modp-1536", 145, 275),
    ("rsa-1024", "ecdh-192", 425, 39),
    ("ecdsa-160", "ecdh-192", 639, 33),
    ("rsa-2048", "modp-2048", 45, 747),
    ("rsa-2048", "ecdh-224", 89, 187),
    ("ecdsa-224", "ecdh-224", 374, 76),
]


def printed(value):
    return pytest.approx(value, rel=0.02, abs=0.5)


def test_server_rates(root):
    rates = hipsec.run(root / "examples/studies/server-rate.toml", jobs=2).set_index(
        ["auth", "kex"]
    )
    assert not rates.retransmissions.any()
    for auth, kex, published, _ in SUITES:
        assert rates.handshakes_per_s[auth, kex] == printed(published)


@pytest.mark.parametrize("protocol", ["hipv1", "hipv2"])
@pytest.mark.parametrize(("auth", "kex", "rate", "published"), SUITES)
def test_n810_base_exchange(protocol, auth, kex, rate, published):
    study = {"costs": "public-key", "kex_keys": "cached", "hip.puzzle": 0, "responder": "ideal"}
    run = hipsec.run(study, protocol=protocol, auth=auth, kex=kex).iloc[0]
    assert run.handshake_ms == run.initiator_cpu_ms == printed(published)
    assert run.measured_share == 1


@pytest.mark.parametrize("protocol", ["hipv1", "hipv2"])
@pytest.mark.parametrize(
    ("auth", "kex", "initiator", "responder"),
    [("rsa-1024", "modp-1536", 471.4, 467.0), ("ecdsa-160", "ecdh-192", 53.8, 34.1)],
)
def test_imote2_energy(protocol, auth, kex, initiator, responder):
    """Khurri 2011, Table 8.6, which charges the median puzzle."""
    study = {"costs": "public-key", "certificates": True, "hip.r1": "per-request", "runs": 301}
    runs = hipsec.run(
        study, initiator="imote2", responder="imote2", protocol=protocol, auth=auth, kex=kex
    )
    assert runs.initiator_cpu_mj.median() == pytest.approx(initiator, rel=0.02)
    assert runs.responder_cpu_mj.median() == pytest.approx(responder, rel=0.02)


@pytest.mark.parametrize(("difficulty", "median_ms"), [(10, 28.5), (25, 143600)])
def test_imote2_puzzle_fit(difficulty, median_ms):
    runs = hipsec.run(protocol="hipv1", initiator="imote2", hip={"puzzle": difficulty}, runs=1500)
    assert runs.initiator_puzzle_ms.median() == pytest.approx(median_ms, rel=0.08)
