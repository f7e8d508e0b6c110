"""The distributions, under NumPy's names."""

from typing import Any, TypeAlias

from numpy.typing import DTypeLike

from ._arguments import FLOATS, INTEGERS, INTEGERS_OR_BOOL, MAX_U64, U32, Result, Size, Values
from ._context import on_host
from ._selection import Selection
from ._strings import StringDraws
from .generated.distributions import Distributions

Kind: TypeAlias = DTypeLike | None


class Generator(Distributions, Selection, StringDraws):
    """A place in a sequence of draws. Draw i depends on the seed, the stream, i and what is asked
    for, and not on the device. Without a seed, one comes from the system.

    `device` is "cpu", "cuda", "cuda:N", "opencl", "opencl:N" or "auto". Parameters are numbers or
    arrays, and are broadcast. `dtype` is by default that of `out`, or else float64 or int64.
    """

    def random(self, size: Size = None, dtype: Kind = None, out: Any = None) -> Result:
        """Uniform on [0, 1)."""
        return self._draw("uniform", {"low": 0, "high": 1}, size, FLOATS, dtype, out)

    def standard_normal(self, size: Size = None, dtype: Kind = None, out: Any = None) -> Result:
        """Normal with the mean 0 and the standard deviation 1."""
        return self._draw("normal", {"loc": 0, "scale": 1}, size, FLOATS, dtype, out)

    def standard_exponential(
        self, size: Size = None, dtype: Kind = None, method: str = "", out: Any = None
    ) -> Result:
        """Exponential with the mean 1. NumPy's `method` has no effect."""
        return self._draw("exponential", {"scale": 1}, size, FLOATS, dtype, out)

    def standard_gamma(
        self, shape: Values, size: Size = None, dtype: Kind = None, out: Any = None
    ) -> Result:
        """Gamma with the scale 1."""
        return self._draw("gamma", {"shape": shape, "scale": 1}, size, FLOATS, dtype, out)

    def standard_cauchy(self, size: Size = None, dtype: Kind = None, out: Any = None) -> Result:
        """Cauchy with the median 0 and the scale 1."""
        return self._draw("cauchy", {"loc": 0, "scale": 1}, size, FLOATS, dtype, out)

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
            "multivariate_normal", [centre, spread], centre.shape, size, FLOATS, dtype, out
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
        if isinstance(high, int) and high == MAX_U64 + 1 and not endpoint:
            high, endpoint = MAX_U64, True
        fits_bool = (
            isinstance(low, int) and isinstance(high, int) and low >= 0 and high + endpoint <= 2
        )
        distribution = "integers_with_end" if endpoint else "integers"
        return self._draw(
            distribution,
            {"low": low, "high": high},
            size,
            INTEGERS_OR_BOOL if fits_bool else INTEGERS,
            dtype,
            out,
        )

    def categorical(
        self, weights: Values, size: Size = None, dtype: Kind = None, out: Any = None
    ) -> Result:
        """k with a probability in proportion to `weights[k]`."""
        table = on_host(weights, "weights")
        if table.ndim != 1:
            raise ValueError(f"weights must have one axis, got the shape {table.shape}")
        return self._draw_from_table("categorical", [table], (), size, INTEGERS, dtype, out)

    def bits(self, size: Size = None, out: Any = None) -> Result:
        """Raw 32-bit words of Philox4x32-10."""
        return self._draw("bits", {}, size, (U32,), None, out)
