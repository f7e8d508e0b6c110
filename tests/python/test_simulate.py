"""Paths as arrays."""

import numpy as np
import pytest
import warpdice as wd

MARKET = {
    "spots": [100, 50],
    "volatilities": [0.2, 0.4],
    "correlations": 0.6,
    "rate": 0.05,
    "dividends": [0, 0.02],
}
HESTON = {"spots": 100, "heston": {"v0": 0.09, "kappa": 2, "theta": 0.04, "xi": 0.5, "rho": -0.7}}


def assert_mean(samples, truth):
    assert np.all(abs(samples.mean(0) - truth) <= 4.5 * samples.std(0) / np.sqrt(len(samples)))


def test_paths_have_the_markets_moments():
    paths = wd.simulate(MARKET, [0.5, 2], paths=50_000, seed=1)
    assert (paths.shape, paths.dtype) == ((50_000, 3, 2), np.float64)
    assert np.all(paths[:, 0] == [100, 50])
    assert_mean(paths[:, 2], [100 * np.exp(0.1), 50 * np.exp(0.06)])
    returns = np.log(paths[:, 2] / paths[:, 1])
    assert returns.std(0) == pytest.approx(np.sqrt(1.5) * np.array([0.2, 0.4]), rel=0.02)
    assert np.corrcoef(returns.T)[0, 1] == pytest.approx(0.6, abs=0.02)


def test_hestons_variance_reverts():
    prices, variances = wd.simulate(HESTON, [0.5, 1], paths=20_000, seed=1, variances=True)
    assert np.all(variances[:, 0] == 0.09)
    assert_mean(variances[:, 1:, 0], 0.04 + 0.05 * np.exp([-1, -2]))
    assert_mean(prices[:, 2], 100)
    assert np.array_equal(prices, wd.simulate(HESTON, [0.5, 1], paths=20_000, seed=1))
    out = np.empty_like(prices), np.empty_like(prices)
    wd.simulate(HESTON, [0.5, 1], seed=1, variances=True, out=out)
    assert np.array_equal(out, (prices, variances))


def test_a_job_gives_its_dates_and_the_points_are_pseudo_random():
    job = MARKET | {"dates": 1, "contract": {"type": "basket", "strike": 1}, "seed": 2, "paths": 64}
    paths = wd.simulate(job)
    assert np.array_equal(paths, wd.simulate(MARKET, 1, paths=64, seed=2, points="pseudo_random"))
    for change in ({"points": "sobol"}, {"stream": 1}, {"seed": 3}):
        assert not np.array_equal(paths, wd.simulate(job, **change))
    strided = np.zeros((64, 2, 4))[..., ::2]
    assert wd.simulate(job, out=strided) is strided
    assert np.array_equal(strided, paths)


def test_cuda_has_the_cpus_bits(cuda):
    options = {"paths": 1001, "seed": 1, "variances": True}
    on_gpu = wd.simulate(HESTON, [0.5, 1], device=cuda, **options)
    for array, expected in zip(on_gpu, wd.simulate(HESTON, [0.5, 1], **options), strict=True):
        assert isinstance(array, wd.DeviceArray)
        assert np.array_equal(array.numpy(), expected)


@pytest.mark.parametrize(
    ("market", "dates", "options", "words"),
    [
        (MARKET, [1, 0.5], {"paths": 2**36}, "dates must rise"),
        (MARKET | {"correlations": 2}, 1, {"paths": 2**36}, "correlations"),
        (MARKET, 252, {"paths": 2**36}, "for 252 days"),
        (MARKET, 1, {"paths": 2**36, "variances": True}, "only a market with heston"),
        (MARKET, 1, {"paths": 2**62}, "paths must be from"),
        (MARKET, 1, {}, "paths must be given"),
        (MARKET, None, {"paths": 1}, 'needs "dates"'),
        (MARKET, 1, {"out": np.empty((4, 3, 2))}, r"shape \(4, 2, 2\)"),
        (MARKET, 1, {"out": np.empty((4, 2, 2), "f4")}, "float64"),
        (HESTON, 1, {"out": np.empty((4, 2, 1)), "variances": True}, "pair"),
    ],
)
def test_bad_arguments_are_refused_before_any_allocation(market, dates, options, words):
    with pytest.raises(ValueError, match=words):
        wd.simulate(market, dates, **options)
