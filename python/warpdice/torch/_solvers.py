"""Banded solvers, as the operator `torch.ops.warpdice.solve_banded` with its derivatives."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import torch
from torch import Tensor
from torch._functorch.utils import enable_single_level_autograd_function
from torch.autograd import forward_ad
from torch.autograd.function import _SingleLevelFunction

from warpdice import _bands
from warpdice._arguments import axis_in
from warpdice._bands import Method
from warpdice._keyed import ArgumentError, broadcast

from ._calls import PLAIN, is_eager
from ._operators import library, moved, tensors

Operand: TypeAlias = Tensor | complex | Sequence[Any] | np.ndarray[Any, Any]

DOUBLES = (torch.float64, torch.complex128)
_internal: Any = torch._C


@dataclass(frozen=True)
class Solve:
    """The arguments of the operator that are not tensors."""

    # It counts from the end, so that vmap can add axes.
    axis: int
    periodic: bool
    transposed: bool
    method: str


def solve_tridiagonal(
    lower: Operand,
    diag: Operand,
    upper: Operand,
    rhs: Operand,
    *,
    axis: int = -1,
    periodic: bool = False,
    method: Method = "auto",
    return_status: bool = False,
) -> Any:
    """Solves lower[i] x[i-1] + diag[i] x[i] + upper[i] x[i+1] = rhs[i], differentiably.

    The arguments are those of `warpdice.solve_tridiagonal`. A system without a solution gives NaN
    and raises nothing, and `return_status=True` adds each system's `warpdice.Status` as uint8.
    """
    return _solve((lower, diag, upper, rhs), axis, periodic, method, return_status)


def solve_pentadiagonal(
    lower2: Operand,
    lower: Operand,
    diag: Operand,
    upper: Operand,
    upper2: Operand,
    rhs: Operand,
    *,
    axis: int = -1,
    periodic: bool = False,
    method: Method = "auto",
    return_status: bool = False,
) -> Any:
    """Solves pentadiagonal systems, differentiably.

    The arguments are those of `warpdice.solve_pentadiagonal`. A system without a solution gives NaN
    and raises nothing, and `return_status=True` adds each system's `warpdice.Status` as uint8.
    """
    return _solve((lower2, lower, diag, upper, upper2, rhs), axis, periodic, method, return_status)


def _solve(
    given: Sequence[Any], axis: int, periodic: bool, method: Method, return_status: bool
) -> Any:
    _bands.check_method(method)
    periodic = bool(periodic)
    results = _solve_directly(given, axis, periodic, method) if is_eager() else None
    if results is None:
        results = _apply(*_prepare(given, axis, periodic, method))
    return results if return_status else results[0]


def _solve_directly(given: Sequence[Any], axis: int, periodic: bool, method: Method) -> Any:
    """The general way takes longer than a small solve. Returns None unless the call is simple."""
    *diagonals, rhs = given
    if not _is_plain(rhs):
        return None
    shape, dtype = rhs.shape, rhs.dtype
    try:
        axis = axis_in(axis, len(shape))
        for place, value in enumerate(diagonals):
            if type(value) in (int, float) and not dtype.is_complex:
                diagonals[place] = rhs.new_full((), value)
            elif not (
                _is_plain(value) and value.dtype is dtype and value.shape in (shape, (shape[axis],))
            ):
                return None
        x = torch.empty_like(rhs)
        statuses = rhs.new_empty(shape[:axis] + shape[axis + 1 :], dtype=torch.uint8)
        tensors.solve(tuple(diagonals), rhs, x, statuses, axis, periodic, False, method)
    except (ValueError, RuntimeError):
        # The general way serves the call, or explains what is wrong.
        return None
    return x, statuses


def _is_plain(value: Any) -> bool:
    return (
        type(value) in PLAIN
        and not (value.requires_grad and torch.is_grad_enabled())
        and not (value.is_conj() or value.is_neg())
    )


def _prepare(
    given: Sequence[Any], axis: int, periodic: bool, method: Method
) -> tuple[Solve, list[Tensor]]:
    width = len(given) - 1
    arrays = _as_tensors(given)
    rank = max([array.dim() for array in arrays])
    axis = axis_in(axis, rank)
    rows = _bands.solution_shape([tuple(array.shape) for array in arrays], axis, periodic)[axis]
    for place, offset in enumerate((*_bands.offsets_of(width), 0)):
        array = arrays[place]
        if array.dim() == 0:
            continue
        if array.dim() < rank:
            array = array.reshape(_bands.with_rank(tuple(array.shape), rank, axis))
        arrays[place] = _padded(
            array, axis - rank, *_bands.padding_of(offset, array.shape[axis], rows)
        )
    return Solve(axis - rank, periodic, False, method), arrays


def _as_tensors(given: Sequence[Any]) -> list[Tensor]:
    """On one device and in one precision. A real matrix stays real."""
    values, deciding = [], []
    for value, name in zip(given, _bands.NAMES[len(given) - 1], strict=True):
        if isinstance(value, (list, tuple)):
            values.append(torch.as_tensor(np.array(value)))
        elif isinstance(value, np.generic):
            values.append(value.item())
        elif isinstance(value, (Tensor, np.ndarray)):
            array = value if isinstance(value, Tensor) else torch.as_tensor(np.array(value))
            values.append(array)
            deciding += [array] if array.is_floating_point() or array.is_complex() else []
        elif isinstance(value, (int, float, complex, torch.SymInt, torch.SymFloat)):
            values.append(value)
        else:
            raise TypeError(f"{name} must be a number or a tensor, got {type(value).__name__}")
    # As in PyTorch, tensors with axes decide the precision before those without.
    dtypes = [array.dtype for array in [array for array in deciding if array.dim() > 0] or deciding]
    is_double = any(dtype in DOUBLES for dtype in dtypes or [torch.get_default_dtype()])
    device = _device_of([value for value in given if isinstance(value, Tensor)])
    are_complex = [
        value.is_complex() if isinstance(value, Tensor) else isinstance(value, complex)
        for value in values
    ]
    results = []
    for place, value in enumerate(values):
        if any(are_complex if place == len(values) - 1 else are_complex[:-1]):
            dtype = torch.complex128 if is_double else torch.complex64
        else:
            dtype = torch.float64 if is_double else torch.float32
        if not isinstance(value, Tensor):
            results.append(torch.full((), value, dtype=dtype, device=device))
        elif value.dtype != dtype or value.device != device:
            results.append(moved(value.to(dtype), device))
        else:
            results.append(value)
    return results


def _device_of(arrays: Sequence[Tensor]) -> torch.device:
    """As in PyTorch, a tensor of no axes on the CPU goes with any device."""
    placed = [array.device for array in arrays if array.dim() > 0 or not array.is_cpu]
    device = placed[0] if placed else torch.device("cpu")
    for own in placed:
        if own != device:
            raise ArgumentError(f"expected all tensors to be on {device}, but found one on {own}")
    return device


def _padded(array: Tensor, axis: int, before: int, after: int) -> Tensor:
    if before == 0 and after == 0:
        return array
    return torch.nn.functional.pad(array, (0, 0) * (-1 - axis) + (before, after))


def _apply(solve: Solve, arrays: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    """The arrays are the diagonals, with all their elements or one, and the right-hand sides."""
    given = arrays if len(arrays) == 6 else (None, *arrays[:3], None, arrays[3])
    results: tuple[Tensor, Tensor] = _operator(
        *given, solve.axis, solve.periodic, solve.transposed, solve.method
    )
    return results


def _split(arguments: Sequence[Any]) -> tuple[Solve, list[Tensor]]:
    """From the operator's arguments."""
    return Solve(*arguments[6:]), [array for array in arguments[:6] if array is not None]


def _allocate(solve: Solve, arrays: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    rhs = arrays[-1]
    shape = broadcast([tuple(array.shape) for array in arrays])
    if shape is None:
        raise ArgumentError("the diagonals and the right-hand sides must broadcast together")
    # The solver reads `rhs` in place only if the solutions are laid out alike.
    is_like_rhs = rhs.shape == shape and 0 not in rhs.stride()
    x = torch.empty_like(rhs) if is_like_rhs else rhs.new_empty(shape)
    axis = len(shape) + solve.axis
    return x, rhs.new_empty(shape[:axis] + shape[axis + 1 :], dtype=torch.uint8)


def _execute(solve: Solve, given: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    # The dispatcher resolves these signs too, unless compiled code has turned that off.
    arrays = [a.resolve_conj().resolve_neg() if a.is_conj() or a.is_neg() else a for a in given]
    x, statuses = _allocate(solve, arrays)
    if not x.is_meta:
        options = x.dim() + solve.axis, solve.periodic, solve.transposed, solve.method
        try:
            tensors.solve(tuple(arrays[:-1]), arrays[-1], x, statuses, *options)
        except ValueError as error:
            raise ArgumentError(*error.args) from None
    return x, statuses


def _batched(info: Any, axes: Sequence[Any], *arguments: Any) -> tuple[Any, tuple[int, int]]:
    """The mapped axis comes first. Matrices that are not mapped are shared along it."""
    given = list(arguments[:6])
    rank = max(
        a.dim() - (axis is not None) for a, axis in zip(given, axes, strict=False) if a is not None
    )
    for place, array in enumerate(given):
        if array is not None:
            array = array.unsqueeze(0) if axes[place] is None else array.movedim(axes[place], 0)
            given[place] = array[(slice(None),) + (None,) * (rank + 1 - array.dim())]
    return _operator(*given, *arguments[6:]), (0, 0)


def _conjugate(array: Tensor) -> Tensor:
    """PyTorch 2.11's compiler drops the sign of a lazy conj() that is returned as a gradient."""
    return torch.complex(array.real, -array.imag) if array.is_complex() else array


def _shifted(solve: Solve, array: Tensor, by: int) -> Tensor:
    """Row i of the result is row i + by of the array."""
    if by == 0:
        return array
    if solve.periodic:
        return array.roll(-by, solve.axis)
    return _padded(_rows(solve, array, by, by), solve.axis, *_margins(solve, array, by))


def _margins(solve: Solve, like: Tensor, offset: int) -> tuple[int, int]:
    """How many of the first and the last rows of a diagonal lie outside the matrix."""
    unused = min(abs(offset), like.shape[solve.axis])
    return (unused, 0) if offset < 0 else (0, unused)


def _rows(solve: Solve, array: Tensor, offset: int, by: int) -> Tensor:
    """The rows in which a diagonal lies inside the matrix, moved on by 0 or by its offset."""
    before, after = _margins(solve, array, offset)
    length = array.shape[solve.axis] - before - after
    return array.narrow(solve.axis, before if by == 0 else after, length)


def _product(solve: Solve, offset: int, by_row: Tensor, by_column: Tensor) -> Tensor:
    """Row i is by_row[i] * by_column[i + offset], or exactly 0 outside the matrix."""
    if solve.periodic or offset == 0:
        return by_row * _shifted(solve, by_column, offset)
    inside = _rows(solve, by_row, offset, 0) * _rows(solve, by_column, offset, offset)
    return _padded(inside, solve.axis, *_margins(solve, by_row, offset))


def _gradients(ctx: Any, weights: Tensor) -> list[Tensor | None]:
    """Those of the operator's six tensors. The adjoint solves the conjugate transposed systems."""
    solve: Solve = ctx.solve
    *diagonals, x = ctx.saved_tensors
    flipped = replace(solve, transposed=not solve.transposed)
    if diagonals[0].is_complex():
        adjoint = _conjugate(_apply(flipped, [*diagonals, _conjugate(weights)])[0])
    else:
        adjoint = _apply(flipped, [*diagonals, weights])[0]
    factor = -_conjugate(x) if any(ctx.needs_input_grad[:5]) else x
    pair = (factor, adjoint) if solve.transposed else (adjoint, factor)
    gradients: list[Tensor | None] = [None] * 6
    for offset, diagonal in zip(_bands.offsets_of(len(diagonals)), diagonals, strict=True):
        if ctx.needs_input_grad[2 + offset]:
            terms = _product(solve, offset, *pair)
            terms = terms if diagonal.is_complex() or not terms.is_complex() else terms.real
            gradients[2 + offset] = terms.sum_to_size(diagonal.shape)
    if ctx.needs_input_grad[5]:
        gradients[5] = adjoint.sum_to_size(ctx.rhs_shape)
    return gradients


def _tangent(solve: Solve, saved: Sequence[Tensor], tangents: Sequence[Any]) -> Tensor:
    """If A x = b, then A dx = db - dA x."""
    *diagonals, x = saved
    residual = torch.zeros_like(x) if tangents[5] is None else tangents[5].expand(x.shape)
    for offset in _bands.offsets_of(len(diagonals)):
        if tangents[2 + offset] is None:
            continue
        change = tangents[2 + offset].expand(x.shape)
        if solve.transposed:
            residual = residual - _shifted(solve, change * x, -offset)
        else:
            residual = residual - _product(solve, offset, change, x)
    return _apply(solve, [*diagonals, residual])[0]


class _Derivatives(_SingleLevelFunction):
    """It serves one level of torch.func at a time, as those of PyTorch's own operators do.

    The public ways lose a derivative: register_autograd has no forward mode, and an ordinary
    Function has none under the compiler, and gives 0 for one forward derivative of another.
    """

    @staticmethod
    def forward(ctx: Any, *arguments: Any) -> Any:
        *given, (keys, has_grad, has_forward_grad) = arguments
        # A Function turns both modes off, but the levels below this one must keep the caller's.
        with (
            torch.set_grad_enabled(has_grad),
            forward_ad._set_fwd_grad_enabled(has_forward_grad),
            _internal._AutoDispatchBelowAutograd(),
        ):
            x, statuses = _operator.redispatch(keys & _internal._after_autograd_keyset, *given)
        ctx.solve, (*diagonals, rhs) = _split(given)
        ctx.rhs_shape = rhs.shape
        ctx.save_for_backward(*diagonals, x)
        ctx.save_for_forward(*diagonals, x)
        return x, statuses

    @staticmethod
    def backward(ctx: Any, *weights: Tensor) -> tuple[Tensor | None, ...]:
        return *_gradients(ctx, weights[0]), *[None] * 5

    @staticmethod
    def jvp(ctx: Any, *tangents: Any) -> tuple[Tensor, None]:
        with forward_ad._set_fwd_grad_enabled(True):
            saved = [forward_ad.unpack_dual(array, level=0).primal for array in ctx.saved_tensors]
            return _tangent(ctx.solve, saved, tangents), None


def _with_derivatives(keys: Any, *arguments: Any) -> Any:
    state = keys, torch.is_grad_enabled(), forward_ad._is_fwd_grad_enabled()
    with enable_single_level_autograd_function():
        return _Derivatives.apply(*arguments, state)


library.define(
    "solve_banded(Tensor? lower2, Tensor lower, Tensor diag, Tensor upper, Tensor? upper2, "
    "Tensor rhs, int axis, bool periodic, bool transposed, str method) -> (Tensor, Tensor)",
    tags=(torch.Tag.pt2_compliant_tag, torch.Tag.needs_exact_strides),
)
_operator = torch.ops.warpdice.solve_banded.default
library.impl(_operator, lambda *given: _execute(*_split(given)), "CompositeExplicitAutograd")
library.impl(_operator, _with_derivatives, "Autograd", with_keyset=True)
torch.library.register_fake(_operator, lambda *given: _allocate(*_split(given)), lib=library)
torch.library.register_vmap(_operator, _batched, lib=library)
