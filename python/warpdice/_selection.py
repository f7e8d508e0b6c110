# mypy: disable-error-code="override, overload-overlap"
"""Choosing and shuffling. The caller's items are on the host, and so are most of these draws."""

import builtins
import math
import warnings
from collections.abc import MutableSequence
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arguments import (
    BF16,
    F32,
    F64,
    I64,
    INTEGERS,
    MAX_I64,
    U32,
    ArgumentTypeError,
    Dtype,
    Result,
    Shape,
    axis_in,
    integer,
    shape_of,
    shown,
)
from ._context import Array, CallContext, contiguous, elements_of, on_host
from ._libraries import is_on_gpu
from ._tensors import TensorDraws
from ._types import ArrayT, Integer, Sides, Size, Values

# A sample below this share of the items is drawn without a whole permutation. The values that a
# seed gives depend on it.
SMALL_SHARE = 32

# What the GPU tells of each early runner in a race.
RUNNER = np.dtype([("number", I64), ("clock", F64), ("rate", F64)])

_draw_small = _core.small_draws_of("integers")


class Selection(TensorDraws[ArrayT]):
    """A part of Generator."""

    def bytes(self, length: int) -> builtins.bytes:
        """The bytes of `bits`, lowest first.

        Parameters
        ----------
        length : int
            The number of bytes.

        Returns
        -------
        bytes

        Examples
        --------
        >>> len(warpdice.Generator(1).bytes(10))
        10
        """
        length = integer(length, "length", 0, MAX_I64)
        return (
            self._on_host("bits", [], ((length + 3) // 4,), U32).view(np.uint8)[:length].tobytes()
        )

    @overload
    def permutation(self, x: Integer, axis: int = 0) -> ArrayT: ...
    @overload
    def permutation(self, x: ArrayLike, axis: int = 0) -> NDArray[Any]: ...
    def permutation(self, x: Any, axis: int = 0) -> Result:
        """0 to x - 1 in a random order, or a shuffled copy of an array.

        Parameters
        ----------
        x : int or array
            A count, or the items.
        axis : int, optional
            The axis along which an array is shuffled.

        Returns
        -------
        array
            It is on the generator's device for a count, and else on the host.

        Examples
        --------
        >>> sorted(warpdice.Generator(1).permutation(3).tolist())
        [0, 1, 2]
        """
        if isinstance(x, int | np.integer):
            count = integer(x, "x", 0, MAX_I64)
            if count == 0:
                return np.empty(0, I64)
            return self._draw_from_table("permutation", [], (count,), None, INTEGERS, None, None)
        items = _items(x, "x")
        axis = axis_in(axis, items.ndim)
        return items.take(self._orders((items.shape[axis],)), axis)

    def shuffle(self, x: NDArray[Any] | MutableSequence[Any], axis: int = 0) -> None:
        """Puts an array or a list in a random order, in place.

        Parameters
        ----------
        x : NumPy array or list
            The items.
        axis : int, optional
            The axis along which an array is shuffled.

        Examples
        --------
        >>> cards = list(range(52))
        >>> warpdice.Generator(1).shuffle(cards)
        """
        if isinstance(x, np.ndarray) and x.ndim > 0:
            axis = axis_in(axis, x.ndim)
            if not x.flags.writeable:
                raise ValueError("x must be writable, and is read-only")
            x[...] = x.take(self._orders((x.shape[axis],)), axis)
        elif isinstance(x, MutableSequence):
            if integer(axis, "axis", -MAX_I64) not in (0, -1):
                raise NotImplementedError("only a NumPy array can be shuffled along another axis")
            for place, item in enumerate([x[k] for k in self._orders((len(x),)).tolist()]):
                x[place] = item
        else:
            raise ArgumentTypeError(
                f"x must be a list, or a NumPy array with an axis, got {shown(x)}"
            )

    def permuted(
        self, x: ArrayLike, *, axis: int | None = None, out: NDArray[Any] | None = None
    ) -> NDArray[Any]:
        """Shuffles each line along an axis on its own.

        Parameters
        ----------
        x : array
            The items.
        axis : int, optional
            The axis of the lines. Without one, all the elements are shuffled together.
        out : NumPy array, optional
            Where to put the result. It may be `x`, and must hold each of its values exactly.

        Returns
        -------
        NumPy array

        Examples
        --------
        >>> warpdice.Generator(1).permuted([[1, 2], [3, 4]], axis=1).sum(axis=1)
        array([3, 7])
        """
        items = _items(x, "x")
        if out is not None:
            _check_holds(out, items)
        if axis is None:
            mixed = items.take(self._orders((items.size,))).reshape(items.shape)
        else:
            axis = axis_in(axis, items.ndim)
            orders = self._orders(np.moveaxis(items, axis, -1).shape)
            mixed = np.take_along_axis(items, np.moveaxis(orders, -1, axis), axis)
        if out is None:
            return mixed
        out[...] = mixed
        return out

    @overload
    def choice(
        self,
        a: Integer,
        size: None = None,
        replace: bool = True,
        p: Values | None = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> int: ...
    @overload
    def choice(
        self,
        a: ArrayLike,
        size: None = None,
        replace: bool = True,
        p: Values | None = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> Any: ...
    @overload
    def choice(
        self,
        a: ArrayLike,
        size: Sides,
        replace: bool = True,
        p: Values | None = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> NDArray[Any]: ...
    def choice(
        self,
        a: Any,
        size: Size = None,
        replace: bool = True,
        p: Values | None = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> Result:
        """A sample of an array, or of 0 to a - 1.

        Parameters
        ----------
        a : int or array
            A count, or the items.
        size : int or tuple of ints, optional
            The shape of the sample.
        replace : bool, optional
            Whether an item may be chosen more than once.
        p : array, optional
            The probability of each item. They must sum to 1; `categorical` takes any weights.
        axis : int, optional
            The axis along which the items lie.
        shuffle : bool, optional
            It has no effect, since the sample is always in a random order.

        Returns
        -------
        NumPy array, or one item if there is no `size`
            A sample of a count by `p` on a GPU stays on that GPU.

        Examples
        --------
        >>> warpdice.Generator(1).choice(["a", "b", "c"], 2, replace=False, p=[0.5, 0.5, 0]).shape
        (2,)
        """
        items = None if isinstance(a, int) else _items(a, "a")
        if items is None or items.ndim == 0:
            items, count = None, integer(a, "a", 0, MAX_I64)
        else:
            axis = axis_in(axis, items.ndim)
            count = items.shape[axis]
        shape = () if size is None else shape_of(size)
        if p is None or not is_on_gpu(p):
            places = self._places(count, math.prod(shape), replace, _probabilities(p, count))
        elif items is None and size is not None:
            return self._places_by_gpu(count, shape, replace, p, True)
        else:
            places = self._places_by_gpu(count, (math.prod(shape),), replace, p, False)
        if items is None:
            return places.item() if size is None else places.reshape(shape)
        if size is None:
            return items.take(places.item(), axis)
        return items.take(places, axis).reshape(
            items.shape[:axis] + shape + items.shape[axis + 1 :]
        )

    def _places(
        self, count: int, wanted: int, replace: bool, probabilities: NDArray[Any] | None
    ) -> NDArray[Any]:
        if wanted == 0:
            return np.empty(0, I64)
        is_race = probabilities is not None and not replace
        _check_enough(
            wanted, int(np.count_nonzero(probabilities != 0)) if is_race else count, replace
        )
        if probabilities is not None:
            if replace:
                return self._by_weights(probabilities, wanted)
            clocks = self._on_host("exponential", [1], (count,), F64)
            return _first_arrivals(clocks, probabilities, wanted)
        if replace:
            places: NDArray[Any] | None = _draw_small(self._state, True, wanted, 0, count, 0)
            return (
                self._on_host("integers", [0, count], (wanted,), I64) if places is None else places
            )
        if wanted * SMALL_SHARE >= count:
            return self._orders((count,))[:wanted].copy()
        places = self._on_host("integers", [np.arange(wanted, dtype=I64), count], (wanted,), I64)
        _core.follow_swaps(places)
        return places

    def _places_by_gpu(
        self, count: int, shape: Shape, replace: bool, p: Any, stays: bool
    ) -> Result:
        """The same values for `p` on a GPU. The result `stays` there, or else comes to the host."""
        with CallContext(self._choice, None, (p,)) as context:
            given = context.take(p, "p")
            _check_shape(given, count)
            rates = elements_of(given)
            largest, total, possible = _core.survey_weights(context.device, rates)
            _check_sum(total, math.isfinite(largest), F32 if given.dtype == BF16 else given.dtype)
            wanted = math.prod(shape)
            _check_enough(wanted, possible, replace)
            written = context.output(None, shape, I64)
            if wanted > 0 and replace:
                out = elements_of(written)
                _core.fill_by_gpu_weights(self._state, context.device, out, rates, False)
            elif wanted > 0:
                listed = _core.early_runners(self._state, context.device, rates, wanted)
                runners = np.frombuffer(listed, RUNNER)
                runners = runners[np.argsort(runners["number"])]
                winners = _first_arrivals(runners["clock"], runners["rate"], wanted)
                context.store(runners["number"][winners].reshape(shape), written)
            return context.result(written) if stays else context.to_host(written)

    def _orders(self, shape: tuple[int, ...]) -> NDArray[Any]:
        if 0 in shape:
            return np.empty(shape, I64)
        return self._on_host("permutation", [], shape, I64, shape[-1])


def _items(value: Any, name: str) -> NDArray[Any]:
    try:
        items: NDArray[Any] = np.asanyarray(value)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be an array in host memory: {error}") from None
    return items


def _check_holds(out: NDArray[Any], items: NDArray[Any]) -> None:
    """Refuses an `out` that would wrap, round, cut short or unmask any of the items."""
    if not isinstance(out, np.ndarray):
        raise ArgumentTypeError(f"out must be a NumPy array, got {shown(out)}")
    if out.shape != items.shape:
        raise ValueError(f"out must have the same shape as x, {items.shape}, got {out.shape}")
    if not out.flags.writeable:
        raise ValueError("out must be writable, and is read-only")
    if np.ma.is_masked(items) and not np.ma.isMaskedArray(out):
        raise ValueError("out must be a masked array, since x is one")
    if items.dtype.kind == "f" and out.dtype.kind in "iub":
        raise ArgumentTypeError(
            f"Cannot cast x from {items.dtype} to out's {out.dtype}, which cannot hold fractions"
        )
    if out.dtype == items.dtype or out.dtype == object:
        return
    try:
        with warnings.catch_warnings(action="ignore"):
            stored = items.astype(out.dtype)
            # Either comparison alone misses some changes, such as -1 to 255 and back.
            is_kept = (stored == items) & (stored.astype(items.dtype) == items)
            is_kept |= (stored != stored) & (items != items)  # NaN stays NaN.
    except (TypeError, ValueError, OverflowError):
        is_kept = np.array(False)
    if not is_kept.all():
        raise ArgumentTypeError(
            f"Cannot cast x from {items.dtype} to out's {out.dtype}, which cannot hold every value"
        )


def _first_arrivals(clocks: NDArray[Any], rates: NDArray[Any], wanted: int) -> NDArray[Any]:
    """The winners of a race of exponential clocks (Efraimidis and Spirakis, 2006)."""
    with np.errstate(all="ignore"):
        arrivals = clocks / rates
        np.abs(arrivals, out=arrivals)  # A rate may be -0.
        last = np.partition(arrivals, wanted - 1)[wanted - 1]
        early = np.flatnonzero(arrivals <= last)
        keys = [arrivals[early]]
        if last == np.inf:
            # Times that overflow are told apart at a larger scale.
            keys.insert(0, clocks / (np.abs(rates) * 2.0**600))
    return early[np.lexsort(keys)[:wanted]]


def _check_enough(wanted: int, possible: int, replace: bool) -> None:
    if possible < (1 if replace else wanted):
        raise ValueError(f"cannot choose {wanted} of {possible} possible items")


def _check_shape(p: Array, count: int) -> None:
    if p.shape != (count,):
        raise ValueError(f"p must have the shape ({count},), got {p.shape}")


def _check_sum(total: float, has_no_negative: bool, dtype: Dtype) -> None:
    slack = math.sqrt(np.finfo(dtype if dtype.kind == "f" else F64).eps)
    if not (abs(total - 1) <= slack and has_no_negative):
        raise ValueError(
            "p must have no negative numbers and sum to 1; categorical takes any weights"
        )


def _probabilities(p: Values | None, count: int) -> NDArray[Any] | None:
    if p is None:
        return None
    given = on_host(p, "p")
    _check_shape(given, count)
    probabilities = contiguous(given, F64)
    _check_sum(probabilities.sum(), probabilities.min(initial=0) >= 0, given.dtype)
    return probabilities
