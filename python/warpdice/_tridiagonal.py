"""Batches of tridiagonal systems."""

import enum
from typing import Any, Literal, TypeAlias, overload

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arguments import F32, F64, REALS, U8, Result, Shape, axis_in, text
from ._context import Array, CallContext, DeviceChoice, elements_of
from ._device_array import OnDevice
from ._types import HostDevice, HostValues, OutT, Values

Method: TypeAlias = Literal["auto", "thomas", "scan", "pivoting"]

NAMES = ("lower", "diag", "upper", "rhs")


class Status(enum.IntEnum):
    """How a system fared. With any but the first two, its solution is all NaN."""

    SOLVED = 0
    PIVOTED = 1
    # It needs pivoting, and "thomas" or "scan" was chosen outright.
    UNTRUSTED = 2
    NOT_FINITE = 3
    # A pivot is no larger than its own rounding error.
    SINGULAR = 4
    # Rounding errors grow so much that elimination in float64 leaves no correct digit.
    ILL_CONDITIONED = 5


@overload
def solve_tridiagonal(
    lower: HostValues,
    diag: HostValues,
    upper: HostValues,
    rhs: HostValues,
    *,
    axis: int = -1,
    periodic: bool = False,
    method: Method = "auto",
    return_status: Literal[False] = False,
    out: None = None,
    device: HostDevice = "cpu",
    threads: int | None = None,
) -> NDArray[np.floating[Any]]: ...
@overload
def solve_tridiagonal(
    lower: HostValues,
    diag: HostValues,
    upper: HostValues,
    rhs: HostValues,
    *,
    axis: int = -1,
    periodic: bool = False,
    method: Method = "auto",
    return_status: Literal[True],
    out: None = None,
    device: HostDevice = "cpu",
    threads: int | None = None,
) -> tuple[NDArray[np.floating[Any]], NDArray[np.uint8]]: ...
@overload
def solve_tridiagonal(
    lower: Values,
    diag: Values,
    upper: Values,
    rhs: Values,
    *,
    axis: int = -1,
    periodic: bool = False,
    method: Method = "auto",
    return_status: Literal[False] = False,
    out: OutT,
    device: object = "cpu",
    threads: int | None = None,
) -> OutT: ...
@overload
def solve_tridiagonal(
    lower: Values,
    diag: Values,
    upper: Values,
    rhs: Values,
    *,
    axis: int = -1,
    periodic: bool = False,
    method: Method = "auto",
    return_status: bool = False,
    out: Any = None,
    device: object = "cpu",
    threads: int | None = None,
) -> Any: ...
def solve_tridiagonal(
    lower: Values,
    diag: Values,
    upper: Values,
    rhs: Values,
    *,
    axis: int = -1,
    periodic: bool = False,
    method: Method = "auto",
    return_status: bool = False,
    out: Any = None,
    device: object = "cpu",
    threads: int | None = None,
) -> Result:
    """Solves lower[i] x[i-1] + diag[i] x[i] + upper[i] x[i+1] = rhs[i] along an axis.

    Parameters
    ----------
    lower, diag, upper, rhs : number or array
        They are broadcast, and one with a single axis lies along `axis`. `lower` and `upper` may
        leave out the unused element, unless the systems are periodic.
    axis : int, optional
        The axis along which each system lies.
    periodic : bool, optional
        Whether the first and the last rows are neighbours.
    method : {"auto", "thomas", "scan", "pivoting"}, optional
        The default pivots where it must.
    return_status : bool, optional
        Whether to return a Status for each system. Without it, one with no solution raises
        ValueError.
    out : array, optional
        An array to fill, on the host or on a GPU. It may be `rhs`.
    device, threads : optional
        As for `Generator`.

    Returns
    -------
    array, or the solutions and the statuses

    Examples
    --------
    >>> warpdice.solve_tridiagonal(0, 2, 0, [2, 4, 6])
    array([1., 2., 3.])
    """
    given = lower, diag, upper, rhs
    with CallContext(DeviceChoice(device, threads), out, given) as context:
        arrays = [context.take(value, name) for value, name in zip(given, NAMES, strict=True)]
        shares_matrix = all(len(array.shape) <= 1 for array in arrays[:3])
        target = context.given_output(REALS, None)
        are_single = all(array.dtype == F32 for array in arrays if array.shape)
        dtype = target.dtype if target is not None else F32 if are_single else F64

        rank = max(len(array.shape) for array in arrays)
        axis = axis_in(axis, rank)
        arrays = [_with_rank(array, rank, axis) for array in arrays]
        shape = _common_shape(arrays, axis, periodic)
        line = _along(shape[axis], rank, axis)
        solution = context.output(target, shape, dtype)

        elements = []
        for array, name in zip(arrays, NAMES, strict=True):
            if dtype == F32:
                _check_underflow(context, array, name)
            lags = [0] * rank
            lags[axis] = int(name == "lower" and array.shape[axis] < shape[axis])
            if name == "rhs" and rhs is out and solution is target:
                elements.append(elements_of(solution))
            else:
                filled = array if array.shape[axis] > 0 else np.zeros((1,) * rank)
                elements.append(
                    context.lay_out(
                        filled, line if shares_matrix and name != "rhs" else shape, dtype, lags
                    )
                )
        results = [solution]
        if return_status:
            results.append(context.output(None, shape[:axis] + shape[axis + 1 :], U8))
        elements += map(elements_of, results)
        _core.solve_tridiagonal(
            context.device,
            elements,
            shape,
            axis,
            shares_matrix and shape != line,
            bool(periodic),
            text(method, "method"),
        )
        if return_status:
            return context.result(solution), context.new_array(results[1])
        return context.result(solution)


def _check_underflow(context: CallContext, array: Array, name: str) -> None:
    """To round such a number away would change the system, and perhaps all of its solution."""
    if array.dtype.kind != "f" or array.dtype.itemsize <= 4:
        return
    if isinstance(array, OnDevice):
        underflows = _core.underflows_f32(context.device, context.lay_out(array, array.shape, F64))
    else:
        underflows = bool(((np.abs(array) < np.finfo(F32).tiny) & (array != 0)).any())
    if underflows:
        raise ValueError(f"{name} has a number that is too small for float32; solve in float64")


def _along(length: int, rank: int, axis: int) -> Shape:
    return (1,) * axis + (length,) + (1,) * (rank - axis - 1)


def _with_rank(array: Array, rank: int, axis: int) -> Array:
    missing = rank - len(array.shape)
    if missing == 0:
        return array
    is_line = len(array.shape) == 1
    shape = _along(array.shape[0], rank, axis) if is_line else (1,) * missing + array.shape
    if not isinstance(array, OnDevice):
        return array.reshape(shape)
    strides = array.strides * rank if is_line else (0,) * missing + array.strides
    return OnDevice(array.memory, shape, array.dtype, strides)


def _common_shape(arrays: list[Array], axis: int, periodic: bool) -> Shape:
    lengths = [array.shape[axis] for array in arrays]
    rows = max(lengths[1], lengths[3])
    if rows == 0:
        raise ValueError("a system must have at least one row")
    for length, name in zip(lengths, NAMES, strict=True):
        may_be_short = name in ("lower", "upper") and not periodic
        if length not in (1, rows, rows - may_be_short):
            wanted = f"{rows} or {rows - 1}" if may_be_short else rows
            raise ValueError(f"{name} must have {wanted} elements along the axis, got {length}")
    shapes = {(*array.shape[:axis], rows, *array.shape[axis + 1 :]) for array in arrays}
    try:
        return shapes.pop() if len(shapes) == 1 else np.broadcast_shapes(*shapes)
    except ValueError:
        got = ", ".join(f"{name} {array.shape}" for name, array in zip(NAMES, arrays, strict=True))
        raise ValueError(f"the shapes do not broadcast together: {got}") from None
