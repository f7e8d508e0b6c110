"""Monte Carlo's errors in each model, and the Greeks of scripts."""

import model_sweeps as sweeps
import numpy as np
import pytest
import warpdice as wd


@pytest.mark.parametrize("kind", sweeps.KINDS)
def test_prices_and_greeks_are_within_their_errors(kind):
    _, prices, greeks = sweeps.sweep(kind, 5, 5, paths=1 << 14)
    assert len(prices) == 5
    assert prices.max() < 4
    assert np.mean(greeks <= 2) >= 0.85


def test_a_reference_that_a_script_reads_today_moves_with_the_spot():
    market = {"spots": 100, "volatilities": 0.2, "seed": 1, "paths": 1 << 14, "greeks": True}
    fixed = wd.price(market | {"script": "at 1: pay max(S / 100 - 1, 0)"})
    with pytest.warns(RuntimeWarning, match="write a number to hold it fixed"):
        moving = wd.price(market | {"script": "at 0: a = S\nat 1: pay max(S / a - 1, 0)"})
    assert moving.price == pytest.approx(fixed.price, rel=1e-12)
    assert fixed.deltas[0] == pytest.approx(0.005398, abs=1e-5)
    assert moving.deltas[0] == pytest.approx(0, abs=1e-15)
