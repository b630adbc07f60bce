"""Certificateless and certified handshakes, cold and warm."""

import subprocess
import sys

import pytest

import hipsec

PROTOCOLS = ["ikev1", "ikev2", "hipv2"]
QUIET = pytest.mark.filterwarnings("ignore:cls-160 is the scheme as published")


@QUIET
@pytest.mark.parametrize("enrolment", ["warm", "cold"])
def test_every_scheme_runs_for_real_with_the_models_bytes_and_times(enrolment):
    runs = hipsec.run(
        protocol=PROTOCOLS,
        auth=["rsa-1024", "ecdsa-160", "cls-160", "cls-bound-160", "cls-bound-256"],
        kex="ecdh-192",
        crypto=["model", "real"],
        enrolment=enrolment,
        revocation=enrolment == "cold",
        chain_depth=2,
        hip={"puzzle": 0},
    )
    model, real = (runs[runs.crypto == name] for name in ("model", "real"))
    assert runs.ok.all()
    assert list(model.bytes) == list(real.bytes)
    assert list(model.handshake_ms) == pytest.approx(list(real.handshake_ms), rel=1e-9)


@pytest.mark.parametrize("link", ["ideal", "wifi-g", "lowpan"])
def test_cold_less_its_enrolment_is_warm(link):
    runs = hipsec.run(
        protocol=["ikev1", "ikev2"],
        auth=["rsa-1024", "ecdsa-160", "cls-160"],
        chain_depth=3,
        enrolment=["warm", "cold"],
        link={"kind": link},
        retransmit={"timeout": "60s"},
    )
    warm, cold = (runs[runs.enrolment == name] for name in ("warm", "cold"))
    assert (warm.enrolment_ms + warm.enrolment_bytes + warm.revocation_bytes == 0).all()
    assert list(cold.bytes - cold.enrolment_bytes) == list(warm.bytes)
    assert list(cold.messages - 8) == list(warm.messages)
    assert list(cold.handshake_ms - cold.enrolment_ms) == pytest.approx(
        list(warm.handshake_ms), rel=1e-9 if link == "ideal" else 0.1
    )
    assert list(cold.initiator_cpu_mj - cold.initiator_enrolment_cpu_mj) == pytest.approx(
        list(warm.initiator_cpu_mj)
    )


@pytest.mark.parametrize(
    ("auth", "node_ms", "authority_ms"),
    [("cls-160", 17 + 13, 3), ("rsa-1024", 1009 + 101 + 2 * 13, 0.5 + 5)],
)
def test_enrolment_is_the_sum_of_its_work_and_four_trips(invented, auth, node_ms, authority_ms):
    node = {"sign": 101, "verify": 13, "keygen": 17 if "cls" in auth else 1009}
    server = {"sign": 5, "verify": 0.5} | ({"extract": 3} if "cls" in auth else {})
    costs = {f"{auth} {name}": ms for name, ms in node.items()}
    [run] = hipsec.run(
        protocol="ikev2",
        auth=auth,
        chain_depth=2,
        costs="public-key",
        enrolment="cold",
        initiator=invented("node", costs | {"ecdh-256 shared": 1}),
        responder="ideal",
        authority=invented("server", {f"{auth} {name}": ms for name, ms in server.items()}),
        authority_delay="20ms",
        link={"delay": "7ms"},
    ).itertuples()
    assert run.initiator_enrolment_ms == pytest.approx(node_ms + authority_ms + 4 * 27)
    assert run.responder_enrolment_ms == pytest.approx(authority_ms + 4 * 20)


def test_each_link_of_a_chain_and_each_status_costs_a_verification():
    runs = hipsec.run(
        protocol=PROTOCOLS,
        auth="ecdsa-160",
        certificates=True,
        chain_depth=[1, 3],
        revocation=[False, True],
        initiator="imote2",
        authority_delay="50ms",
    )
    own = 1 + (runs.protocol == "hipv2")
    assert list(runs.initiator_verify_ms) == pytest.approx(
        list(9.4 * (own + runs.chain_depth + runs.revocation))
    )
    assert ((runs.revocation_ms > 200) == runs.revocation).all()
    assert ((runs.revocation_bytes > 500) == runs.revocation).all()


def test_a_hit_needs_only_its_key_and_a_first_r1_is_not_free():
    warm, cold = hipsec.run(
        auth="rsa-1024", initiator="imote2", responder="imote2", enrolment=["warm", "cold"]
    ).itertuples()
    assert (cold.enrolment_ms, cold.enrolment_bytes) == (2 * 2300, 0)
    assert cold.responder_sign_ms == 2 * warm.responder_sign_ms


def test_an_authority_that_is_down_or_refuses_is_a_result():
    runs = hipsec.run(
        protocol="ikev2", auth="cls-160", enrolment="cold", authority_state=["refusing", "down"]
    )
    assert not runs.ok.any()
    assert runs.failure[0] == "enrolment: the KGC refuses this node"
    assert runs.failure[1].startswith("enrolment: no answer to key request")


def test_the_other_experiments_run_cold():
    runs = hipsec.run(
        experiment=["load", "ping", "throughput", "handover"],
        protocol=["ikev2", "hipv2"],
        auth=["cls-160", "ecdsa-160"],
        enrolment="cold",
        revocation=True,
        duration="1s",
        link={"rate": "5Mbps"},
    )
    assert runs.ok.all()


def test_the_forgeable_scheme_says_so_once_and_only_for_real(cli):
    said = cli("run", "protocol=ikev1,ikev2", "auth=cls-160", "crypto=real", "runs=3").stderr
    assert [line.count("anyone can sign") for line in said.splitlines()] == [1]
    assert not cli("run", "protocol=ikev2", "auth=cls-160").stderr
    assert not cli("run", "protocol=ikev2", "auth=cls-bound-160", "crypto=real").stderr


def test_the_script_makes_the_curves_that_we_ship(root):
    made = subprocess.check_output([sys.executable, root / "scripts/pairing_parameters.py"])
    assert len(made) > 1000
    assert (root / "model/data/pairings.toml").read_bytes().endswith(made)
