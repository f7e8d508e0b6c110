"""Batches of tridiagonal and pentadiagonal systems."""

import enum
from typing import Any, Literal, TypedDict, Unpack, overload

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arguments import Result
from ._bands import NAMES, Method
from ._context import MAX_THREADS, CallContext, DeviceChoice
from ._systems import Solve, take_operand
from ._types import ComplexHostValues, ComplexValues, HostDevice, OutT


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


class Options(TypedDict, total=False):
    """Those that do not decide the type of the result."""

    axis: int
    periodic: bool
    method: Method
    threads: int | None


@overload
def solve_tridiagonal(
    lower: ComplexHostValues,
    diag: ComplexHostValues,
    upper: ComplexHostValues,
    rhs: ComplexHostValues,
    *,
    return_status: Literal[False] = False,
    out: None = None,
    device: HostDevice = "cpu",
    **options: Unpack[Options],
) -> NDArray[Any]: ...
@overload
def solve_tridiagonal(
    lower: ComplexHostValues,
    diag: ComplexHostValues,
    upper: ComplexHostValues,
    rhs: ComplexHostValues,
    *,
    return_status: Literal[True],
    out: None = None,
    device: HostDevice = "cpu",
    **options: Unpack[Options],
) -> tuple[NDArray[Any], NDArray[np.uint8]]: ...
@overload
def solve_tridiagonal(
    lower: ComplexValues,
    diag: ComplexValues,
    upper: ComplexValues,
    rhs: ComplexValues,
    *,
    return_status: Literal[False] = False,
    out: OutT,
    device: object = "cpu",
    **options: Unpack[Options],
) -> OutT: ...
@overload
def solve_tridiagonal(
    lower: ComplexValues,
    diag: ComplexValues,
    upper: ComplexValues,
    rhs: ComplexValues,
    *,
    return_status: bool = False,
    out: Any = None,
    device: object = "cpu",
    **options: Unpack[Options],
) -> Any: ...
def solve_tridiagonal(
    lower: ComplexValues,
    diag: ComplexValues,
    upper: ComplexValues,
    rhs: ComplexValues,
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
        They are real or complex. They are broadcast, and one with a single axis lies along `axis`.
        `lower` and `upper` may leave out the unused element, unless the systems are periodic.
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
        The solutions are complex if any input is. Without `out`, they have single precision if all
        the arrays do, and double precision otherwise.

    Examples
    --------
    >>> warpdice.solve_tridiagonal(0, 2, 0, [2, 4, 6])
    array([1., 2., 3.])
    """
    diagonals = lower, diag, upper
    return _solve(diagonals, rhs, axis, periodic, method, return_status, out, device, threads)


@overload
def solve_pentadiagonal(
    lower2: ComplexHostValues,
    lower: ComplexHostValues,
    diag: ComplexHostValues,
    upper: ComplexHostValues,
    upper2: ComplexHostValues,
    rhs: ComplexHostValues,
    *,
    return_status: Literal[False] = False,
    out: None = None,
    device: HostDevice = "cpu",
    **options: Unpack[Options],
) -> NDArray[Any]: ...
@overload
def solve_pentadiagonal(
    lower2: ComplexHostValues,
    lower: ComplexHostValues,
    diag: ComplexHostValues,
    upper: ComplexHostValues,
    upper2: ComplexHostValues,
    rhs: ComplexHostValues,
    *,
    return_status: Literal[True],
    out: None = None,
    device: HostDevice = "cpu",
    **options: Unpack[Options],
) -> tuple[NDArray[Any], NDArray[np.uint8]]: ...
@overload
def solve_pentadiagonal(
    lower2: ComplexValues,
    lower: ComplexValues,
    diag: ComplexValues,
    upper: ComplexValues,
    upper2: ComplexValues,
    rhs: ComplexValues,
    *,
    return_status: Literal[False] = False,
    out: OutT,
    device: object = "cpu",
    **options: Unpack[Options],
) -> OutT: ...
@overload
def solve_pentadiagonal(
    lower2: ComplexValues,
    lower: ComplexValues,
    diag: ComplexValues,
    upper: ComplexValues,
    upper2: ComplexValues,
    rhs: ComplexValues,
    *,
    return_status: bool = False,
    out: Any = None,
    device: object = "cpu",
    **options: Unpack[Options],
) -> Any: ...
def solve_pentadiagonal(
    lower2: ComplexValues,
    lower: ComplexValues,
    diag: ComplexValues,
    upper: ComplexValues,
    upper2: ComplexValues,
    rhs: ComplexValues,
    *,
    axis: int = -1,
    periodic: bool = False,
    method: Method = "auto",
    return_status: bool = False,
    out: Any = None,
    device: object = "cpu",
    threads: int | None = None,
) -> Result:
    """Solves pentadiagonal systems along an axis.

    Row i is the equation
    lower2[i] x[i-2] + lower[i] x[i-1] + diag[i] x[i] + upper[i] x[i+1] + upper2[i] x[i+2] = rhs[i].

    Parameters
    ----------
    lower2, lower, diag, upper, upper2, rhs : number or array
        They are real or complex. They are broadcast, and one with a single axis lies along `axis`.
        Unless the systems are periodic, `lower` and `upper` may leave out their unused element, and
        `lower2` and `upper2` their two.
    axis, periodic, method, return_status, out, device, threads : optional
        As for `solve_tridiagonal`.

    Returns
    -------
    array, or the solutions and the statuses

    Examples
    --------
    >>> warpdice.solve_pentadiagonal(1, -4, 9, -4, 1, [6, 2, 3, 2, 6]).round(12)
    array([1., 1., 1., 1., 1.])
    """
    diagonals = lower2, lower, diag, upper, upper2
    return _solve(diagonals, rhs, axis, periodic, method, return_status, out, device, threads)


def _solve(
    diagonals: tuple[Any, ...],
    rhs: Any,
    axis: int,
    periodic: bool,
    method: Method,
    return_status: bool,
    out: Any,
    device: object,
    threads: int | None,
) -> Result:
    periodic = bool(periodic)
    if (
        type(rhs) is np.ndarray
        and (device == "cpu" and method == "auto" and not return_status)
        and (threads is None or (type(threads) is int and 0 < threads <= MAX_THREADS))
    ):
        x = _core.solve_directly(diagonals, rhs, out, axis, periodic, threads or 0)
        if x is not None:
            return x
    given = *diagonals, rhs
    with CallContext(DeviceChoice(device, threads), out, given) as context:
        operands = [
            take_operand(context, value, name)
            for value, name in zip(given, NAMES[len(diagonals)], strict=True)
        ]
        solve = Solve(context, operands, axis, periodic)
        return solve.run(
            tuple([operand.elements for operand in operands[:-1]]), method, return_status
        )
