# mypy: disable-error-code="override, overload-overlap"
"""Uniform integers, whose ends may span both int64 and uint64."""

from typing import Any, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._arguments import (
    I64,
    INTEGERS_OR_BOOL,
    MAX_I64,
    MAX_U64,
    U64,
    Dtype,
    Result,
    Shape,
    is_float,
    name_of,
    shown,
)
from ._context import Array, CallContext, dtype_of, elements_of
from ._device_array import OnDevice
from ._draws import Draws, result_shape
from ._libraries import library_of
from ._types import ArrayT, HostArray, HostValues, Integer, OutT, Size, Values

_draw_small = _core.small_draws_of("integers")


class IntegerDraws(Draws[ArrayT]):
    """A part of Generator."""

    @overload
    def integers(
        self,
        low: Integer,
        high: Integer | None = None,
        size: None = None,
        dtype: None = None,
        endpoint: bool = False,
    ) -> int: ...
    @overload
    def integers(
        self,
        low: Integer,
        high: Integer | None = None,
        size: None = None,
        dtype: DTypeLike = ...,
        endpoint: bool = False,
    ) -> np.integer[Any] | Any: ...
    @overload
    def integers(
        self: Draws[HostArray],
        low: HostValues,
        high: HostValues | None = None,
        size: Size = None,
        dtype: None = None,
        endpoint: bool = False,
    ) -> NDArray[np.int64]: ...
    @overload
    def integers(
        self,
        low: HostValues,
        high: HostValues | None = None,
        size: Size = None,
        dtype: DTypeLike | None = None,
        endpoint: bool = False,
    ) -> ArrayT: ...
    @overload
    def integers(
        self,
        low: Values,
        high: Values | None = None,
        size: Size = None,
        dtype: DTypeLike | None = None,
        endpoint: bool = False,
        *,
        out: OutT,
    ) -> OutT: ...
    @overload
    def integers(
        self,
        low: Values,
        high: Values | None = None,
        size: Size = None,
        dtype: DTypeLike | None = None,
        endpoint: bool = False,
        out: Any = None,
    ) -> Any: ...
    def integers(
        self,
        low: Any,
        high: Any = None,
        size: Size = None,
        dtype: DTypeLike | None = None,
        endpoint: bool = False,
        out: Any = None,
    ) -> Result:
        """Integers of [low, high), each exactly as likely.

        Parameters
        ----------
        low : int or array
            The least value. Without `high`, the range is [0, low).
        high : int or array, optional
            The end of the range. The ends may be anywhere in the range of `dtype`.
        size : int or tuple of ints, optional
            The shape of the result. The ends are broadcast to it.
        dtype : dtype, optional
            int64 (the default), any other integer type, or bool. It changes no value.
        endpoint : bool, optional
            Whether the range includes `high`.
        out : array, optional
            An array to fill, with any strides, on the host or on a GPU.

        Returns
        -------
        array or number
            A number if there is no `size`, no `out`, and no array among the ends. It has the type
            `dtype`, and is a Python int without one.

        Examples
        --------
        >>> warpdice.Generator(1).integers(1, 6, size=(2, 3), endpoint=True).shape
        (2, 3)
        """
        if high is None:
            low, high = 0, low
        if dtype is None and out is None:
            values = _draw_small(self._state, self._is_cpu, size, low, high, 1 if endpoint else 0)
            if values is not None:
                return values
        with CallContext(self._choice, out, (low, high)) as context:
            ends = [end_of(context, low, "low"), end_of(context, high, "high")]
            target = context.given_output(INTEGERS_OR_BOOL, dtype)
            kind = dtype_of(target, INTEGERS_OR_BOOL, dtype)
            shapes = [end.shape for end in ends if not isinstance(end, int)]
            if size is None and target is None and not shapes:
                value = self._between(ends, bool(endpoint), (), kind)[()]
                return value.item() if dtype is None or dtype is int or dtype is bool else value
            shape = result_shape(size, target, shapes)
            written = context.output(target, shape, kind, takes_strides=True)
            if all(map(_fits_i64, ends)):
                given = [e if isinstance(e, int) else context.parameter(e, I64) for e in ends]
                name = _name_of(bool(endpoint))
                self._state.fill(
                    context.device, elements_of(written), name, given, 1, context.must_wait
                )
            else:
                on_host = [e if isinstance(e, int) else context.to_host(e) for e in ends]
                context.store(self._between(on_host, bool(endpoint), shape, kind), written)
            return context.result(written)

    def _between(self, ends: list[Any], endpoint: bool, shape: Shape, dtype: Dtype) -> NDArray[Any]:
        """Draws on the host, between ends of any size."""
        if 0 in shape:
            return np.empty(shape, dtype)
        if all(map(_fits_i64, ends)):
            return self._on_host(_name_of(endpoint), ends, shape, dtype)
        low, high = ends
        least, most = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        lowest, highest = int(np.min(low)), int(np.max(high)) - (not endpoint)
        if lowest < least or highest > most:
            raise ValueError(
                f"integers: the output's type holds {least} to {most}, "
                f"got values from {shown(lowest)} to {shown(highest)}"
            )
        if int(np.max(low)) > most or int(np.min(high)) - (not endpoint) < least:
            raise _empty_range(endpoint)
        # A value is its low end plus what the range's length alone decides, so the range may move.
        shift = np.uint64(2**63 if dtype == U64 else 0)
        first, last = _wrapped(low, shift, 0), _wrapped(high, shift, not endpoint)
        if (first > last).any():
            raise _empty_range(endpoint)
        moved = [int(end.item()) if end.size == 1 else end for end in (first, last)]
        values = self._on_host(_name_of(True), moved, shape, I64).view(U64)
        values ^= shift
        return values.astype(dtype, copy=False)


def _name_of(endpoint: bool) -> str:
    return "integers_with_end" if endpoint else "integers"


def _empty_range(endpoint: bool) -> ValueError:
    wanted, relation = ("at most", ">") if endpoint else ("below", ">=")
    return ValueError(f"integers: low must be {wanted} high, but somewhere low {relation} high")


def _wrapped(end: Any, shift: np.uint64, less: int) -> NDArray[np.int64]:
    """end - shift - less, modulo 2^64."""
    array = np.atleast_1d(np.asarray(end, object if isinstance(end, int) else None))
    words = (array & MAX_U64 if array.dtype == object else array).astype(U64)
    wrapped: NDArray[np.int64] = (words - shift - np.uint64(less)).view(I64)
    return wrapped


def _fits_i64(end: int | Array) -> bool:
    """Whether the library takes it beside an array."""
    if isinstance(end, int):
        return -MAX_I64 - 1 <= end <= MAX_I64
    return end.dtype.kind != "O" and end.dtype != U64


def end_of(context: CallContext, given: Any, name: str) -> int | Array:
    """An int, or an array of an integer type or of Python's ints. Nothing is rounded."""
    if isinstance(given, int):
        return int(given)
    array = _exact(given, name) if library_of(given.__class__) is None else None
    if array is None:
        taken = context.take(given, name)
        if isinstance(taken, OnDevice):
            if is_float(taken.dtype):
                raise ValueError(f"{name} must hold integers, got {name_of(taken.dtype)}")
            return taken
        array = _exact(taken, name) if taken.dtype.kind == "f" else taken
        assert array is not None
    if not array.shape:
        return int(array.item())
    if array.dtype.kind in "ib":
        return array
    fits = array.size == 0 or (int(array.min()) >= -MAX_I64 - 1 and int(array.max()) <= MAX_I64)
    return array.astype(I64 if fits else object if array.dtype == object else U64)


def _exact(given: Any, name: str) -> NDArray[Any] | None:
    """For what NumPy would read as floats or objects, as it does a list with very large ints."""
    try:
        array = np.asarray(given)
        if array.dtype.kind not in "fO":
            return array if array.dtype.kind in "iub" else None
        items = np.asarray(given, object)
        exact = np.array([int(item) for item in items.flat], object).reshape(items.shape)
    except (TypeError, ValueError, OverflowError):
        exact = None
    if exact is None or (exact != items).any():
        raise ValueError(f"{name} must hold integers, got {shown(given)}")
    return exact
