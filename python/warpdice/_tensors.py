# mypy: disable-error-code="override, overload-overlap"
"""Draws that read an array of values: categorical draws, dropout and stochastic rounding."""

from typing import Any, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._arguments import (
    F64,
    FLOATS,
    I32,
    I64,
    INTEGERS,
    ArgumentTypeError,
    Dtype,
    Result,
    is_float,
    real,
)
from ._context import Array, CallContext, Elements, contiguous, dtype_of, elements_of
from ._device_array import OnDevice
from ._draws import Draws, result_shape
from ._libraries import is_on_gpu
from ._types import ArrayT, HostValues, OutT, Sides, Size, Values


class TensorDraws(Draws[ArrayT]):
    """A part of Generator."""

    @overload
    def categorical(
        self, weights: HostValues, size: None = None, dtype: DTypeLike | None = None
    ) -> int: ...
    @overload
    def categorical(
        self, weights: HostValues, size: Sides, dtype: DTypeLike | None = None
    ) -> ArrayT: ...
    @overload
    def categorical(
        self,
        weights: Values | None = None,
        size: Size = None,
        dtype: DTypeLike | None = None,
        *,
        out: OutT,
        logits: Values | None = None,
        probs: Values | None = None,
    ) -> OutT: ...
    @overload
    def categorical(
        self,
        weights: Values | None = None,
        size: Size = None,
        dtype: DTypeLike | None = None,
        out: Any = None,
        *,
        logits: Values | None = None,
        probs: Values | None = None,
    ) -> Any: ...
    def categorical(
        self,
        weights: Values | None = None,
        size: Size = None,
        dtype: DTypeLike | None = None,
        out: Any = None,
        *,
        logits: Values | None = None,
        probs: Values | None = None,
    ) -> Result:
        """The numbers of categories, by one of `weights`, `logits` and `probs`.

        `weights` builds a table, after which each draw is quickest. The other two draw along their
        last axis, from one row or many, and give other values than `weights` does.

        Parameters
        ----------
        weights : array, optional
            One axis of numbers in proportion to the probabilities. None may be negative.
        size : int or tuple of ints, optional
            The shape of the result. The leading axes of `logits` or `probs` are broadcast to it.
        dtype : dtype, optional
            int64 (the default) or int32. With `weights`, it may be any integer type.
        out : array, optional
            An array to fill, with any strides, on the host or on a GPU.
        logits : array, optional
            Rows whose softmax gives the probabilities. Minus infinity is never drawn.
        probs : array, optional
            Rows of probabilities, which need not sum to 1. None may be negative.

        Returns
        -------
        array or int
            An int for one row on the host, if there is no `size` and no `out`.

        Examples
        --------
        >>> warpdice.Generator(1).categorical([0, 5, 0])
        1
        >>> warpdice.Generator(1).categorical(probs=[[0, 1], [1, 0]]).tolist()
        [1, 0]
        """
        if (weights is None) + (logits is None) + (probs is None) != 2:
            raise ArgumentTypeError("categorical: give one of weights, logits and probs")
        if weights is not None:
            return self._by_table(weights, size, dtype, out)
        if logits is not None:
            return self._by_row(_core.categorical_from_logits, "logits", logits, size, dtype, out)
        return self._by_row(_core.categorical_from_probs, "probs", probs, size, dtype, out)

    @overload
    def dropout(self, x: Values, p: float = 0.5, *, out: OutT) -> OutT: ...
    @overload
    def dropout(self, x: Values, p: float = 0.5, out: Any = None) -> Any: ...
    def dropout(self, x: Values, p: float = 0.5, out: Any = None) -> Result:
        """Makes each element 0 with the probability `p`, and divides the others by 1 - p.

        Each element takes one draw. Which ones are dropped does not depend on their type or value.

        Parameters
        ----------
        x : array
            The values. Integers count as float64.
        p : float, optional
            From 0 to 1.
        out : array, optional
            An array of the type of `x` to fill, with any strides. It may be `x`.

        Returns
        -------
        array

        Examples
        --------
        >>> sorted(set(warpdice.Generator(1).dropout([3.0] * 20, 0.25).tolist()))
        [0.0, 4.0]
        """
        return self._transform(_core.dropout, x, None, out, real(p, "p"))

    @overload
    def stochastic_round(self, x: Values, dtype: DTypeLike | None = None, *, out: OutT) -> OutT: ...
    @overload
    def stochastic_round(
        self, x: Values, dtype: DTypeLike | None = None, out: Any = None
    ) -> Any: ...
    def stochastic_round(
        self, x: Values, dtype: DTypeLike | None = None, out: Any = None
    ) -> Result:
        """Rounds each element up or down to a narrower type, so that its mean is the element.

        Each element takes one draw. What the type can hold stays as it is.

        Parameters
        ----------
        x : array
            The values. Integers count as float64.
        dtype : dtype, optional
            float32, float16 or bfloat16. It must be given, unless `out` is.
        out : array, optional
            An array to fill, with any strides, on the host or on a GPU.

        Returns
        -------
        array

        Examples
        --------
        >>> sorted(set(warpdice.Generator(1).stochastic_round([2049] * 20, "float16").tolist()))
        [2048.0, 2050.0]
        """
        if dtype is None and out is None:
            raise ArgumentTypeError("stochastic_round: give dtype or out")
        return self._transform(_core.stochastic_round, x, dtype, out)

    def _transform(
        self, operation: Any, x: Values, dtype: DTypeLike | None, out: Any, *numbers: float
    ) -> Result:
        with CallContext(self._choice, out, (x,)) as context:
            values = context.take(x, "x", widens=False)
            target = context.given_output(FLOATS, dtype)
            kind = dtype_of(target, (_real_type(values), *FLOATS), dtype)
            shape = result_shape(None, target, [values.shape])
            written = context.output(target, shape, kind, takes_strides=True)
            source = _reals(context, values)
            operation(
                self._state,
                context.device,
                elements_of(written),
                source,
                context.must_wait,
                *numbers,
            )
            return context.result(written)

    def _by_row(
        self, operation: Any, name: str, given: Any, size: Size, dtype: DTypeLike | None, out: Any
    ) -> Result:
        with CallContext(self._choice, out, (given,)) as context:
            rows = context.take(given, name, widens=False)
            if not rows.shape:
                raise ValueError(f"{name} must have an axis of categories, got one number")
            if isinstance(rows, np.ndarray) and rows.strides[-1] == 0:
                rows = np.ascontiguousarray(rows)  # Or it would reach a GPU as one category.
            target = context.given_output((I64, I32), dtype)
            shape = result_shape(size, target, [rows.shape[:-1]])
            kind = dtype_of(target, (I64, I32), dtype)
            written = context.output(target, shape, kind, takes_strides=True)
            source = _reals(context, rows)
            operation(self._state, context.device, elements_of(written), source, context.must_wait)
            if size is None and out is None and not shape and isinstance(rows, np.ndarray):
                return context.to_host(written).item()
            return context.result(written)

    def _by_table(self, weights: Values, size: Size, dtype: DTypeLike | None, out: Any) -> Result:
        # An `out` on the host decides where a call runs, but these weights are only read.
        is_for_host = out is not None and not is_on_gpu(out)
        with CallContext(self._choice, None if is_for_host else out, (weights,)) as context:
            table = context.take(weights, "weights")
            if len(table.shape) != 1:
                raise ValueError(f"weights must have one axis, got the shape {table.shape}")
            if isinstance(table, OnDevice) and not is_for_host:
                target = context.given_output(INTEGERS, dtype)
                shape = result_shape(size, target, [])
                kind = dtype_of(target, INTEGERS, dtype)
                written = context.output(target, shape, kind, takes_strides=True)
                _core.fill_by_gpu_weights(
                    self._state, context.device, elements_of(written), table.view, False
                )
                return context.result(written)
            on_host = context.to_host(table)
        if size is None and dtype is None and out is None:
            return self._by_weights(contiguous(on_host, F64), 1).item()
        return self._draw_from_table("categorical", [on_host], (), size, INTEGERS, dtype, out)

    def _by_weights(self, weights: NDArray[Any], wanted: int) -> NDArray[Any]:
        places = np.empty(wanted, I64)
        self._state.fill_by_weights(self._choice.host, places, weights)
        return places


def _real_type(array: Array) -> Dtype:
    native = array.dtype.newbyteorder("=")
    return FLOATS[FLOATS.index(native)] if native in FLOATS else F64


def _reals(context: CallContext, array: Array) -> Elements:
    """The array on the call's device, in a floating-point type that the library has."""
    if is_float(array.dtype):
        return context.parameter(array, _real_type(array))
    return context.lay_out(array, F64)
