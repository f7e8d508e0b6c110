"""From a caller's arguments to an operator's."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.graph import increment_version

from warpdice import _keyed
from warpdice._keyed import ArgumentError, Operation, Shape

from . import _shards
from ._operators import DTYPE_NAMES, Call, apply, is_transformed, moved, run, tensors

PLAIN = (Tensor, torch.nn.Parameter)
_internal: Any = torch._C


def is_eager() -> bool:
    """Whether nothing watches the operators, so that a call may go round them."""
    return not (
        torch.compiler.is_compiling()
        or _internal._len_torch_dispatch_stack()
        or _internal._is_torch_function_mode_enabled()
        or _internal._is_tracing()
        or is_transformed()
    )


def _draw_directly(
    operation: Operation, key: Any, operands: tuple[Any, ...], size: Any, dtype: Any, device: Any
) -> Tensor | None:
    """The dispatcher takes longer than a small draw. Returns None unless the call is simple."""
    like = None
    for operand in operands:
        if type(operand) is not float and type(operand) is not int:
            if (
                type(operand) not in PLAIN
                or (operand.requires_grad and torch.is_grad_enabled())
                or operand.is_neg()
            ):
                return None
            if like is None:
                like = operand
            elif operand.dtype is not like.dtype:
                return None
    if type(key) is not Tensor or key.dim() != 1:
        return None
    if dtype is None and operation.result != "real":
        dtype = torch.int64
    try:
        if like is None:
            out = torch.empty(
                () if size is None else size,
                dtype=dtype,
                device=key.device if device is None else device,
            )
        elif device is not None or (like.is_cpu and not key.is_cpu):
            return None
        elif size is None and dtype is None and like.is_contiguous():
            out = torch.empty_like(like)
        elif size is None:
            out = torch.empty_like(like, dtype=dtype, memory_format=torch.contiguous_format)
        else:
            out = like.new_empty(size, dtype=dtype)
        tensors.run(operation.name, out, key, operands, 0, ())
    except (ValueError, TypeError, RuntimeError):
        # The general way serves the call, or explains what is wrong.
        return None
    return out


def _fill_directly(operation: Operation, key: Any, operands: Sequence[Any], out: Any) -> bool:
    """The same for a tensor that is filled from numbers. Returns whether it has done so."""
    for operand in operands:
        if type(operand) is not float and type(operand) is not int:
            return False
    if type(out) not in PLAIN or type(key) is not Tensor or key.dim() != 1 or out.is_neg():
        return False
    try:
        tensors.run(operation.name, out, key, tuple(operands), 0, ())
    except (ValueError, RuntimeError):
        return False
    increment_version(out)
    return True


def name_of(dtype: Any) -> str:
    return DTYPE_NAMES.get(dtype) or str(dtype)


def batch_of(key: Any) -> Shape:
    if not isinstance(key, Tensor) or key.dtype != torch.int64:
        raise TypeError("the first argument must be a key, such as warpdice.torch.key(seed) gives")
    if key.dim() == 0 or key.shape[-1] != 2:
        raise ArgumentError(
            f"a key's last axis must have 2 elements, got the shape {tuple(key.shape)}"
        )
    return tuple(key.shape)[:-1]


def _as_operand(value: Any) -> Any:
    """A number or a tensor. Nothing is rounded."""
    if isinstance(value, (Tensor, float, torch.SymInt, torch.SymFloat)):
        return value
    if isinstance(value, int):
        return int(value) if -(2**63) <= value < 2**64 else float(value)
    if isinstance(value, np.generic):
        return _as_operand(value.item())
    if not isinstance(value, (list, tuple, np.ndarray)):
        raise TypeError(f"a parameter must be a number or a tensor, got {type(value).__name__}")
    tensor = torch.tensor(value, device="cpu")
    return (
        torch.tensor(value, dtype=torch.float64, device="cpu")
        if tensor.is_floating_point()
        else tensor
    )


def _device_of(key: Tensor, arrays: Sequence[Tensor], device: Any) -> torch.device:
    """As in PyTorch, a tensor of no axes on the CPU goes with any device."""
    placed = [array.device for array in arrays if array.dim() > 0 or array.device.type != "cpu"]
    chosen = (
        torch.empty(0, device=device).device
        if device is not None
        else placed[0]
        if placed
        else key.device
    )
    for own in placed:
        if own != chosen:
            raise ArgumentError(f"expected all tensors to be on {chosen}, but found one on {own}")
    if chosen.type not in ("cpu", "cuda", "meta"):
        raise ArgumentError(f"the device must be the CPU or a CUDA GPU, got {chosen}")
    return chosen


def _dtype_of(operation: Operation, arrays: Sequence[Tensor], dtype: Any) -> torch.dtype:
    if isinstance(dtype, str):
        dtype = getattr(torch, dtype, dtype)
    elif dtype is None and operation.result == "real":
        # As in PyTorch, tensors with axes decide before those without.
        reals = [array for array in arrays if array.is_floating_point()]
        for array in [array for array in reals if array.dim() > 0] or reals:
            dtype = array.dtype if dtype is None else torch.promote_types(dtype, array.dtype)
        dtype = torch.get_default_dtype() if dtype is None else dtype
    elif dtype is None:
        dtype = torch.uint32 if operation.result == "word" else torch.int64
    _keyed.check_dtype(operation, name_of(dtype))
    chosen: torch.dtype = dtype
    return chosen


def _prepare(
    operation: Operation, key: Any, given: Sequence[Any], size: Any, dtype: Any, device: Any
) -> tuple[Call, list[Any]]:
    """Returns the call, and a tensor or None for each operand."""
    batch = batch_of(key)
    arrays = [value for value in given if isinstance(value, Tensor)]
    device = _device_of(key, arrays, device)
    operands = [_as_operand(value) for value in given]
    shapes = []
    for place, operand in enumerate(operands):
        is_array = isinstance(operand, Tensor)
        _keyed.check_operand(operation, place, name_of(operand.dtype) if is_array else None)
        shapes.append(tuple(operand.shape) if is_array else ())
    draws, shapes = _keyed.lay_out(
        operation, batch, shapes, None if size is None else _keyed.shape_of(size)
    )
    numbers = [0 if isinstance(operand, Tensor) else operand for operand in operands]
    call = Call(
        operation,
        numbers,
        draws + _keyed.row_of(operation, operands),
        _dtype_of(operation, arrays, dtype),
        device,
    )
    return call, [
        (
            moved(operand, device)
            if operand.dim() == len(shape)
            else moved(operand, device).reshape(shape)
        )
        if isinstance(operand, Tensor)
        else None
        for operand, shape in zip(operands, shapes, strict=True)
    ]


def draw(
    operation: Operation,
    key: Tensor,
    given: tuple[Any, ...],
    size: Any,
    dtype: Any,
    out: Tensor | None,
    device: Any,
) -> Tensor:
    """For an operation whose draws are single values, each from its own operands."""
    if out is None and is_eager():
        values = _draw_directly(operation, key, given, size, dtype, device)
        if values is not None:
            return values
    return draw_any(operation, key, given, size, dtype, out, device)


def choose(
    operation: Operation,
    key: Tensor,
    given: tuple[Any],
    size: Any,
    dtype: Any,
    out: Tensor | None,
    device: Any,
) -> Tensor:
    """For categorical draws. One for each row, as in sampling tokens, goes round the dispatcher."""
    (rows,) = given
    if (
        is_eager()
        and (size is None and dtype is None and out is None and device is None)
        and (type(rows) is Tensor and type(key) is Tensor and not rows.is_neg())
        and (rows.dim() > 0 and (key.dim() == 1 or key.shape[:-1] == rows.shape[:-1]))
    ):
        places = rows.new_empty(rows.shape[:-1], dtype=torch.int64)
        try:
            tensors.run(operation.name, places, key, given, 0, ())
            return places
        except ValueError:
            # The general way serves the call, or explains what is wrong.
            pass
    return draw_any(operation, key, given, size, dtype, out, device)


def draw_any(
    operation: Operation,
    key: Tensor,
    given: Sequence[Any],
    size: Any,
    dtype: Any,
    out: Tensor | None,
    device: Any,
) -> Tensor:
    if out is None:
        call, arrays = _prepare(operation, key, given, size, dtype, device)
        return apply(call, [key, *arrays])
    return fill(operation, key, given, out, size, dtype, device)


def fill(
    operation: Operation,
    key: Tensor,
    given: Sequence[Any],
    out: Tensor,
    size: Any = None,
    dtype: Any = None,
    device: Any = None,
) -> Tensor:
    is_simple = size is None and dtype is None and device is None and not operation.result_axes
    if is_simple and is_eager() and _fill_directly(operation, key, given, out):
        return out
    if not isinstance(out, Tensor):
        raise TypeError(f"the tensor to fill must be a tensor, got {type(out).__name__}")
    with torch.no_grad():
        rank = out.dim() - operation.result_axes
        size = tuple(out.shape)[len(batch_of(key)) : rank] if size is None else size
        call, arrays = _prepare(
            operation,
            key,
            given,
            size,
            out.dtype if dtype is None else dtype,
            out.device if device is None else device,
        )
        if (call.size, call.dtype, call.device) != (tuple(out.shape), out.dtype, out.device):
            raise ArgumentError(
                f"out must be {call.dtype} of the shape {call.size} on {call.device}"
            )
        if _shards.is_distributed(out):
            for target, part, cut in _shards.parts_to_fill(out, call, key, arrays):
                _fill(target, part, cut)
        else:
            _fill(out, call, [key, *arrays])
    return out


def _fill(out: Tensor, call: Call, given: Sequence[Any]) -> None:
    arrays = [array for array in given if array is not None]
    if is_eager() and all(
        type(array) in PLAIN and not (array.is_meta or array.is_neg()) for array in (out, *arrays)
    ):
        memory = out.untyped_storage().data_ptr()
        operands = [
            number
            if array is None
            else array.clone()
            if array.untyped_storage().data_ptr() == memory
            else array
            for array, number in zip(given[1:], call.numbers, strict=True)
        ]
        run(call.operation, out, given[0], operands, call.offset, call.strides)
        increment_version(out)
    else:
        out.copy_(apply(call, given))


def transform(operation: Operation, key: Tensor, given: tuple[Any, ...], dtype: Any) -> Tensor:
    """For an operation on each element of its first operand, which may be a DTensor."""
    x = given[0]
    if not isinstance(x, Tensor):
        raise TypeError(f"{operation.name}: x must be a tensor, got {type(x).__name__}")
    if not _shards.is_distributed(x):
        # Unlike a parameter, x stays on the CPU even if it has no axes.
        return draw(operation, key, given, None, dtype, None, None if x.dim() > 0 else x.device)
    call, _ = _prepare(operation, key, given, None, dtype, None)
    return _shards.transformed(x, call, key)
