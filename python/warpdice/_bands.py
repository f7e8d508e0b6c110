"""The rules for the shapes of banded systems, which NumPy's, PyTorch's and JAX's solvers share.

PyTorch's compiler traces this module, with lengths that may be symbolic.
"""

from collections.abc import Sequence
from typing import Literal, TypeAlias

from ._keyed import ArgumentError, Shape, broadcast

Method: TypeAlias = Literal["auto", "thomas", "scan", "pivoting"]

METHODS = ("auto", "thomas", "scan", "pivoting")
# By the number of diagonals.
NAMES = {
    3: ("lower", "diag", "upper", "rhs"),
    5: ("lower2", "lower", "diag", "upper", "upper2", "rhs"),
}


def check_method(method: object) -> None:
    if not isinstance(method, str) or method not in METHODS:
        raise ArgumentError(f"method must be auto, thomas, scan or pivoting, got {method!r}")


def offsets_of(width: int) -> range:
    """Row i of a diagonal multiplies the unknown i + offset."""
    return range(-(width // 2), width // 2 + 1)


def with_rank(shape: Shape, rank: int, axis: int) -> Shape:
    """An input with a single axis lies along `axis`. Any other is broadcast as in NumPy."""
    if len(shape) == 1:
        return (1,) * axis + shape + (1,) * (rank - axis - 1)
    return (1,) * (rank - len(shape)) + shape


def solution_shape(shapes: Sequence[Shape], axis: int, periodic: bool) -> Shape:
    """From the shapes of the diagonals, and then of the right-hand sides. `axis` counts from 0."""
    width, rank = len(shapes) - 1, max([len(shape) for shape in shapes])
    padded = [with_rank(shape, rank, axis) for shape in shapes]
    rows = padded[width // 2][axis]
    if rows == 1:
        rows = padded[width][axis]
    if rows == 0:
        raise ArgumentError("a system must have at least one row")
    for shape, name, offset in zip(padded, NAMES[width], (*offsets_of(width), 0), strict=True):
        length = shape[axis]
        if length != rows and length != 1:
            fewest = rows if periodic else max(rows - abs(offset), 0)
            if length != fewest:
                wanted = f"{rows}" if fewest == rows else f"{rows} or {fewest}"
                raise ArgumentError(
                    f"{name} must have {wanted} elements along the axis, got {length}"
                )
    common = broadcast([(*shape[:axis], rows, *shape[axis + 1 :]) for shape in padded])
    if common is None:
        got = ", ".join(f"{name} {shape}" for name, shape in zip(NAMES[width], shapes, strict=True))
        raise ArgumentError(f"the shapes do not broadcast together: {got}")
    return common


def padding_of(offset: int, length: int, rows: int) -> tuple[int, int]:
    """The unused elements that a diagonal has omitted, before and after its own."""
    omitted = 0 if length == 1 else rows - length
    return (omitted, 0) if offset < 0 else (0, omitted)
