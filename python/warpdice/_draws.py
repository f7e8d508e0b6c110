"""A generator's place in its sequence, and the one way in which it fills arrays."""

import math
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._arguments import (
    BF16,
    F32,
    F64,
    FLOATS,
    I64,
    MAX_I64,
    MAX_U64,
    U32,
    U64,
    Dtype,
    Result,
    Shape,
    Size,
    Values,
    check_pickle,
    integer,
    is_float,
    name_of,
    real,
    shape_of,
    text,
)
from ._context import Array, CallContext, DeviceChoice, contiguous, dtype_of, elements_of, widened
from ._device_array import OnDevice

NUMBERS = (float, int)


def seed_of(seed: int | None) -> int:
    return _core.random_seed() if seed is None else integer(seed, "seed")


class Draws:
    """The base of Generator."""

    def __init__(
        self,
        seed: int | None = None,
        device: object = "cpu",
        *,
        stream: int = 0,
        offset: int = 0,
        threads: int | None = None,
    ) -> None:
        self._state = _core.Generator(
            seed_of(seed), integer(stream, "stream"), integer(offset, "offset")
        )
        self._choice = DeviceChoice(device, threads)
        self._choice.open()

    @property
    def seed(self) -> int:
        return self._state.seed

    @property
    def stream(self) -> int:
        return self._state.stream

    @property
    def offset(self) -> int:
        """The index of the next draw."""
        return self._state.offset

    @property
    def device(self) -> str:
        return self._choice.name

    def discard(self, draws: int) -> None:
        """Skips draws, in constant time."""
        self._state.discard(integer(draws, "draws"))

    def save(self) -> str:
        """The state as one line, which C++ and every later release can restore."""
        return self._state.save()

    @classmethod
    def restore(cls, state: str, device: object = "cpu", *, threads: int | None = None) -> Self:
        """Carries on from what `save` gave."""
        generator = cls(0, device, threads=threads)
        generator._state = _core.Generator.restore(text(state, "state"))
        return generator

    def to(self, device: object) -> Self:
        """A copy on another device. It gives the values that this one would."""
        return self.restore(self.save(), device, threads=self._choice.threads)

    def spawn(self, n_children: int) -> list[Self]:
        """Independent generators, each with a seed and a stream from four draws of this one."""
        count = integer(n_children, "n_children", 0, MAX_I64 // 16)
        keys = self._on_host("bits", [], (count, 4), U32).view(U64).tolist()
        choice = self._choice
        return [
            type(self)(seed, choice.name, stream=stream, threads=choice.threads)
            for seed, stream in keys
        ]

    def __getstate__(self) -> dict[str, Any]:
        choice = self._choice
        return {
            "version": 1,
            "state": self.save(),
            "device": choice.name,
            "threads": choice.threads,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_pickle(state, "Generator")
        self._state = _core.Generator.restore(state["state"])
        self._choice = DeviceChoice(state["device"], state["threads"])

    def __repr__(self) -> str:
        place = f"stream={self.stream}, offset={self.offset}"
        return f"{type(self).__name__}({self.seed}, device={self.device!r}, {place})"

    def _on_host(
        self, distribution: str, parameters: list[Any], shape: Shape, dtype: Dtype, row: int = 1
    ) -> NDArray[Any]:
        values = np.empty(shape, dtype)
        self._state.fill(self._choice.host, values, distribution, parameters, row, False)
        return values

    def _draw(
        self,
        distribution: str,
        given: dict[str, Values],
        size: Size,
        allowed: Sequence[Dtype],
        dtype: DTypeLike | None,
        out: Any,
    ) -> Result:
        """A value for each element, with parameters that are broadcast to the result."""
        parameters = list(given.values())
        are_numbers = True
        for value in parameters:
            if type(value) is not float and not (
                type(value) is int and -MAX_I64 <= value <= MAX_I64
            ):
                are_numbers = False
        context = CallContext(self._choice, out, () if are_numbers else parameters)
        shapes = [] if are_numbers else _take_all(context, distribution, given, parameters)
        target = None if out is None else context.given_output(allowed, dtype)
        dtype = dtype_of(target, allowed, dtype)
        if size is None and target is None and not shapes:
            value = self._on_host(distribution, parameters, (1,), dtype)
            return (widened(value) if dtype is BF16 else value).item()
        written = context.output(target, _shape_of(size, target, shapes), dtype, takes_strides=True)
        if not shapes:
            self._state.fill(
                context.device, elements_of(written), distribution, parameters, 1, context.must_wait
            )
            return context.result(written)
        with context:
            laid_out = [
                value
                if isinstance(value, NUMBERS)
                else context.parameter(value, _parameter_type(value, dtype))
                for value in parameters
            ]
            self._state.fill(
                context.device, elements_of(written), distribution, laid_out, 1, context.must_wait
            )
        return context.result(written)

    def _draw_from_table(
        self,
        distribution: str,
        tables: list[NDArray[Any]],
        row: Shape,
        size: Size,
        allowed: Sequence[Dtype],
        dtype: DTypeLike | None,
        out: Any,
    ) -> Result:
        """Draws of the shape `row`, from parameters that the host reads."""
        parameters = [contiguous(table, F64) for table in tables]
        with CallContext(self._choice, out) as context:
            target = context.given_output(allowed, dtype)
            dtype = dtype_of(target, allowed, dtype)
            if size is None and target is None and not row:
                return self._on_host(distribution, parameters, (1,), dtype).item()
            written = context.output(
                target, _shape_of(size, target, [], row), dtype, takes_strides=True
            )
            self._state.fill(
                context.device, elements_of(written), distribution, parameters, math.prod(row), True
            )
            return context.result(written)

    def _draw_dirichlet(
        self, alpha: Values, size: Size, dtype: DTypeLike | None, out: Any
    ) -> Result:
        with CallContext(self._choice, out, (alpha,)) as context:
            rows = context.take(alpha, "alpha")
            if not rows.shape or rows.shape[-1] == 0:
                raise ValueError(
                    f"alpha must have a last axis that is not empty, got the shape {rows.shape}"
                )
            target = context.given_output(FLOATS, dtype)
            dtype = dtype_of(target, FLOATS, dtype)
            shape = _shape_of(size, target, [rows.shape[:-1]], rows.shape[-1:])
            written = context.output(target, shape, dtype, takes_strides=True)
            laid_out = context.parameter(rows, _parameter_type(rows, dtype))
            self._state.fill(
                context.device, elements_of(written), "dirichlet", [laid_out], shape[-1], True
            )
            return context.result(written)


def _take_all(
    context: CallContext, distribution: str, given: dict[str, Values], parameters: list[Any]
) -> list[Shape]:
    """Makes each of `parameters` a number or an array, and returns the arrays' shapes."""
    shapes = []
    are_ends = distribution.startswith("integers")
    for place, name in enumerate(given):
        value = parameters[place]
        if not isinstance(value, NUMBERS):
            array = context.take(value, name)
            if array.shape or isinstance(array, OnDevice):
                parameters[place] = _as_ends(array, name) if are_ends else array
                shapes.append(array.shape)
                continue
            value = float(array) if array.dtype.kind == "f" else int(array)
        if isinstance(value, int) and are_ends:
            value = integer(value, name, -MAX_I64 - 1, MAX_U64)
        elif isinstance(value, int):
            value = int(value) if -MAX_I64 <= value <= MAX_U64 else real(value, name)
        parameters[place] = value
    return shapes


def _as_ends(array: Array, name: str) -> Array:
    """The library takes the ends of `integers` in any integer type that int64 holds."""
    if is_float(array.dtype) and 0 not in array.shape:
        raise ValueError(f"{name} must hold integers, got {name_of(array.dtype)}")
    if isinstance(array, OnDevice) or array.dtype.kind in "ib":
        return array
    if array.max(initial=0) > MAX_I64:
        raise ValueError(f"an array for {name} must fit int64")
    return array.astype(I64)


def _parameter_type(parameter: Array, result: Dtype) -> Dtype:
    """The type in which the library reads a parameter the fastest."""
    if is_float(result):
        return F64 if result == F64 else F32
    if parameter.dtype.kind in "ib":
        return I64
    return F32 if parameter.dtype == F32 else F64


def _shape_of(size: Size, target: Array | None, parameters: list[Shape], row: Shape = ()) -> Shape:
    """As in NumPy, the parameters are broadcast to the size if there is one."""
    shape: Shape | None = None
    if size is not None:
        shape = shape_of(size)
    elif target is not None:
        shape = target.shape[: len(target.shape) - len(row)]
    likely = parameters[0] if shape is None and parameters else shape or ()
    if parameters.count(likely) == len(parameters):
        return likely + row
    try:
        common = np.broadcast_shapes(shape or (), *parameters)
    except ValueError:
        common = None
    if common is None or shape not in (None, common):
        wanted = "together" if shape is None else f"to {shape}"
        raise ValueError(
            f"parameters of the shapes {', '.join(map(str, parameters))} do not broadcast {wanted}"
        )
    return common + row
