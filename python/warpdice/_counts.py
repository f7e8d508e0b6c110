# mypy: disable-error-code="override, overload-overlap"
"""Draws that are vectors of counts."""

from typing import Any, Literal, TypeAlias, get_args, overload

import numpy as np
from numpy.typing import DTypeLike

from ._arguments import F64, I32, I64, Result, one_of
from ._context import Array, CallContext, dtype_of, elements_of
from ._draws import Draws, result_shape
from ._types import ArrayT, HostValues, OutT, Size, Values

UrnMethod: TypeAlias = Literal["marginals", "count"]

COUNTS = (I64, I32)

# The library takes probabilities as they are if they add up to 1 within 1e-5.
CLOSE_TO_ONE = 1e-6


def with_remainder(pvals: Array) -> Array:
    """As in NumPy, the last category takes what the others leave."""
    if not isinstance(pvals, np.ndarray) or pvals.ndim == 0 or pvals.size == 0:
        return pvals
    last = pvals[..., -1]
    rest = 1 - pvals[..., :-1].sum(axis=-1, dtype=F64)
    # The library names what is wrong with a row that has no probability left, or a bad last one.
    takes_rest = (abs(rest - last) > CLOSE_TO_ONE) & (rest > -CLOSE_TO_ONE)
    takes_rest &= (last >= 0) & (last <= 1)
    if not takes_rest.any():
        return pvals
    completed = pvals.astype(F64)
    completed[..., -1] = np.where(takes_rest, np.maximum(rest, 0), last)
    return completed


class CountDraws(Draws[ArrayT]):
    """A part of Generator."""

    @overload
    def multinomial(
        self, n: HostValues, pvals: HostValues, size: Size = None, dtype: DTypeLike | None = None
    ) -> ArrayT: ...
    @overload
    def multinomial(
        self,
        n: Values,
        pvals: Values,
        size: Size = None,
        dtype: DTypeLike | None = None,
        *,
        out: OutT,
    ) -> OutT: ...
    @overload
    def multinomial(
        self,
        n: Values,
        pvals: Values,
        size: Size = None,
        dtype: DTypeLike | None = None,
        out: Any = None,
    ) -> Any: ...
    def multinomial(
        self,
        n: Values,
        pvals: Values,
        size: Size = None,
        dtype: DTypeLike | None = None,
        out: Any = None,
    ) -> Result:
        """The multinomial distribution: how many of n trials fall in each category.

        Parameters
        ----------
        n : int or array of ints
            The trials, up to 1e15.
        pvals : array
            The categories' probabilities, along the last axis. The other axes are broadcast with
            `n`. As in NumPy, the last category takes what the others leave. Probabilities that are
            on a GPU must add up to 1.
        size : int or tuple of ints, optional
            The shape of the result, without its last axis.
        dtype : dtype, optional
            int64 (the default) or int32.
        out : array, optional
            An array to fill, with any strides, on the host or on a GPU.

        Returns
        -------
        array

        Examples
        --------
        >>> warpdice.Generator(1).multinomial(20, [0.2, 0.3, 0.5], size=2).sum(axis=1)
        array([20, 20])
        """
        with CallContext(self._choice, out, (n, pvals)) as context:
            trials = context.take(n, "n")
            weights = with_remainder(context.take(pvals, "pvals"))
            if not weights.shape or weights.shape[-1] == 0:
                raise ValueError(
                    f"pvals must have a last axis that is not empty, got the shape {weights.shape}"
                )
            return self._split(context, "multinomial", trials, weights, size, dtype)

    @overload
    def multivariate_hypergeometric(
        self,
        colors: HostValues,
        nsample: HostValues,
        size: Size = None,
        method: UrnMethod = "marginals",
        *,
        dtype: DTypeLike | None = None,
    ) -> ArrayT: ...
    @overload
    def multivariate_hypergeometric(
        self,
        colors: Values,
        nsample: Values,
        size: Size = None,
        method: UrnMethod = "marginals",
        *,
        dtype: DTypeLike | None = None,
        out: OutT,
    ) -> OutT: ...
    @overload
    def multivariate_hypergeometric(
        self,
        colors: Values,
        nsample: Values,
        size: Size = None,
        method: UrnMethod = "marginals",
        *,
        dtype: DTypeLike | None = None,
        out: None = None,
    ) -> Any: ...
    def multivariate_hypergeometric(
        self,
        colors: Values,
        nsample: Values,
        size: Size = None,
        method: UrnMethod = "marginals",
        *,
        dtype: DTypeLike | None = None,
        out: Any = None,
    ) -> Result:
        """How many items of each colour are in a sample that is taken without replacement.

        Parameters
        ----------
        colors : array of ints
            The items of each colour, along the last axis, and up to 1e15 in all. The other axes are
            broadcast with `nsample`.
        nsample : int or array of ints
            The items in the sample.
        size : int or tuple of ints, optional
            The shape of the result, without its last axis.
        method : {"marginals", "count"}, optional
            Both give the same values.
        dtype : dtype, optional
            int64 (the default) or int32.
        out : array, optional
            An array to fill, with any strides, on the host or on a GPU.

        Returns
        -------
        array

        Examples
        --------
        >>> warpdice.Generator(1).multivariate_hypergeometric([3, 4, 5], 12)
        array([3, 4, 5])
        """
        one_of(method, "method", get_args(UrnMethod))
        with CallContext(self._choice, out, (colors, nsample)) as context:
            items, sample = context.take(colors, "colors"), context.take(nsample, "nsample")
            if not items.shape:
                raise ValueError("colors must have at least one axis, got a number")
            if items.shape[-1] == 0 and context.to_host(sample).any():
                raise ValueError("nsample must be 0 where there are no colors")
            return self._split(context, "multivariate_hypergeometric", sample, items, size, dtype)

    def _split(
        self,
        context: CallContext,
        distribution: str,
        total: Array,
        weights: Array,
        size: Size,
        dtype: DTypeLike | None,
    ) -> Result:
        target = context.given_output(COUNTS, dtype)
        shape = result_shape(size, target, [total.shape, weights.shape[:-1]], weights.shape[-1:])
        written = context.output(target, shape, dtype_of(target, COUNTS, dtype), takes_strides=True)
        if shape[-1] > 0:
            is_number = isinstance(total, np.ndarray) and total.ndim == 0
            given = [
                float(context.to_host(total)) if is_number else context.parameter(total, F64),
                context.parameter(weights, F64),
            ]
            self._state.fill(
                context.device, elements_of(written), distribution, given, shape[-1], True
            )
        return context.result(written)
