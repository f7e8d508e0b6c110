"""SciPy, pandas, scikit-learn and Numba take the generator, and mypy checks its callers."""

import doctest
import importlib
import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import warpdice as wd
from scipy import stats


def need(module):
    """CI installs them all, so there a missing one is a failure."""
    return importlib.import_module(module) if os.environ.get("CI") else pytest.importorskip(module)


def test_scipy_stats_runs_our_samplers():
    rng = wd.default_rng(1)
    assert np.array_equal(stats.norm.rvs(size=9, random_state=rng), wd.Generator(1).normal(size=9))
    for frozen in (stats.gamma(2), stats.t(3), stats.truncnorm(1, 2), stats.levy(), stats.rice(1)):
        assert stats.kstest(frozen.rvs(2000, random_state=rng), frozen.cdf).pvalue > 1e-4
    for frozen in (stats.binom(9, 0.3), stats.randint(2, 9), stats.skellam(2, 3)):
        assert abs(frozen.rvs(4000, random_state=rng).mean() - frozen.mean()) < 0.2
    assert stats.multivariate_normal([0, 1]).rvs(3, random_state=rng).shape == (3, 2)
    assert stats.wishart(3, np.eye(2)).rvs(random_state=rng).shape == (2, 2)


def test_scipys_resampling_repeats_with_the_seed():
    def error(seed):
        return stats.bootstrap((range(20),), np.mean, rng=wd.default_rng(seed)).standard_error

    assert error(1) == error(1) != error(2)


@pytest.mark.parametrize("engine", [stats.qmc.Sobol, stats.qmc.Halton, stats.qmc.LatinHypercube])
def test_scipys_quasi_random_engines_spawn_from_it(engine):
    rng = wd.default_rng(1)
    first = engine(3, rng=rng)
    points = first.random(64)
    assert np.array_equal(first.reset().random(64), points)
    assert np.array_equal(engine(3, rng=wd.default_rng(1)).random(64), points)
    assert not np.array_equal(engine(3, rng=rng).random(64), points)
    assert stats.qmc.discrepancy(points) < 0.01


def test_pandas_samples_with_our_choice():
    frame = need("pandas").DataFrame({"x": range(50), "w": np.linspace(1, 2, 50)})
    chosen = frame.sample(9, random_state=wd.default_rng(1))
    assert chosen.x.tolist() == wd.Generator(1).choice(50, 9, replace=False).tolist()
    assert frame.sample(9, weights="w", random_state=wd.default_rng(1)).x.is_unique
    assert wd.Generator(1).normal(frame.x, frame.w).shape == (50,)


def test_scikit_learn_draws_through_the_bit_generator():
    split = need("sklearn.model_selection").train_test_split
    rng = wd.default_rng(1)
    first = split(range(30), random_state=np.random.RandomState(rng.bit_generator))
    assert rng.offset > 0
    assert first == split(range(30), random_state=np.random.RandomState(wd.Philox(1)))
    assert first != split(range(30), random_state=np.random.RandomState(rng.bit_generator))
    model = need("sklearn.cluster").KMeans(2, random_state=np.random.RandomState(wd.Philox(1)))
    assert len(set(need("sklearn").clone(model).fit_predict([[0], [0.1], [9], [9.1]]))) == 2


@pytest.mark.filterwarnings("ignore:Predicted variances")
def test_gaussian_process_posteriors_are_accepted():
    process = need("sklearn.gaussian_process")
    rng, grid = wd.default_rng(1), np.linspace(0, 10, 120)[:, None]
    for points in (3, 12, 35):
        for length in (0.5, 1, 3):
            x = rng.uniform(0, 10, (points, 1))
            model = process.GaussianProcessRegressor(process.kernels.RBF(length), optimizer=None)
            mean, cov = model.fit(x, np.sin(x[:, 0])).predict(np.vstack([grid, x]), return_cov=True)
            values = rng.multivariate_normal(mean, cov, 3000)
            assert np.abs(np.cov(values.T) - cov).max() < 0.15 * cov.max()
            assert np.abs(values - mean)[:, -points:].max() < 1e-3


def test_numba_draws_through_the_bit_generator():
    draw = need("numba").njit(lambda rng: (rng.random(), rng.integers(0, 1000)))
    rng, theirs = wd.default_rng(1), np.random.Generator(wd.Philox(1))
    assert draw(rng) == (theirs.random(), theirs.integers(0, 1000))
    assert rng.offset == 3


PROGRAM = """
from typing import assert_type
import numpy as np
from numpy.typing import NDArray
import warpdice as wd

g = wd.default_rng(1)
theirs: np.random.Generator = g
assert_type(g.normal(), float)
assert_type(g.poisson(3), int)
assert_type(g.integers(9), int)
assert_type(g.random(3), NDArray[np.float64])
assert_type(g.gamma([1.0, 2.0]), NDArray[np.float64])
assert_type(g.gamma(np.ones(3), size=(2, 3)), NDArray[np.float64])
assert_type(wd.Generator(1).spawn(2)[0].integers(9, size=2), NDArray[np.int64])
assert_type(wd.Generator(1, "cuda").normal(size=3), wd.DeviceArray)
out: NDArray[np.float32] = np.empty(3, np.float32)
assert_type(g.normal(out=out), NDArray[np.float32])
g.random(3, dtype="float32").mean()
g.multivariate_normal([0, 0], np.eye(2), check_valid="warn").mean()
wd.solve_tridiagonal(1, 4, 1, [1, 2], method="thomas").mean()
wd.solve_pentadiagonal(1, 1j, 9, 1, 1, [1, 2j], return_status=True)[1].max()
assert_type(wd.Factors(1, [4, 4j], 1).solve([1, 2], out=out), NDArray[np.float32])
g.normal("a")  # wrong
g.normal(size=2.0)  # wrong
g.normal().shape  # wrong
g.multivariate_normal([0], [[1]], check_valid="never")  # wrong
wd.solve_tridiagonal(1, 4, 1, [1, 2], method="tomas")  # wrong
wd.Life.soup(8, boundary="tours")  # wrong
"""


def test_mypy_rejects_wrong_calls_and_knows_the_results(tmp_path):
    need("mypy")
    (tmp_path / "program.py").write_text(PROGRAM)
    report = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "program.py"],
        cwd=tmp_path,
        env=os.environ | {"MYPYPATH": str(Path(wd.__file__).parents[1])},
        capture_output=True,
        text=True,
    ).stdout
    rejected = {int(number) for number in re.findall(r"(?m)^\S+:(\d+): error", report)}
    lines = PROGRAM.split("\n")
    assert rejected == {k + 1 for k, line in enumerate(lines) if line.endswith("# wrong")}, report


def test_the_docstrings_examples_hold():
    methods = [value for name, value in inspect.getmembers(wd.Generator) if name[0] != "_"]
    runner = doctest.DocTestRunner()
    for item in [*methods, *(getattr(wd, name) for name in wd.__all__)]:
        if ">>> warpdice" in (text := inspect.getdoc(item) or "") or "= warpdice" in text:
            runner.run(doctest.DocTestParser().get_doctest(text, {"warpdice": wd}, "", None, 0))
    assert runner.tries > 40
    assert runner.failures == 0
