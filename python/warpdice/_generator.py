"""The distributions, under NumPy's names."""

import math
from typing import Any, TypeAlias

from numpy.typing import DTypeLike

from ._arguments import BOOL, MOST_U64, REALS, U32, WHOLES, Result, Size, Values
from ._selection import Selection
from ._site import on_host
from ._strings import StringDraws

Kind: TypeAlias = DTypeLike | None

WHOLES_OR_BOOL = (*WHOLES, BOOL)


class Generator(Selection, StringDraws):
    """A place in a sequence of draws. Draw i depends on the seed, the stream, i and what is asked
    for, and not on the device. Without a seed, one comes from the system.

    `device` is "cpu", "cuda", "cuda:N", "opencl", "opencl:N" or "auto". Parameters are numbers or
    arrays, and are broadcast. `dtype` is by default that of `out`, or else float64 or int64.
    """

    def random(self, size: Size = None, dtype: Kind = None, out: Any = None) -> Result:
        """Uniform on [0, 1)."""
        return self._draw("uniform", {"low": 0, "high": 1}, size, REALS, dtype, out)

    def uniform(
        self,
        low: Values = 0.0,
        high: Values = 1.0,
        size: Size = None,
        dtype: Kind = None,
        out: Any = None,
    ) -> Result:
        """Uniform on [low, high): never `high`."""
        return self._draw("uniform", {"low": low, "high": high}, size, REALS, dtype, out)

    def standard_normal(self, size: Size = None, dtype: Kind = None, out: Any = None) -> Result:
        """Normal with the mean 0 and the standard deviation 1."""
        return self._draw("normal", {"loc": 0, "scale": 1}, size, REALS, dtype, out)

    def normal(
        self,
        loc: Values = 0.0,
        scale: Values = 1.0,
        size: Size = None,
        dtype: Kind = None,
        out: Any = None,
    ) -> Result:
        """Normal with the mean `loc` and the standard deviation `scale`."""
        return self._draw("normal", {"loc": loc, "scale": scale}, size, REALS, dtype, out)

    def truncated_normal(
        self,
        loc: Values = 0.0,
        scale: Values = 1.0,
        low: Values = -math.inf,
        high: Values = math.inf,
        size: Size = None,
        dtype: Kind = None,
        out: Any = None,
    ) -> Result:
        """`normal(loc, scale)` within [low, high], however far out that is."""
        return self._draw(
            "truncated_normal",
            {"loc": loc, "scale": scale, "low": low, "high": high},
            size,
            REALS,
            dtype,
            out,
        )

    def lognormal(
        self,
        mean: Values = 0.0,
        sigma: Values = 1.0,
        size: Size = None,
        dtype: Kind = None,
        out: Any = None,
    ) -> Result:
        """`mean` and `sigma` are those of the logarithm."""
        return self._draw("lognormal", {"mean": mean, "sigma": sigma}, size, REALS, dtype, out)

    def standard_exponential(
        self, size: Size = None, dtype: Kind = None, method: str = "", out: Any = None
    ) -> Result:
        """Exponential with the mean 1. NumPy's `method` has no effect."""
        return self._draw("exponential", {"scale": 1}, size, REALS, dtype, out)

    def exponential(
        self, scale: Values = 1.0, size: Size = None, dtype: Kind = None, out: Any = None
    ) -> Result:
        """Exponential with the mean `scale`."""
        return self._draw("exponential", {"scale": scale}, size, REALS, dtype, out)

    def standard_gamma(
        self, shape: Values, size: Size = None, dtype: Kind = None, out: Any = None
    ) -> Result:
        """Gamma with the scale 1."""
        return self._draw("gamma", {"shape": shape, "scale": 1}, size, REALS, dtype, out)

    def gamma(
        self,
        shape: Values,
        scale: Values = 1.0,
        size: Size = None,
        dtype: Kind = None,
        out: Any = None,
    ) -> Result:
        """Gamma of any shape above 0."""
        return self._draw("gamma", {"shape": shape, "scale": scale}, size, REALS, dtype, out)

    def log_gamma(
        self,
        shape: Values,
        scale: Values = 1.0,
        size: Size = None,
        dtype: Kind = None,
        out: Any = None,
    ) -> Result:
        """The logarithm of a gamma value, which stays in range where that would underflow."""
        return self._draw("log_gamma", {"shape": shape, "scale": scale}, size, REALS, dtype, out)

    def chisquare(
        self, df: Values, size: Size = None, dtype: Kind = None, out: Any = None
    ) -> Result:
        """The values of `gamma(df / 2, 2)`."""
        return self._draw("chisquare", {"df": df}, size, REALS, dtype, out)

    def beta(
        self, a: Values, b: Values, size: Size = None, dtype: Kind = None, out: Any = None
    ) -> Result:
        """Beta on [0, 1]."""
        return self._draw("beta", {"a": a, "b": b}, size, REALS, dtype, out)

    def standard_cauchy(self, size: Size = None, dtype: Kind = None, out: Any = None) -> Result:
        """Cauchy with the median 0 and the scale 1."""
        return self._draw("cauchy", {"loc": 0, "scale": 1}, size, REALS, dtype, out)

    def cauchy(
        self,
        loc: Values = 0.0,
        scale: Values = 1.0,
        size: Size = None,
        dtype: Kind = None,
        out: Any = None,
    ) -> Result:
        """Cauchy with the median `loc`."""
        return self._draw("cauchy", {"loc": loc, "scale": scale}, size, REALS, dtype, out)

    def laplace(
        self,
        loc: Values = 0.0,
        scale: Values = 1.0,
        size: Size = None,
        dtype: Kind = None,
        out: Any = None,
    ) -> Result:
        """Laplace with the mean `loc`."""
        return self._draw("laplace", {"loc": loc, "scale": scale}, size, REALS, dtype, out)

    def standard_t(
        self, df: Values, size: Size = None, dtype: Kind = None, out: Any = None
    ) -> Result:
        """Student's t."""
        return self._draw("standard_t", {"df": df}, size, REALS, dtype, out)

    def weibull(self, a: Values, size: Size = None, dtype: Kind = None, out: Any = None) -> Result:
        """Weibull of the shape `a`."""
        return self._draw("weibull", {"a": a, "scale": 1}, size, REALS, dtype, out)

    def dirichlet(
        self, alpha: Values, size: Size = None, dtype: Kind = None, out: Any = None
    ) -> Result:
        """Rows that sum to 1. The axes of `alpha` before its last are broadcast."""
        return self._draw_dirichlet(alpha, size, dtype, out)

    def multivariate_normal(
        self,
        mean: Values,
        cov: Values,
        size: Size = None,
        check_valid: str = "raise",
        tol: float = 1e-8,
        *,
        method: str = "",
        dtype: Kind = None,
        out: Any = None,
    ) -> Result:
        """`cov` may be singular, and is refused if it is not positive semidefinite. NumPy's
        `check_valid`, `tol` and `method` have no effect."""
        centre, spread = on_host(mean, "mean"), on_host(cov, "cov")
        if centre.ndim != 1 or spread.shape != centre.shape * 2:
            raise ValueError(
                f"mean and cov must be (n,) and (n, n), got {centre.shape} and {spread.shape}"
            )
        return self._draw_from_table(
            "multivariate_normal", [centre, spread], centre.shape, size, REALS, dtype, out
        )

    def integers(
        self,
        low: Values,
        high: Values = None,
        size: Size = None,
        dtype: Kind = None,
        endpoint: bool = False,
        out: Any = None,
    ) -> Result:
        """Each of [low, high) is exactly as likely, or of [0, low) without `high`."""
        if high is None:
            low, high = 0, low
        if isinstance(high, int) and high == MOST_U64 + 1 and not endpoint:
            high, endpoint = MOST_U64, True
        is_of_truths = (
            isinstance(low, int) and isinstance(high, int) and low >= 0 and high + endpoint <= 2
        )
        law = "integers_with_end" if endpoint else "integers"
        return self._draw(
            law,
            {"low": low, "high": high},
            size,
            WHOLES_OR_BOOL if is_of_truths else WHOLES,
            dtype,
            out,
        )

    def poisson(
        self, lam: Values = 1.0, size: Size = None, dtype: Kind = None, out: Any = None
    ) -> Result:
        """Poisson with the mean `lam`."""
        return self._draw("poisson", {"lam": lam}, size, WHOLES, dtype, out)

    def binomial(
        self, n: Values, p: Values, size: Size = None, dtype: Kind = None, out: Any = None
    ) -> Result:
        """The successes in `n` trials."""
        return self._draw("binomial", {"n": n, "p": p}, size, WHOLES, dtype, out)

    def negative_binomial(
        self, n: Values, p: Values, size: Size = None, dtype: Kind = None, out: Any = None
    ) -> Result:
        """The failures before `n` successes, which need not be a whole number."""
        return self._draw("negative_binomial", {"n": n, "p": p}, size, WHOLES, dtype, out)

    def geometric(
        self, p: Values, size: Size = None, dtype: Kind = None, out: Any = None
    ) -> Result:
        """The trials up to and with the first success."""
        return self._draw("geometric", {"p": p}, size, WHOLES, dtype, out)

    def bernoulli(
        self, p: Values, size: Size = None, dtype: Kind = None, out: Any = None
    ) -> Result:
        """1 with the chance `p`, and otherwise 0."""
        return self._draw("bernoulli", {"p": p}, size, WHOLES_OR_BOOL, dtype, out)

    def categorical(
        self, weights: Values, size: Size = None, dtype: Kind = None, out: Any = None
    ) -> Result:
        """k with a chance in proportion to `weights[k]`."""
        table = on_host(weights, "weights")
        if table.ndim != 1:
            raise ValueError(f"weights must have one axis, got the shape {table.shape}")
        return self._draw_from_table("categorical", [table], (), size, WHOLES, dtype, out)

    def bits(self, size: Size = None, out: Any = None) -> Result:
        """Raw 32-bit words of Philox4x32-10."""
        return self._draw("bits", {}, size, (U32,), None, out)
