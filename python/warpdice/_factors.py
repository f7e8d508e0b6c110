"""Banded matrices that are factored once, for many solves."""

from collections.abc import Sequence
from typing import Any, Literal, Self, overload

from numpy.typing import NDArray

from . import _core
from ._arguments import (
    MAX_I64,
    ArgumentTypeError,
    AxisError,
    Result,
    Shape,
    axis_in,
    check_pickle,
    integer,
)
from ._bands import NAMES, Method, solution_shape, with_rank
from ._context import CallContext, DeviceChoice
from ._systems import SINGLES, Operand, Solve, in_double_precision, take_operand
from ._types import ComplexValues, OutT

# The device, the rows, and whether the precision is single.
Variant = tuple[str, int, bool]

# Constant diagonals may meet ever new lengths, and their factors must not pile up.
MAX_VARIANTS = 8


class Factors:
    """Tridiagonal or pentadiagonal matrices that are factored once, for many solves.

    `Factors(lower, diag, upper).solve(rhs)` solves the systems of
    `solve_tridiagonal(lower, diag, upper, rhs)`. It keeps a copy of the diagonals and never
    changes, so threads may share it. It can be pickled.

    Parameters
    ----------
    *diagonals : numbers or arrays
        `lower, diag, upper` as for `solve_tridiagonal`, or `lower2, lower, diag, upper, upper2` as
        for `solve_pentadiagonal`. They may also be given by those names. If `diag` is constant
        along the rows, the right-hand sides decide their number, and the first solve factors them.
    axis : int, optional
        The axis along which each system lies.
    periodic : bool, optional
        Whether the first and the last rows are neighbours.
    device, threads : optional
        As for `Generator`. Diagonals that are on a GPU stay there.

    Examples
    --------
    >>> factors = warpdice.Factors(-1, [3, 4, 3], -1)
    >>> factors.solve([2, 2, 2]).round(12)
    array([1., 1., 1.])
    >>> factors.solve([[2j, 2j, 2j], [1, 4, 7]]).round(12)
    array([[0.+1.j, 0.+1.j, 0.+1.j],
           [1.+0.j, 2.+0.j, 3.+0.j]])
    """

    __slots__ = (
        "_axis",
        "_choice",
        "_host",
        "_host_copies",
        "_line",
        "_operands",
        "_original",
        "_periodic",
        "_shape",
        "_variants",
    )

    # It holds the diagonals that have no copy on the host.
    _original: _core.Factors | None

    def __init__(
        self,
        *diagonals: ComplexValues,
        axis: int = -1,
        periodic: bool = False,
        device: object = "cpu",
        threads: int | None = None,
        **named: ComplexValues,
    ) -> None:
        given = _in_order(diagonals, named)
        names = NAMES[len(given)][:-1]
        with CallContext(DeviceChoice(device, threads), None, given) as context:
            operands = [take_operand(context, *pair) for pair in zip(given, names, strict=True)]
            choice = DeviceChoice(context.device.name, threads)
            self._describe(operands, integer(axis, "axis", -MAX_I64), bool(periodic), choice)
            rows = self._shape[self._own_axis]
            # Otherwise the right-hand sides are yet to say what to factor.
            is_known = rows > 1 and 0 not in self._shape
            self._host_copies = [
                None if is_known and operand.shape else _host_copy(context, value, name)
                for operand, value, name in zip(operands, given, names, strict=True)
            ]
            if is_known:
                elements = tuple(operand.elements for operand in operands)
                self._original = self._factor(
                    context.device, elements, rows, not self._needs_double
                )

    def _describe(
        self, operands: Sequence[Operand], axis: int, periodic: bool, choice: DeviceChoice
    ) -> None:
        self._operands = tuple(operand._replace(elements=0) for operand in operands)
        self._shape = _matrix_shape([operand.shape for operand in operands], axis, periodic)
        self._axis, self._periodic, self._choice, self._host = axis, periodic, choice, choice.host
        self._original = None
        self._variants: dict[Variant, _core.Factors] = {}
        # The variant that may serve a single right-hand side directly.
        self._line: _core.Factors | None = None

    @property
    def axis(self) -> int:
        """The axis along which each system lies."""
        return self._axis

    @property
    def periodic(self) -> bool:
        """Whether the systems are periodic."""
        return self._periodic

    @property
    def device(self) -> str:
        """Where a solve runs, unless `rhs` is on a GPU or there is an `out`."""
        return self._choice.name

    @property
    def _own_axis(self) -> int:
        return self._axis % len(self._shape)

    @property
    def _needs_double(self) -> bool:
        return any(operand.needs_double for operand in self._operands)

    @overload
    def solve(
        self,
        rhs: ComplexValues,
        *,
        axis: int | None = None,
        method: Method = "auto",
        return_status: Literal[False] = False,
        out: OutT,
    ) -> OutT: ...
    @overload
    def solve(
        self,
        rhs: ComplexValues,
        *,
        axis: int | None = None,
        method: Method = "auto",
        return_status: bool = False,
        out: Any = None,
    ) -> Any: ...
    def solve(
        self,
        rhs: ComplexValues,
        *,
        axis: int | None = None,
        method: Method = "auto",
        return_status: bool = False,
        out: Any = None,
    ) -> Result:
        """Solves the systems for these right-hand sides.

        Parameters
        ----------
        rhs : array
            It is broadcast with the matrices, so many right-hand sides may share one. It may be
            complex even if they are real.
        axis : int, optional
            In place of the factors' own, so that one matrix can serve each axis of a grid.
        method, return_status, out : optional
            As for `solve_tridiagonal`.

        Returns
        -------
        array, or the solutions and the statuses
        """
        line = self._line
        if line is not None and axis is None and method == "auto" and not return_status:
            x = line.solve_line(self._host, rhs, out)
            if x is not None:
                return x
        with CallContext(self._choice, out, (rhs,)) as context:
            side = take_operand(context, rhs, "rhs")
            axis = self._axis if axis is None else axis
            self._check_axis(axis, len(side.shape))
            solve = Solve(context, (*self._operands, side), axis, self._periodic)
            if 0 in solve.shape:
                return solve.run((0,) * len(self._operands), method, return_status)
            rows, is_single = solve.shape[solve.axis], solve.dtype in SINGLES
            factors = self._variants.get((context.device.name, rows, is_single))
            if factors is None:
                factors = self._factor(context.device, tuple(self._on_host()), rows, is_single)
            return solve.run(factors, method, return_status)

    def _check_axis(self, axis: int, side_rank: int) -> None:
        own_rank = len(self._shape)
        rank = max(own_rank, side_rank)
        if own_rank > 1 and axis_in(axis, rank) - rank != self._own_axis - own_rank:
            raise AxisError(
                f"the rows of these matrices lie along the axis {self._own_axis - own_rank}, which "
                f"is not the axis {axis} of solutions with {rank} axes"
            )

    def _factor(
        self, device: _core.Device, diagonals: tuple[Any, ...], rows: int, is_single: bool
    ) -> _core.Factors:
        """Threads that race here only repeat each other's work."""
        axis = self._own_axis
        shape = (*self._shape[:axis], rows, *self._shape[axis + 1 :])
        factors = _core.Factors.of(device, diagonals, self._periodic, shape, axis, is_single)
        kept = list(self._variants.items())[1 - MAX_VARIANTS :]
        self._variants = dict([*kept, ((device.name, rows, is_single), factors)])
        # The direct way gives the precision of `rhs`, which must then be that of the general way.
        is_direct = device.is_cpu and self.device == "cpu" and self._axis in (0, -1)
        if is_direct and not (is_single and self._needs_double):
            self._line = factors
        return factors

    def _on_host(self) -> list[NDArray[Any]]:
        kept = [] if self._original is None else self._original.diagonals()
        return [
            kept[place] if copy is None else copy for place, copy in enumerate(self._host_copies)
        ]

    def to(self, device: object) -> Self:
        """The same matrices on another device."""
        other = object.__new__(type(self))
        other.__setstate__(self.__getstate__() | {"device": str(device)})
        return other

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {
            "version": 1,
            "diagonals": self._on_host(),
            "shapes": [operand.shape for operand in self._operands],
            "needs_double": self._needs_double,
            "axis": self._axis,
            "periodic": self._periodic,
            "device": self.device,
            "threads": self._choice.threads,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_pickle(state, "Factors")
        self._host_copies = state["diagonals"]
        operands = [
            Operand(0, shape, diagonal.dtype.kind == "c", state["needs_double"])
            for diagonal, shape in zip(state["diagonals"], state["shapes"], strict=True)
        ]
        choice = DeviceChoice(state["device"], state["threads"])
        self._describe(operands, state["axis"], state["periodic"], choice)

    def __repr__(self) -> str:
        shapes = ", ".join(str(operand.shape) for operand in self._operands)
        return (
            f"<Factors of diagonals {shapes}, axis={self._axis}, periodic={self._periodic}, "
            f"device={self.device!r}>"
        )


def _in_order(diagonals: tuple[Any, ...], named: dict[str, Any]) -> tuple[Any, ...]:
    width = len(diagonals) + len(named)
    rest = NAMES[width][len(diagonals) : width] if width in NAMES else None
    if rest is None or set(rest) != set(named):
        got = ", ".join([f"{len(diagonals)} by position", *named])
        raise ArgumentTypeError(
            "Factors takes lower, diag and upper, or lower2, lower, diag, upper and upper2; "
            f"got {got}"
        )
    return (*diagonals, *(named[name] for name in rest))


def _matrix_shape(shapes: Sequence[Shape], axis: int, periodic: bool) -> Shape:
    """It has one row if `diag` does, since the other diagonals may have omitted elements."""
    rank = max(1, *map(len, shapes))
    axis = axis_in(axis, rank) if rank > 1 else 0
    padded = [with_rank(shape, rank, axis) for shape in shapes]
    if padded[len(shapes) // 2][axis] == 1:
        shapes = [(*shape[:axis], 1, *shape[axis + 1 :]) for shape in padded]
    return solution_shape([*shapes, ()], axis, periodic)


def _host_copy(context: CallContext, value: Any, name: str) -> NDArray[Any]:
    return in_double_precision(context.to_host(context.take_real_or_complex(value, name)))
