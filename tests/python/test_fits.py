"""The distributions mean by their parameters what SciPy's and NumPy's do."""

import numpy as np
import pytest
import warpdice as wd
from scipy import stats

REALS = [
    ("f", (3, 8), stats.f(3, 8)),
    ("logistic", (1, 3), stats.logistic(1, 3)),
    ("noncentral_chisquare", (0.3, 4), stats.ncx2(0.3, 4)),
    ("noncentral_f", (0.7, 9, 2), stats.ncf(0.7, 9, 2)),
    ("pareto", (1.5,), stats.lomax(1.5)),
    ("power", (2.5,), stats.powerlaw(2.5)),
    ("rayleigh", (3,), stats.rayleigh(0, 3)),
    ("triangular", (1, 2, 5), stats.triang(0.25, 1, 4)),
    ("vonmises", (0, 1.5), stats.vonmises(1.5)),
    ("wald", (2, 5), stats.invgauss(2 / 5, 0, 5)),
]
INTEGERS = [
    ("hypergeometric", (400, 900, 600), stats.hypergeom(1300, 400, 600)),
    ("logseries", (0.8,), stats.logser(0.8)),
    ("zipf", (2.2,), stats.zipf(2.2)),
]


@pytest.mark.parametrize(("name", "given", "exact"), REALS, ids=[case[0] for case in REALS])
def test_reals_fit(name, given, exact):
    values = getattr(wd.Generator(1), name)(*given, size=50000)
    assert stats.kstest(values, exact.cdf).pvalue > 1e-4


@pytest.mark.parametrize(("name", "given", "exact"), INTEGERS, ids=[case[0] for case in INTEGERS])
def test_integers_fit(name, given, exact):
    values, counts = np.unique(
        getattr(wd.Generator(1), name)(*given, size=10**5), return_counts=True
    )
    expected = exact.pmf(values) * 10**5
    common = expected > 20
    observed, expected = (np.append(x[common], 10**5 - x[common].sum()) for x in (counts, expected))
    assert stats.chisquare(observed, expected).pvalue > 1e-4


def test_a_missing_concentration_or_noncentrality_gives_nan_as_in_numpy():
    values = wd.Generator(1).noncentral_f(5, 2, [1, np.nan], size=(3, 2))
    assert np.array_equal(values[:, 0], wd.Generator(1).noncentral_f(5, 2, 1, size=(3, 2))[:, 0])
    assert np.isnan(values[:, 1]).all()
    assert np.isnan(wd.Generator(1).vonmises(0, np.nan))
    with pytest.raises(ValueError, match="mu must be finite"):
        wd.Generator(1).vonmises(np.nan, 1)
