"""Choosing and shuffling. The caller's items are on the host, and so are these draws."""

import builtins
import math
import warnings
from collections.abc import MutableSequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arguments import (
    F64,
    I64,
    INTEGERS,
    MAX_I64,
    U32,
    Result,
    Size,
    Values,
    axis_in,
    integer,
    shape_of,
    shown,
)
from ._context import contiguous, on_host
from ._draws import Draws

# A sample below this share of the items is drawn without a whole permutation. The values that a
# seed gives depend on it.
SMALL_SHARE = 32


class Selection(Draws):
    """A part of Generator."""

    def bytes(self, length: int) -> builtins.bytes:
        """The bytes of `bits`, lowest first."""
        length = integer(length, "length", 0, MAX_I64)
        return (
            self._on_host("bits", [], ((length + 3) // 4,), U32).view(np.uint8)[:length].tobytes()
        )

    def permutation(self, x: Values, axis: int = 0) -> Result:
        """0 to x - 1 in a random order, or a shuffled copy of an array."""
        if isinstance(x, int | np.integer):
            count = integer(x, "x", 0, MAX_I64)
            if count == 0:
                return np.empty(0, I64)
            return self._draw_from_table("permutation", [], (count,), None, INTEGERS, None, None)
        items = _items(x, "x")
        axis = axis_in(axis, items.ndim)
        return items.take(self._orders((items.shape[axis],)), axis)

    def shuffle(self, x: NDArray[Any] | MutableSequence[Any], axis: int = 0) -> None:
        """Puts an array or a list in a random order, in place."""
        if isinstance(x, np.ndarray) and x.flags.writeable:
            axis = axis_in(axis, x.ndim)
            x[...] = x.take(self._orders((x.shape[axis],)), axis)
        elif isinstance(x, MutableSequence):
            axis_in(axis, 1)
            for place, item in enumerate([x[k] for k in self._orders((len(x),)).tolist()]):
                x[place] = item
        else:
            raise ValueError(f"x must be a list or a writable NumPy array, got {shown(x)}")

    def permuted(
        self, x: Values, *, axis: int | None = None, out: NDArray[Any] | None = None
    ) -> NDArray[Any]:
        """Shuffles each line along `axis` on its own, or without one all the elements."""
        items = _items(x, "x")
        if out is not None and not (isinstance(out, np.ndarray) and out.shape == items.shape):
            raise ValueError(f"out must be a NumPy array of the shape {items.shape}")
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

    def choice(
        self,
        a: Values,
        size: Size = None,
        replace: bool = True,
        p: Values = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> Result:
        """A sample of an array, or of 0 to a - 1, with the probabilities `p`, in a random order."""
        items = _items(a, "a")
        is_count = items.ndim == 0
        axis = 0 if is_count else axis_in(axis, items.ndim)
        count = integer(a, "a", 0, MAX_I64) if is_count else items.shape[axis]
        shape = () if size is None else shape_of(size)
        places = self._places(count, math.prod(shape), replace, _probabilities(p, count)).reshape(
            shape
        )
        if is_count:
            return places.item() if size is None else places
        return items.take(places, axis)

    def _places(
        self, count: int, wanted: int, replace: bool, probabilities: NDArray[Any] | None
    ) -> NDArray[Any]:
        if wanted == 0:
            return np.empty(0, I64)
        available = count if probabilities is None else int(np.count_nonzero(probabilities))
        if available < (1 if replace else wanted):
            raise ValueError(f"cannot choose {wanted} of {available} possible items")
        if replace:
            if probabilities is None:
                return self._on_host("integers", [0, count], (wanted,), I64)
            return self._on_host("categorical", [probabilities], (wanted,), I64)
        if probabilities is not None:
            # The first to arrive in a race of exponential clocks (Efraimidis and Spirakis, 2006).
            with np.errstate(all="ignore"):
                arrivals = self._on_host("exponential", [1], (count,), F64) / probabilities
            arrivals[probabilities == 0] = np.nan
            return np.argsort(arrivals, kind="stable")[:wanted].copy()
        if wanted * SMALL_SHARE < count:
            return self._first_swaps(count, wanted)
        return self._orders((count,))[:wanted].copy()

    def _first_swaps(self, count: int, wanted: int) -> NDArray[Any]:
        """The start of Fisher and Yates's shuffle, keeping only the places that it has touched."""
        partners = self._on_host("integers", [np.arange(wanted, dtype=I64), count], (wanted,), I64)
        moved: dict[int, int] = {}
        chosen = []
        for place, partner in enumerate(partners.tolist()):
            chosen.append(moved.get(partner, partner))
            moved[partner] = moved.get(place, place)
        return np.array(chosen, I64)

    def _orders(self, shape: tuple[int, ...]) -> NDArray[Any]:
        if 0 in shape:
            return np.empty(shape, I64)
        return self._on_host("permutation", [], shape, I64, shape[-1])


def _items(value: Values, name: str) -> NDArray[Any]:
    try:
        items: NDArray[Any] = np.asanyarray(value)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be an array in host memory: {error}") from None
    return items


def _check_holds(out: NDArray[Any], items: NDArray[Any]) -> None:
    """Refuses an `out` that would wrap, round, cut short or unmask any of the items."""
    if not out.flags.writeable:
        raise ValueError("out must be writable")
    if np.ma.is_masked(items) and not np.ma.isMaskedArray(out):
        raise ValueError("out must be a masked array, since x is one")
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
        raise ValueError(f"out's dtype {out.dtype} cannot hold every value of x, of {items.dtype}")


def _probabilities(p: Values, count: int) -> NDArray[Any] | None:
    if p is None:
        return None
    given = on_host(p, "p")
    if given.shape != (count,):
        raise ValueError(f"p must have the shape ({count},), got {given.shape}")
    probabilities = contiguous(given, F64)
    slack = math.sqrt(np.finfo(given.dtype if given.dtype.kind == "f" else F64).eps)
    if not (probabilities >= 0).all() or abs(probabilities.sum() - 1) > slack:
        raise ValueError(
            "p must have no negative numbers and sum to 1; categorical takes any weights"
        )
    return probabilities
