"""Vectors of counts."""

import numpy as np
import pytest
import warpdice as wd
from scipy import stats


def test_trials_and_probabilities_are_broadcast(device):
    trials, pvals = np.array([[5], [900]]), [[0.5, 0.5, 0], [0.1, 0.2, 0.7], [0, 0, 1]]
    rows = np.asarray(wd.Generator(1, device).multinomial(trials, pvals, size=(4, 2, 3)))
    assert rows.shape == (4, 2, 3, 3)
    assert np.array_equal(rows.sum(axis=-1), np.broadcast_to(trials, (4, 2, 3)))
    one_by_one = wd.Generator(1)
    for index in np.ndindex(4, 2, 3):
        assert np.array_equal(
            rows[index], one_by_one.multinomial(trials[index[1], 0], pvals[index[2]])
        )


def test_the_last_category_takes_what_is_left_but_not_a_rounding_error():
    rng = wd.Generator(1)
    assert rng.multinomial(10**6, [0.2, 0.2])[1] == pytest.approx(800000, abs=2000)
    sevenths = np.array([1 / 7] * 7 + [0], np.float32) * np.float32(1 - 1e-7)
    assert not rng.multinomial(10**15, sevenths, size=100)[:, -1].any()


@pytest.mark.parametrize(
    ("trials", "pvals", "words"),
    [
        (5, [0.7, 0.7, 0], "add up to 1"),
        (5, [0.5, np.nan], "from 0 to 1"),
        (-1, [1], "an integer"),
        (5, [], "empty"),
    ],
)
def test_bad_parameters_are_refused(trials, pvals, words, device):
    with pytest.raises(ValueError, match=words):
        wd.Generator(1, device).multinomial(trials, pvals)


def test_an_urn_has_scipys_covariance():
    colors = [40, 7, 300, 0, 90]
    rows = wd.Generator(2).multivariate_hypergeometric(colors, 200, size=200000, dtype=np.int32)
    assert rows.dtype == np.int32
    assert np.allclose(np.cov(rows.T), stats.multivariate_hypergeom.cov(colors, 200), atol=0.3)


def test_a_strided_out_is_filled():
    out = np.zeros((3, 10), np.int64)
    wd.Generator(3).multivariate_hypergeometric([4, 5, 6], 7, out=out.T)
    assert np.array_equal(out.T, wd.Generator(3).multivariate_hypergeometric([4, 5, 6], 7, size=10))
