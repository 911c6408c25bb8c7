"""Our statistics beside other software's, on the made-up tables of make_reference_values.py."""

import json
from pathlib import Path

import pandas as pd
import pytest

from adgaze.analysis import (
    categorical_scale,
    comparative_scale,
    forced_choice_d_prime,
    forced_choice_proportion,
    pls_regression,
    polychoric_correlation,
    rank_items,
    rating_detection,
    signal_detection,
)

CASES = json.loads((Path(__file__).parents[1] / "data/reference_values.json").read_text(encoding="utf-8"))
TOLERANCE = 1e-5
# Case III's likelihood is nearly flat along a ridge, so equally good fits differ by this much.
RIDGE_TOLERANCE = 2e-3


def case(name):
    return pd.DataFrame(CASES[name]["table"]), CASES[name]["expected"]


def assert_agrees(found, expected, tolerance=TOLERANCE):
    for name, value in expected.items():
        assert found[name] == pytest.approx(value, abs=tolerance), name


def figures(fit):
    return fit.table.set_index("item").to_dict() | fit.statistics


def test_bradley_terry():
    table, expected = case("bradley_terry")
    assert_agrees(figures(rank_items(table)), expected["plain"])
    assert_agrees(figures(rank_items(table, advantage=True)), expected["advantage"])


@pytest.mark.parametrize("model", ["bradley-terry", "plackett-luce"])
def test_rankings_in_any_order_of_rows(model):
    table, expected = case("rankings")
    assert_agrees(figures(rank_items(table, model)), expected[model])
    assert_agrees(figures(rank_items(table.sample(frac=1, random_state=0), model)), expected[model])


@pytest.mark.parametrize("method", ["ml", "least-squares"])
def test_case5(method):
    table, expected = case("case5")
    assert_agrees(figures(comparative_scale(table, method=method)), expected[method])


@pytest.mark.parametrize("method", ["ml", "least-squares", "pearson", "modified"])
def test_case3_with_a_variance_at_zero(method):
    table, expected = case("case3")
    fit = comparative_scale(table, "case3", method)
    assert fit.statistics["objective"] == pytest.approx(expected[method]["objective"], abs=TOLERANCE)
    assert_agrees(figures(fit), expected[method], RIDGE_TOLERANCE)
    assert any("'d' came to rest at zero" in note for note in fit.notes)


@pytest.mark.parametrize("spreads", ["equal", "unequal"])
def test_categorical_judgment(spreads):
    table, expected = case("categorical")
    fit = categorical_scale(table, equal_spreads=spreads == "equal")
    cutoffs = {"cutoff": fit.details.cutoff.tolist(), "cutoff_se": fit.details.se.tolist()}
    assert_agrees(figures(fit) | cutoffs, expected[spreads])


def test_roc():
    table, expected = case("roc")
    fits = rating_detection(table).table
    fits.index = fits.model + " " + fits.method
    for name, values in expected.items():
        assert_agrees(fits.loc[name], values)


def test_yes_no():
    table, expected = case("yes_no")
    assert_agrees(signal_detection(table).table.to_dict("list"), expected)


def test_forced_choice():
    table, expected = case("forced_choice")
    proportion = forced_choice_proportion(table.d_prime, table.alternatives)
    assert proportion == pytest.approx(expected["proportion"], abs=1e-8)
    d_prime = forced_choice_d_prime(expected["proportion"], table.alternatives)
    assert d_prime == pytest.approx(table.d_prime, abs=1e-7)


def test_polychoric():
    table, expected = case("polychoric")
    assert_agrees(polychoric_correlation(table).table.iloc[0], expected)


def test_pls():
    table, expected = case("pls")
    for components, values in expected.items():
        fit = pls_regression(table.drop(columns="response"), table.response, int(components))
        found = {"coefficients": fit.coefficients.coefficient.tolist(), "r2": fit.r2, "cv_rmse": fit.cv_rmse}
        assert_agrees(found, values, 1e-9)
