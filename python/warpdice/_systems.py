"""From a caller's arrays to a solve of banded systems, with or without factors."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arguments import (
    C64,
    C128,
    COMPLEXES,
    F32,
    F64,
    REALS,
    U8,
    Dtype,
    Result,
    Shape,
    axis_in,
    text,
)
from ._bands import Method, solution_shape
from ._context import CallContext, Elements, elements_of, is_plain
from ._device_array import OnDevice

SINGLES = (F32, C64)
SOLVED_TYPES = (*REALS, *COMPLEXES)

_solution_shape = functools.lru_cache(maxsize=256)(solution_shape)


class Operand(NamedTuple):
    """A diagonal or the right-hand sides."""

    # The native module broadcasts and converts these, and brings them to the device.
    elements: Elements | complex
    shape: Shape
    is_complex: bool
    # A number does not decide the precision.
    needs_double: bool


def take_operand(context: CallContext, value: Any, name: str) -> Operand:
    if type(value) in (float, complex) or (type(value) is int and abs(value) <= 2**53):
        return Operand(value, (), type(value) is complex, False)
    array = context.take_real_or_complex(value, name)
    is_complex = array.dtype.kind == "c"
    if isinstance(array, OnDevice):
        return Operand(array.view, array.shape, is_complex, _needs_double(array.shape, array.dtype))
    needs_double = _needs_double(array.shape, array.dtype.newbyteorder("="))
    if array.dtype not in SOLVED_TYPES or not is_plain(array):
        array = np.broadcast_to(in_double_precision(array), array.shape)
    return Operand(array, array.shape, is_complex, needs_double)


def in_double_precision(array: NDArray[Any]) -> NDArray[Any]:
    """A copy, which has the length 1 along the axes that NumPy has broadcast."""
    compact = array[(*(slice(1 if stride == 0 else None) for stride in array.strides), ...)]
    # What overflows becomes infinite, and gets its status.
    with np.errstate(over="ignore"):
        return compact.astype(C128 if array.dtype.kind == "c" else F64)


def _needs_double(shape: Shape, dtype: Dtype) -> bool:
    return bool(shape) and dtype not in SINGLES


class Solve:
    """The shape and the type of a call's solutions, and where they go."""

    __slots__ = ("_context", "_out", "_periodic", "_rhs", "axis", "dtype", "shape")

    def __init__(
        self, context: CallContext, operands: Sequence[Operand], axis: int, periodic: bool
    ) -> None:
        """The operands are the diagonals, and then the right-hand sides."""
        _, shapes, are_complex, need_double = zip(*operands, strict=True)
        self._context, self._periodic, self._rhs = context, periodic, operands[-1].elements
        self._out = context.given_output(COMPLEXES if any(are_complex) else SOLVED_TYPES, None)
        if self._out is not None:
            self.dtype = self._out.dtype
        else:
            double, single = COMPLEXES if any(are_complex) else REALS
            self.dtype = double if any(need_double) else single
        self.axis = axis_in(axis, max(map(len, shapes)))
        self.shape = _solution_shape(shapes, self.axis, periodic)

    def run(
        self,
        matrices: _core.Factors | tuple[Elements | complex, ...],
        method: Method,
        return_status: bool,
    ) -> Result:
        context, shape, axis, rhs = self._context, self.shape, self.axis, self._rhs
        is_like_rhs = isinstance(rhs, np.ndarray) and rhs.shape == shape and 0 not in rhs.strides
        if self._out is None and is_like_rhs and context.device.is_cpu:
            # The solver reads `rhs` in place only if the solutions are laid out alike.
            x: Any = np.empty_like(rhs, self.dtype)
        else:
            x = context.output(self._out, shape, self.dtype, takes_strides=True)
        statuses = (
            context.output(None, shape[:axis] + shape[axis + 1 :], U8) if return_status else None
        )
        _core.solve_banded(
            context.device,
            matrices,
            self._periodic,
            rhs,
            elements_of(x),
            None if statuses is None else elements_of(statuses),
            axis,
            text(method, "method"),
            x is not self._out,
        )
        solutions = context.result(x)
        return solutions if statuses is None else (solutions, context.new_array(statuses))
