import pandas as pd
import pytest

from adgaze.analysis import simulate_exposures


@pytest.fixture
def scores(tmp_path):
    path = tmp_path / "scores.csv"
    path.write_text("Ad;Noted;Associated;Read most\n007;0,8;0,4;\n", encoding="utf-8")
    return path


def test_fit_then_adjust(adgaze, scores, tmp_path):
    simulate_exposures(20, 10).assign(detector="I-VT").to_csv(tmp_path / "lab.csv", index=False)
    quick = ("--chains", 2, "--effective-samples", 100, "--threshold", 4, "--direct-effects", "none")
    adgaze("bar", "fit", "lab.csv", "--out", "fit.csv", "--tables", "tables", *quick, cwd=tmp_path)
    done = adgaze("bar", "adjust", scores, "--fit", "fit.nc", "--out", "bar.csv", cwd=tmp_path)
    noted, row = pd.read_csv(tmp_path / "fit.csv").iloc[0], pd.read_csv(tmp_path / "bar.csv").iloc[0]
    assert row["bar_noted"] == pytest.approx(0.8 * noted["pdv"] + 0.2 * (1 - noted["ndv"]))
    assert row["bar_noted_low"] < row["bar_noted"] < row["bar_noted_high"]
    assert "at least 4 fixations (detector: I-VT)" in done.stderr
    assert pd.read_csv(tmp_path / "tables" / "bar_parameters.csv")["r_hat"].max() < 1.1


def test_published_values(adgaze, scores):
    done = adgaze("bar", "adjust", scores, "--published")
    assert done.stdout.split()[4:] == ["007", "0.9164", "0.2152"]
    assert "10 points too high" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["adjust"], "either --fit"),
        (["adjust", "--fit", "scores.csv"], "not a saved fit"),
        (["fit", "--model", "papre"], "--model should be 'extended' or 'paper'"),
        (["fit", "--out", "scores.csv"], "a new name"),
    ],
)
def test_mistakes(adgaze, scores, arguments, message):
    assert message in adgaze("bar", *arguments, scores, status=2, cwd=scores.parent).stderr
