# mypy: disable-error-code="override"
"""A generator's place in its sequence, and the one way in which it fills arrays."""

import copyreg
import math
from collections.abc import Sequence
from typing import Any, Generic, Self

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
    check_pickle,
    integer,
    is_float,
    real,
    shape_of,
)
from ._bit_generator import Philox, position_of, restored, sequence_of
from ._context import Array, CallContext, DeviceChoice, contiguous, dtype_of, elements_of, widened
from ._device_array import OnDevice
from ._types import ArrayT, Seed, Size

NUMBERS = (float, int)
NUMPY_VALUES = (*NUMBERS, list, tuple, np.ndarray, np.generic)


class Draws(_core.NumpyBase, Generic[ArrayT]):
    """The base of Generator."""

    # The smallest draws read these, and slots are the quickest to read.
    __slots__ = ("_choice", "_is_cpu", "_state")

    def __new__(cls, *_: Any, **__: Any) -> Self:
        generator = object.__new__(cls)
        _core.reset_numpy_base(generator)
        return generator

    def __init__(
        self,
        seed: Seed = None,
        device: object = "cpu",
        *,
        stream: int = 0,
        offset: int = 0,
        threads: int | None = None,
    ) -> None:
        choice = DeviceChoice(device, threads)
        choice.open()
        if not isinstance(seed, Philox):
            seed = Philox(seed, stream=stream, offset=offset)
        elif stream != 0 or offset != 0:
            raise ValueError("a Philox has its own stream and offset, so give them to it")
        self._attach(seed, choice)

    def _attach(self, bits: Philox, choice: DeviceChoice) -> None:
        np.random.Generator.__init__(self, bits)
        self._state = position_of(bits)
        self._choice = choice
        self._is_cpu = choice.name == "cpu"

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
        self._state.reserve(integer(draws, "draws"))

    def save(self) -> str:
        """The state as one line, which C++ and every later release can restore."""
        return self._state.save()

    @classmethod
    def restore(cls, state: str, device: object = "cpu", *, threads: int | None = None) -> Self:
        """Returns a generator that continues from a state that `save` returned."""
        return cls(restored(state), device, threads=threads)

    def spawn(self, n_children: int) -> list[Self]:
        """Independent generators, each with a seed and a stream from four draws of this one.

        Unlike NumPy's, this advances the generator, and the children depend on where it was.
        `bit_generator.spawn` works as NumPy's does.

        Parameters
        ----------
        n_children : int
            The number of generators.

        Returns
        -------
        list of Generator

        Examples
        --------
        >>> len(warpdice.Generator(1).spawn(4))
        4
        """
        count = integer(n_children, "n_children", 0, MAX_I64 // 16)
        keys = self._on_host("bits", [], (count, 4), U32).view(U64).tolist()
        choice = self._choice
        return [
            type(self)(seed, choice.name, stream=stream, threads=choice.threads)
            for seed, stream in keys
        ]

    def __reduce__(self) -> Any:
        return copyreg.__newobj__, (type(self),), self.__getstate__()  # type: ignore[attr-defined]

    def __getstate__(self) -> dict[str, Any]:
        choice = self._choice
        sequence = sequence_of(self._bit_generator)  # type: ignore[attr-defined]
        return {
            "version": 1,
            "state": self.save(),
            "device": choice.name,
            "threads": choice.threads,
            # It counts the children that other libraries have spawned, which must not recur.
            "seed_seq": sequence.state if isinstance(sequence, np.random.SeedSequence) else None,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        _core.reset_numpy_base(self)  # The oldest protocols do not call __new__.
        check_pickle(state, "Generator")
        fields = state.get("seed_seq")
        bits = restored(state["state"], fields and np.random.SeedSequence(**fields))
        self._attach(bits, DeviceChoice(state["device"], state["threads"]))

    def __str__(self) -> str:
        return repr(self)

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
        given: dict[str, Any],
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
        shapes = [] if are_numbers else _take_all(context, given, parameters)
        target = None if out is None else context.given_output(allowed, dtype)
        dtype = dtype_of(target, allowed, dtype)
        if size is None and target is None and not shapes:
            value = self._on_host(distribution, parameters, (1,), dtype)
            return (widened(value) if dtype is BF16 else value).item()
        written = context.output(
            target, result_shape(size, target, shapes), dtype, takes_strides=True
        )
        if not shapes:
            self._state.fill(
                context.device, elements_of(written), distribution, parameters, 1, context.must_wait
            )
            return context.result(written)
        with context:
            laid_out = [
                value
                if isinstance(value, NUMBERS)
                else context.parameter(value, parameter_type(value, dtype))
                for value in parameters
            ]
            self._state.fill(
                context.device, elements_of(written), distribution, laid_out, 1, context.must_wait
            )
        return context.result(written)

    def _draw_passing_nan(
        self,
        name: str,
        distribution: str,
        given: dict[str, Any],
        size: Size,
        dtype: DTypeLike | None,
        out: Any,
    ) -> Result:
        """As in NumPy, a NaN in this parameter gives NaN, in a call that NumPy could have made."""
        is_as_numpy = self._is_cpu and dtype is None and out is None
        if is_as_numpy and all(isinstance(value, NUMPY_VALUES) for value in given.values()):
            values = np.asarray(given[name])
            if values.dtype.kind == "f" and (is_nan := np.isnan(values)).any():
                valid = given | {name: np.where(is_nan, 0, values)}
                drawn = self._draw(distribution, valid, size, FLOATS, None, None)
                return math.nan if isinstance(drawn, float) else np.where(is_nan, np.nan, drawn)
        return self._draw(distribution, given, size, FLOATS, dtype, out)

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
                target, result_shape(size, target, [], row), dtype, takes_strides=True
            )
            self._state.fill(
                context.device, elements_of(written), distribution, parameters, math.prod(row), True
            )
            return context.result(written)


def _take_all(context: CallContext, given: dict[str, Any], parameters: list[Any]) -> list[Shape]:
    """Makes each of `parameters` a number or an array, and returns the arrays' shapes."""
    shapes = []
    for place, name in enumerate(given):
        value = parameters[place]
        if not isinstance(value, NUMBERS):
            array = context.take(value, name)
            if array.shape or isinstance(array, OnDevice):
                parameters[place] = array
                shapes.append(array.shape)
                continue
            # A subclass, such as a quantity with a unit, has its own say in the conversion.
            number = (
                value if isinstance(value, np.ndarray) and value.dtype == array.dtype else array
            )
            value = float(number) if array.dtype.kind == "f" else int(number)
        if isinstance(value, int):
            value = int(value) if -MAX_I64 <= value <= MAX_U64 else real(value, name)
        parameters[place] = value
    return shapes


def check_width(low: Any, high: Any) -> None:
    """Raises what NumPy does for ends of `uniform` that are infinitely far apart."""
    try:
        with np.errstate(all="ignore"):
            is_finite = np.isfinite(np.subtract(high, low, dtype=F64)).all()
    except (TypeError, ValueError):
        return
    if not is_finite:
        raise OverflowError("uniform: high - low must be finite") from None


def parameter_type(parameter: Array, result: Dtype) -> Dtype:
    """The type in which the library reads a parameter the fastest."""
    if is_float(result):
        return F64 if result == F64 else F32
    if parameter.dtype.kind in "ib":
        return I64
    return F32 if parameter.dtype == F32 else F64


def result_shape(
    size: Size, target: Array | None, parameters: list[Shape], row: Shape = ()
) -> Shape:
    """As in NumPy, the parameters are broadcast to the size if there is one."""
    shape: Shape | None = None
    if size is not None:
        shape = shape_of(size)
    elif target is not None:
        shape = target.shape[: len(target.shape) - len(row)]
    likely = parameters[0] if shape is None and parameters else shape or ()
    if all(one in (likely, ()) for one in parameters):
        return likely + row
    try:
        common = np.broadcast_shapes(shape or (), *parameters)
    except ValueError:
        common = None
    if common is None or shape not in (None, common):
        given = f"parameters of the shapes {', '.join(map(str, parameters))}"
        if shape is None:
            raise ValueError(f"{given} do not broadcast together")
        # It starts as NumPy's message does.
        raise ValueError(f"Output size {shape} is not compatible: {given} do not broadcast to it")
    return common + row
