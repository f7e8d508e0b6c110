# mypy: disable-error-code="override, overload-overlap"
"""Draws that are vectors of real numbers."""

import math
import warnings
from typing import Any, Literal, TypeAlias, get_args, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._arguments import F32, F64, FLOATS, Result, one_of, real
from ._context import Array, CallContext, contiguous, dtype_of, elements_of
from ._draws import Draws, parameter_type, result_shape
from ._types import ArrayT, HostValues, OutT, Size, Values

CheckValid: TypeAlias = Literal["raise", "warn", "ignore"]
Factorisation: TypeAlias = Literal["svd", "eigh", "cholesky"]

# A larger covariance is factored again in each call, so that its memory is given back.
MAX_KEPT_DIMS = 4096


# The device's name, the tolerance, and whether a covariance may be invalid.
Settings: TypeAlias = tuple[str, float, bool]


class Factored:
    """A covariance's factor on a device, with all that it was made from."""

    def __init__(
        self, device: _core.Device, mean: NDArray[Any], cov: NDArray[Any], settings: Settings
    ) -> None:
        self.settings, self._mean, self._cov = settings, mean, cov
        _, tolerance, may_be_invalid = settings
        tables = contiguous(mean, F64), contiguous(cov, F64)
        # Why the covariance is not valid, if it is not.
        self.complaint: str | None = None
        try:
            self.vectors = _core.NormalVectors(device, *tables, tolerance)
        except ValueError as error:
            if not may_be_invalid:
                raise
            self.vectors = _core.NormalVectors(device, *tables, math.inf)
            self.complaint = str(error)

    def may_be_of(self, mean: NDArray[Any], cov: NDArray[Any]) -> bool:
        """A quick look, at the mean and one row."""
        return _same(self._mean, mean) and _same(self._cov[-1], cov[-1])

    def is_of(self, mean: NDArray[Any], cov: NDArray[Any]) -> bool:
        return _same(self._mean, mean) and _same(self._cov, cov)


def _same(kept: NDArray[Any], given: NDArray[Any]) -> bool:
    return kept.dtype == given.dtype and _core.same_bytes(kept, given)


class VectorDraws(Draws[ArrayT]):
    """A part of Generator."""

    _factored: Factored | None = None

    @overload
    def dirichlet(
        self, alpha: HostValues, size: Size = None, dtype: DTypeLike | None = None
    ) -> ArrayT: ...
    @overload
    def dirichlet(
        self, alpha: Values, size: Size = None, dtype: DTypeLike | None = None, *, out: OutT
    ) -> OutT: ...
    @overload
    def dirichlet(
        self, alpha: Values, size: Size = None, dtype: DTypeLike | None = None, out: Any = None
    ) -> Any: ...
    def dirichlet(
        self, alpha: Values, size: Size = None, dtype: DTypeLike | None = None, out: Any = None
    ) -> Result:
        """The Dirichlet distribution, whose draws are rows that sum to 1.

        Parameters
        ----------
        alpha : array
            The concentrations, along the last axis. Some may be 0, but not a whole row. The other
            axes are broadcast.
        size : int or tuple of ints, optional
            The shape of the result, without its last axis.
        dtype : dtype, optional
            float64 (the default), float32, float16 or bfloat16.
        out : array, optional
            An array to fill, with any strides, on the host or on a GPU.

        Returns
        -------
        array

        Examples
        --------
        >>> warpdice.Generator(1).dirichlet([1, 2, 3], size=2).shape
        (2, 3)
        """
        with CallContext(self._choice, out, (alpha,)) as context:
            rows = context.take(alpha, "alpha")
            if not rows.shape or rows.shape[-1] == 0:
                raise ValueError(
                    f"alpha must have a last axis that is not empty, got the shape {rows.shape}"
                )
            target = context.given_output(FLOATS, dtype)
            kind = dtype_of(target, FLOATS, dtype)
            shape = result_shape(size, target, [rows.shape[:-1]], rows.shape[-1:])
            written = context.output(target, shape, kind, takes_strides=True)
            laid_out = context.parameter(rows, parameter_type(rows, kind))
            self._state.fill(
                context.device, elements_of(written), "dirichlet", [laid_out], shape[-1], True
            )
            return context.result(written)

    @overload
    def multivariate_normal(
        self,
        mean: HostValues,
        cov: HostValues,
        size: Size = None,
        check_valid: CheckValid = "raise",
        tol: float = 1e-8,
        *,
        method: Factorisation = "svd",
        dtype: DTypeLike | None = None,
    ) -> ArrayT: ...
    @overload
    def multivariate_normal(
        self,
        mean: Values,
        cov: Values,
        size: Size = None,
        check_valid: CheckValid = "raise",
        tol: float = 1e-8,
        *,
        method: Factorisation = "svd",
        dtype: DTypeLike | None = None,
        out: OutT,
    ) -> OutT: ...
    @overload
    def multivariate_normal(
        self,
        mean: Values,
        cov: Values,
        size: Size = None,
        check_valid: CheckValid = "raise",
        tol: float = 1e-8,
        *,
        method: Factorisation = "svd",
        dtype: DTypeLike | None = None,
        out: None = None,
    ) -> Any: ...
    def multivariate_normal(
        self,
        mean: Values,
        cov: Values,
        size: Size = None,
        check_valid: CheckValid = "raise",
        tol: float = 1e-8,
        *,
        method: Factorisation = "svd",
        dtype: DTypeLike | None = None,
        out: Any = None,
    ) -> Result:
        """The multivariate normal distribution, whose draws are rows.

        The generator keeps the last covariance's factor, so a repeated call does not factor again.

        Parameters
        ----------
        mean : array of the shape (n,)
            The mean.
        cov : array of the shape (n, n)
            The covariance, which is symmetric and positive semidefinite, and may be singular.
        size : int or tuple of ints, optional
            The shape of the result, without its last axis.
        check_valid : {"raise", "warn", "ignore"}, optional
            What to do with a covariance that is further from a valid one than rounding and `tol`
            allow. Unless it raises, its variances are raised as little as makes it valid.
        tol : float, optional
            How far the covariance may be from a valid one, as a share of its largest variance.
        method : {"svd", "eigh", "cholesky"}, optional
            All give the same values, by Cholesky's method with pivoting. As in NumPy, the error
            for a bad covariance is a LinAlgError with "cholesky".
        dtype : dtype, optional
            float64 (the default), float32, float16 or bfloat16.
        out : array, optional
            An array to fill, with any strides, on the host or on a GPU.

        Returns
        -------
        array

        Examples
        --------
        >>> warpdice.Generator(1).multivariate_normal([0, 0], [[2, 1], [1, 2]], size=3).shape
        (3, 2)
        """
        one_of(check_valid, "check_valid", get_args(CheckValid))
        one_of(method, "method", get_args(Factorisation))
        if not (tolerance := real(tol, "tol")) >= 0:
            raise ValueError(f"tol must be a number that is not negative, got {tol}")
        with CallContext(self._choice, out, (mean, cov)) as context:
            centre, spread = _table(context, mean, "mean"), _table(context, cov, "cov")
            if centre.ndim != 1 or not centre.size or spread.shape != centre.shape * 2:
                raise ValueError(
                    f"mean and cov must be (n,) and (n, n), got {centre.shape} and {spread.shape}"
                )
            target = context.given_output(FLOATS, dtype)
            shape = result_shape(size, target, [], centre.shape)
            kind = dtype_of(target, FLOATS, dtype)
            written = context.output(target, shape, kind, takes_strides=True)
            settings = context.device.name, tolerance, check_valid != "raise"
            if out is None and self._fill_from_kept(context, written, centre, spread, settings):
                return context.result(written)
            try:
                factored = self._factor(context.device, centre, spread, settings)
            except ValueError as error:
                if method == "cholesky":
                    raise np.linalg.LinAlgError(*error.args) from None
                raise
            if factored.complaint is not None and check_valid == "warn":
                warnings.warn(factored.complaint, RuntimeWarning, stacklevel=2)
            factored.vectors.fill(self._state, context.device, elements_of(written))
            return context.result(written)

    def _fill_from_kept(
        self,
        context: CallContext,
        written: Array,
        mean: NDArray[Any],
        cov: NDArray[Any],
        settings: Settings,
    ) -> bool:
        """To compare a covariance takes as long as a GPU's fill, so this does both at once."""
        kept = self._factored
        if context.device.is_cpu or not kept or kept.settings != settings or kept.complaint:
            return False
        try:
            return kept.may_be_of(mean, cov) and kept.vectors.fill_if(
                self._state, context.device, elements_of(written), lambda: kept.is_of(mean, cov)
            )
        except ValueError:
            return False  # The error may be one of the kept covariance alone.

    def _factor(
        self, device: _core.Device, mean: NDArray[Any], cov: NDArray[Any], settings: Settings
    ) -> Factored:
        kept = self._factored
        if kept is None or kept.settings != settings or not kept.is_of(mean, cov):
            kept = self._factored = None
            if len(mean) > MAX_KEPT_DIMS:
                return Factored(device, mean, cov, settings)
            kept = self._factored = Factored(device, mean.copy(), cov.copy(), settings)
        return kept


def _table(context: CallContext, given: Values, name: str) -> NDArray[Any]:
    array = context.to_host(context.take(given, name))
    return contiguous(array, F32 if array.dtype == F32 else F64)
