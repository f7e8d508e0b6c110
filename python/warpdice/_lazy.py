"""Draws that are made only when they are indexed, one rectangular shard at a time."""

import functools
import inspect
import math
import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._arguments import (
    MAX_I64,
    NAMED_DTYPES,
    Dtype,
    Result,
    Shape,
    check_pickle,
    dtype_among,
    name_of,
    public_dtype,
    shown,
)
from ._context import Array, CallContext, DeviceChoice, Elements
from ._device_array import DeviceArray, OnDevice, contiguous_strides
from ._draws import result_shape
from ._integers import IntegerDraws, end_of
from ._tensors import TensorDraws
from .generated.distributions import Distributions

NAMES = sorted(
    ["categorical", "integers", *(name for name in vars(Distributions) if name[0] != "_")]
)
ROW_NAMES = ("dirichlet", "multinomial", "multivariate_hypergeometric", "multivariate_normal")
# The arguments that are not broadcast to the result.
UNBROADCAST = ("endpoint", "method", "weights")


@dataclass(frozen=True, slots=True)
class ShardPosition:
    """Stands in for a generator's position, and gives a fill the draws of a shard."""

    seed: int
    stream: int
    offset: int
    strides: Shape

    def fill(
        self,
        device: _core.Device,
        out: Elements,
        distribution: str,
        parameters: list[Any],
        _row: int,
        waits: bool,
    ) -> None:
        index = (self.seed, self.stream, self.offset, self.strides)
        _core.fill_shard(*index, device, out, distribution, parameters, waits)


class ShardDraws(Distributions[Any], IntegerDraws[Any], TensorDraws[Any]):
    """A generator's own methods make a shard, so that they treat their arguments alike."""

    def __init__(self, position: Any, choice: DeviceChoice) -> None:
        self._state, self._choice, self._is_cpu = position, choice, False


@dataclass(frozen=True, slots=True)
class Recipe:
    """An eager call, whose array parameters are on the host, and the place of its first draw."""

    method: str
    arguments: dict[str, Any]
    shape: Shape
    dtype: str
    seed: int
    stream: int
    offset: int

    def arguments_in(self, ranges: list[range]) -> dict[str, Any]:
        """The ranges rise."""

        def part_of(array: NDArray[Any]) -> Any:
            axes = zip(array.shape, ranges[len(ranges) - array.ndim :], strict=True)
            return array[
                tuple(slice(None) if n == 1 else slice(r.start, r.stop, r.step) for n, r in axes)
            ]

        return {
            name: part_of(value) if _is_broadcast(name, value) else value
            for name, value in self.arguments.items()
        }

    def draw(self, ranges: list[range], choice: DeviceChoice, out: Any) -> None:
        """The ranges rise, and none is empty."""
        axes = list(zip(ranges, contiguous_strides(self.shape), strict=True))
        first = self.offset + sum(r.start * stride for r, stride in axes)
        strides = tuple(r.step * stride if len(r) > 1 else 0 for r, stride in axes)
        draws = ShardDraws(ShardPosition(self.seed, self.stream, first, strides), choice)
        getattr(draws, self.method)(**self.arguments_in(ranges), out=out)


class LazyArray:
    """The result of a call of `Generator.lazy`, which holds no values.

    It takes NumPy's basic indices: integers, slices, `...` and None. Each gives that part of what
    the eager call would have given, on the generator's device. `numpy.asarray` gives the whole.
    """

    __slots__ = ("_choice", "_recipe")

    def __init__(self, recipe: Recipe, choice: DeviceChoice) -> None:
        """For the package's own use."""
        self._recipe = recipe
        self._choice = choice

    @property
    def shape(self) -> Shape:
        return self._recipe.shape

    @property
    def dtype(self) -> Dtype:
        return public_dtype(NAMED_DTYPES[self._recipe.dtype])

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def device(self) -> str:
        return self._choice.name

    def to(self, device: object) -> "LazyArray":
        """The same values, with their shards made on another device."""
        choice = DeviceChoice(device, self._choice.threads)
        choice.open()
        return LazyArray(self._recipe, choice)

    def __getitem__(self, index: Any) -> Result:
        parts = index if isinstance(index, tuple) else (index,)
        ranges, shape = _selected(parts, self.shape)
        is_number = not shape and not any(part is ... for part in parts)
        choice = self._choice
        # OpenCL's results are NumPy arrays anyway.
        if is_number or not choice.open().is_cuda:
            choice = DeviceChoice("cpu", choice.threads)
        context = CallContext(choice)
        shard = context.output(None, shape, NAMED_DTYPES[self._recipe.dtype])
        if 0 not in shape:
            rising = [r if r.step > 0 else r[::-1] for r in ranges]
            self._recipe.draw(rising, choice, _in_rising_order(shard, ranges, context.device))
        result = context.new_array(shard)
        return result[()] if is_number else result

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array without axes has no length")
        return self.shape[0]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a LazyArray holds no values, so it reaches NumPy only as a copy")
        return np.asarray(self[...], dtype)

    def __getstate__(self) -> dict[str, Any]:
        fields = {name: getattr(self._recipe, name) for name in Recipe.__dataclass_fields__}
        return {
            "version": 1,
            "draw": fields,
            "device": self.device,
            "threads": self._choice.threads,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_pickle(state, "LazyArray")
        self._recipe = Recipe(**state["draw"])
        self._choice = DeviceChoice(state["device"], state["threads"])

    def __repr__(self) -> str:
        kind = f"shape={self.shape}, dtype={self._recipe.dtype}"
        return f"LazyArray({self._recipe.method}, {kind}, device={self.device!r})"


class Lazy:
    """A generator's methods for single values, which here take no `out` and give a LazyArray."""

    __slots__ = ("_choice", "_position")

    def __init__(self, position: _core.Generator, choice: DeviceChoice) -> None:
        self._position = position
        self._choice = choice

    def __dir__(self) -> list[str]:
        return NAMES

    def __getattr__(self, name: str) -> Callable[..., LazyArray]:
        if name not in NAMES:
            why = ", whose draws are rows" if name in ROW_NAMES else ""
            raise AttributeError(
                f"lazy has the distributions of single values, and not {name}{why}"
            )

        @functools.wraps(getattr(ShardDraws, name), ("__name__", "__doc__"), ())
        def call(*arguments: Any, **keywords: Any) -> LazyArray:
            given = _signature(name).bind(None, *arguments, **keywords).arguments
            del given["self"]
            return self._set_aside(name, given)

        del call.__wrapped__
        return call

    def _set_aside(self, method: str, given: dict[str, Any]) -> LazyArray:
        for name in ("out", "logits", "probs"):
            if given.pop(name, None) is not None:
                raise ValueError(f"a lazy call takes no {name}")
        size, dtype = given.pop("size", None), given.pop("dtype", None)
        with CallContext(self._choice, None, given.values()) as context:
            arguments = {
                name: _on_host(context, method, name, value) for name, value in given.items()
            }
        shapes = [value.shape for name, value in arguments.items() if _is_broadcast(name, value)]
        shape = result_shape(size, None, shapes)
        if math.prod(shape) > MAX_I64:
            raise ValueError(f"an array of the shape {shape} is too large")
        arguments = {name: _own_copy(name, value) for name, value in arguments.items()}
        position = self._position
        recipe = Recipe(method, arguments, shape, "", position.seed, position.stream, 0)
        kind = _checked_type(recipe, dtype)
        recipe = replace(recipe, dtype=name_of(kind), offset=position.reserve(math.prod(shape)))
        return LazyArray(recipe, DeviceChoice(context.device.name, self._choice.threads))


@functools.cache
def _signature(method: str) -> inspect.Signature:
    return inspect.signature(getattr(ShardDraws, method))


def _is_broadcast(name: str, value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.ndim > 0 and name not in UNBROADCAST


def _on_host(context: CallContext, method: str, name: str, value: Any) -> Any:
    """A number or a NumPy array, which pickle."""
    if value is None or isinstance(value, int | float) or name in ("endpoint", "method"):
        return value
    taken = (end_of if method == "integers" else CallContext.take)(context, value, name)
    if isinstance(taken, int):
        return taken
    array = context.to_host(taken)
    return array.item() if array.ndim == 0 else array


def _own_copy(name: str, value: Any) -> Any:
    """One that the caller cannot change. Axes that NumPy has broadcast are not copied out."""
    if _is_broadcast(name, value):
        value = value[tuple(slice(1 if stride == 0 else None) for stride in value.strides)]
    return value.copy() if isinstance(value, np.ndarray) else value


def _checked_type(recipe: Recipe, dtype: DTypeLike | None) -> Dtype:
    """Makes the first draw aside, so that a bad call raises at once."""
    ranges = [range(min(side, 1)) for side in recipe.shape]
    corner = (1, *map(len, ranges))
    draws = ShardDraws(_core.Generator(0, 0, 0), DeviceChoice("cpu", 1))
    out = None if dtype is None else np.empty(corner, dtype_among(dtype, NAMED_DTYPES.values()))
    drawn = getattr(draws, recipe.method)(
        **recipe.arguments_in(ranges), size=corner, dtype=dtype, out=out
    )
    kind: Dtype = drawn.dtype
    return kind


def _selected(parts: tuple[Any, ...], shape: Shape) -> tuple[list[range], Shape]:
    """What a basic index takes of each axis, and the shape of its result."""
    ellipses = [place for place, part in enumerate(parts) if part is ...]
    named = sum(part is not None for part in parts) - len(ellipses)
    if len(ellipses) > 1:
        raise IndexError("an index can only have a single ellipsis")
    if named > len(shape):
        raise IndexError(f"too many indices: the array has {len(shape)} axes, got {named}")
    place = ellipses[0] if ellipses else len(parts)
    ranges: list[range] = []
    sides = []
    for part in (*parts[:place], *[slice(None)] * (len(shape) - named), *parts[place + 1 :]):
        if part is None:
            sides.append(1)
        elif isinstance(part, slice):
            ranges.append(range(shape[len(ranges)])[part])
            sides.append(len(ranges[-1]))
        else:
            ranges.append(_one_place(part, len(ranges), shape[len(ranges)]))
    return ranges, tuple(sides)


def _one_place(part: Any, axis: int, side: int) -> range:
    try:
        if isinstance(part, bool | np.bool_) or getattr(part, "ndim", 0) > 0:
            raise TypeError
        place = operator.index(part)
    except TypeError:
        wanted = "integers, slices, ... and None"
        raise IndexError(f"a LazyArray takes only {wanted} as indices, got {shown(part)}") from None
    if not -side <= place < side:
        raise IndexError(f"index {place} is out of bounds for axis {axis} with size {side}")
    return range(place % side, place % side + 1)


def _in_rising_order(shard: Array, ranges: list[range], device: _core.Device) -> Any:
    """A view of the shard with an axis for each range, reversed where the range falls."""
    sides = tuple(map(len, ranges))
    signs = [1 if r.step > 0 else -1 for r in ranges]
    if not isinstance(shard, OnDevice):
        turns: tuple[Any, ...] = (*(slice(None, None, sign) for sign in signs), ...)
        return shard.reshape(sides)[turns]
    axes = list(zip(signs, sides, contiguous_strides(sides), strict=True))
    strides = tuple(sign * stride for sign, _, stride in axes)
    offset = sum((side - 1) * stride for sign, side, stride in axes if sign < 0)
    return DeviceArray(OnDevice(shard.memory, sides, shard.dtype, strides, offset), device)
