"""The fitted figures, and the script that fits them."""

import importlib.util
import sys

import pytest

import hipsec


@pytest.fixture
def calibrate(root):
    spec = importlib.util.spec_from_file_location("calibrate", root / "scripts/calibrate.py")
    module = sys.modules["calibrate"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def test_only_fit_rows_are_read(calibrate, shared, tmp_path):
    text = (shared / "reference/observations.csv").read_text()
    changed = tmp_path / "observations.csv"
    changed.write_text(text.replace("tcp/n770/esp,fit", "tcp/n770/esp,check"))
    with pytest.raises(ValueError, match="tcp/n770/esp"):
        calibrate.read_fit_rows(changed)


def test_the_built_in_figures_give_every_fit_row(calibrate, shared):
    published = calibrate.read_fit_rows(shared / "reference/observations.csv")
    for fit in (fit for stage in calibrate.STAGES for fit in stage):
        simulated = fit.convert(hipsec.run(fit.study, jobs=2)[fit.column].agg(fit.statistic))
        assert simulated == pytest.approx(published[fit.observation], rel=0.02), fit.observation


@pytest.mark.parametrize(
    ("device", "protocol", "mbps"),
    # Khurri 2011, Table 5.3. Nothing is fitted to the last.
    [("n770", "none", 4.86), ("n770", "hipv1", 3.27), ("laptop", "hipv1", 21.16)],
)
def test_tcp_over_the_wlan(device, protocol, mbps):
    records = hipsec.run(
        experiment="throughput",
        protocol=protocol,
        initiator=device,
        responder="pc",
        link={"kind": "wifi-g"},
        duration="4s",
    )
    assert records["goodput_mbps"][0] == pytest.approx(mbps, rel=0.05)
