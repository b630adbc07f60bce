"""With invented costs, results are plain arithmetic."""

import pandas as pd
import pytest

import hipsec

CLIENT = {"rsa-2048 sign": 101, "rsa-2048 verify": 13, "ecdh-256 keygen": 7, "ecdh-256 shared": 29}
SERVER = {"rsa-2048 sign": 5, "rsa-2048 verify": 0.3, "ecdh-256 keygen": 1.1, "ecdh-256 shared": 2}


@pytest.fixture
def study(invented):
    return {
        "initiator": invented("client", CLIENT),
        "responder": invented("server", SERVER),
        "costs": "public-key",
        "protocol": "hipv2",
        "hip.puzzle": 0,
    }


def one(study, **settings):
    protocol = settings.get("protocol", study.get("protocol", "hipv2"))
    relevant = {k: v for k, v in study.items() if "hip" in protocol or not k.startswith("hip.")}
    return hipsec.run(relevant, **settings).iloc[0]


@pytest.mark.parametrize(
    ("settings", "client", "server", "messages"),
    [
        ({}, 101 + 2 * 13 + 7 + 29, 5 + 0.3 + 2, 4),
        ({"hip": {"r1": "per-request"}}, 101 + 2 * 13 + 7 + 29, 2 * 5 + 0.3 + 1.1 + 2, 4),
        ({"kex_keys": "cached", "certificates": True}, 101 + 3 * 13 + 29, 5 + 2 * 0.3 + 2, 4),
        ({"protocol": "ikev1"}, 101 + 2 * 13 + 7 + 29, 5 + 2 * 0.3 + 1.1 + 2, 6),
        ({"protocol": "ikev1", "certificates": False}, 101 + 13 + 7 + 29, 5 + 0.3 + 1.1 + 2, 6),
        ({"protocol": "ikev1", "auth": "psk"}, 7 + 29, 1.1 + 2, 6),
        ({"protocol": "ikev2"}, 101 + 2 * 13 + 7 + 29, 5 + 2 * 0.3 + 1.1 + 2, 4),
    ],
)
def test_a_handshake_is_the_sum_of_operations_and_delays(study, settings, client, server, messages):
    run = one(study, link={"delay": "17ms"}, **settings)
    assert run.initiator_cpu_ms == pytest.approx(client)
    assert run.responder_cpu_ms == pytest.approx(server)
    assert run.handshake_ms == pytest.approx(client + server + messages * 17)
    assert (run.messages, run.retransmissions, run.measured_share) == (messages, 0, 0)


def test_stages_and_the_rate_of_the_link(study):
    run = one(study, link={"kind": "p2p", "rate": "100kbps"})
    assert [run.t1_ms, run.t2_ms, run.t3_ms, run.t4_ms] == pytest.approx([0, 150, 7.3, 13])
    assert run.ready_ms == run.handshake_ms == pytest.approx(170.3 + run.bytes * 8 / 100)


def test_a_slow_responder_causes_spurious_retransmissions(study, invented):
    run = one(study, responder=invented("slow", SERVER | {"rsa-2048 sign": 3500}))
    assert run.retransmissions == 2  # after 1 s and after 3 s
    assert run.handshake_ms == pytest.approx(163 + 3502.3)


def test_a_timer_that_expires_while_its_answer_is_processed_is_dropped(study, invented):
    run = one(study, initiator=invented("slow", CLIENT | {"rsa-2048 verify": 5000}))
    assert run.retransmissions == 0


@pytest.mark.parametrize(("protocol", "server_ms"), [("hipv2", 7.3), ("ikev1", 8.7)])
def test_a_second_core_doubles_the_rate(study, protocol, server_ms):
    for cores in (1, 2):
        run = one(
            study, experiment="load", protocol=protocol, initiator="ideal", responder_cores=cores
        )
        assert run.handshakes_per_s == pytest.approx(cores * 1000 / server_ms, rel=0.002)
        assert (run.failed, run.responder_utilisation) == (0, pytest.approx(1))


def test_poisson_arrivals_queue_as_theory_says(study):
    """Below half load most arrivals find the CPU free, so the median is one service time."""
    run = one(study, experiment="load", initiator="ideal", load={"rate": 60}, duration="100s")
    assert run.handshakes_per_s == pytest.approx(60, rel=0.05)
    assert run.responder_utilisation == pytest.approx(60 * 0.0073, rel=0.05)
    assert run.handshake_p50_ms == pytest.approx(7.3)
    assert run.handshake_p99_ms > 2 * 7.3


def test_background_load_and_a_short_queue(study):
    assert one(study, initiator_background="50%").handshake_ms == pytest.approx(2 * 163 + 7.3)
    crowded = one(study, experiment="load", initiator="ideal", responder_queue=2)
    assert crowded.retransmissions > 0


def test_energy_is_current_times_voltage_times_time():
    study = {"protocol": "ikev1", "auth": "rsa-1024", "kex": "ecdh-192", "costs": "public-key"}
    run = one(study, initiator="imote2", link={"delay": "100ms"})
    operations = 4 * (0.154 * 20 + 2 * 0.144 * 1.1 + 2 * 0.147 * 16.1)
    assert run.initiator_cpu_mj == pytest.approx(operations)
    idle_ms = run.handshake_ms - run.initiator_cpu_ms
    assert run.initiator_mj == pytest.approx(operations + 4 * 0.073 * idle_ms)
    assert pd.isna(run.responder_mj)


@pytest.mark.parametrize(
    ("settings", "why", "elapsed_ms"),
    [
        ({"link": {"loss": 1}}, "no answer to I1", 63_000),
        ({"link": {"loss": 1, "kind": "wifi-g"}, "protocol": "ikev1"}, "no answer to MM1", 63_000),
        ({"link": {"frame_loss": 1, "kind": "lowpan"}}, "no answer to I1", 63_000),
        ({"link": {"loss": 1}, "retransmit": {"tries": 100, "backoff": 10}}, "time_limit", 3.6e6),
        ({"hip": {"puzzle": 40, "puzzle_lifetime": "8s"}}, "lifetime", 8005),
    ],
)
def test_a_hopeless_handshake_ends_as_a_result(settings, why, elapsed_ms):
    run = one({}, **settings)
    assert not run.ok
    assert pd.isna(run.handshake_ms)
    assert why in run.failure
    assert run.elapsed_ms == pytest.approx(elapsed_ms, rel=0.001)


@pytest.mark.parametrize("kind", ["ideal", "wifi-g"])
def test_loss_hits_each_packet_in_each_direction(kind):
    runs = hipsec.run(link={"kind": kind, "loss": 0.1}, runs=500, jobs=2)
    assert (runs.retransmissions == 0).mean() == pytest.approx(0.9**4, abs=0.06)


@pytest.mark.parametrize("kind", ["wifi-g", "lowpan"])
def test_radio_links_retry_frames_and_resolve_no_neighbours(kind):
    plain = one({}, protocol="ikev1", ip=6, link={"mtu": 1280})
    runs = hipsec.run(
        protocol="ikev1", ip=6, link={"kind": kind, "frame_loss": 0.02, "mtu": 1280}, runs=10
    )
    assert set(runs.bytes) == {plain.bytes}
    assert runs.handshake_ms.min() > plain.handshake_ms
