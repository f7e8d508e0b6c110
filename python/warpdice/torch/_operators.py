"""Registers each operation as `torch.ops.warpdice.NAME`, with its rules for tracing and autograd.

An operator takes a key, a tensor or None for each operand, the numbers of those that are None, and
the result's size, dtype and device. For a shard, it also takes the first draw and the strides.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch import Tensor

from warpdice import _core
from warpdice._keyed import DTYPES, OTHER_OPERATIONS, REALS, SUM_TO, ArgumentError, Operation, Shape
from warpdice.generated.operations import DISTRIBUTIONS

DTYPE_NAMES = {getattr(torch, name): name for name in (*REALS, *DTYPES["pick"])}
# A key and four operands.
MAX_TENSORS = 5
OPERATORS: dict[str, Any] = {}

_core.share_openmp_threads()
library = torch.library.Library("warpdice", "DEF")
_internal: Any = torch._C
tensors = _core.Tensors(
    DTYPE_NAMES | {torch.complex64: "complex64", torch.complex128: "complex128"},
    getattr(
        _internal,
        "_cuda_getCurrentRawStream",
        lambda gpu: torch.cuda.current_stream(gpu).cuda_stream,
    ),
    torch.get_num_threads,
)


@dataclass(frozen=True)
class Call:
    """The arguments of an operator that are not tensors."""

    operation: Operation
    numbers: Sequence[Any]
    size: Shape
    dtype: torch.dtype
    device: torch.device
    offset: int = 0
    strides: Sequence[int] = ()


def _call_of(operation: Operation, arguments: Sequence[Any]) -> tuple[Call, Sequence[Any]]:
    """From an operator's arguments. The tensors start with the key."""
    count = 1 + len(operation.operands)
    return Call(operation, *arguments[count:]), arguments[:count]


def is_transformed() -> bool:
    """Whether torch.func or forward-mode autograd is at work, which an operator cannot serve."""
    return bool(
        _internal._are_functorch_transforms_active()
        or torch.autograd.forward_ad._current_level >= 0
    )


def _dispatch(call: Call, given: Sequence[Any]) -> Tensor:
    result: Tensor = OPERATORS[call.operation.name](
        *given,
        list(call.numbers),
        list(call.size),
        call.dtype,
        call.device,
        call.offset,
        list(call.strides),
    )
    return result


def apply(call: Call, given: Sequence[Any]) -> Tensor:
    """`given` is the key, and a tensor or None for each operand."""
    if call.operation.result == "real" and is_transformed():
        function: Any = _Reversible if torch.compiler.is_compiling() else _Differentiable
        result: Tensor = function.apply(call, *given, *[None] * (MAX_TENSORS - len(given)))
        return result
    return _dispatch(call, given)


def moved(tensor: Tensor, device: torch.device) -> Tensor:
    return tensor.to(device, non_blocking=device.type == "cuda")


def run(
    operation: Operation,
    out: Tensor,
    key: Any,
    operands: Sequence[Any],
    offset: int = 0,
    strides: Sequence[int] = (),
) -> None:
    """The library reads one key on the CPU itself, and refuses that in a CUDA graph."""
    if key is not None and key.device != out.device:
        is_read_on_host = key.is_cpu and key.numel() == 2 and operation.result != "key"
        if not is_read_on_host and not (
            key.is_cpu and out.is_cuda and torch.cuda.is_current_stream_capturing()
        ):
            key = moved(key, out.device)
    try:
        tensors.run(operation.name, out, key, tuple(operands), offset, tuple(strides))
    except ValueError as error:
        raise ArgumentError(*error.args) from None


def _execute(operation: Operation, *arguments: Any) -> Tensor:
    call, (key, *arrays) = _call_of(operation, arguments)
    out = torch.empty(call.size, dtype=call.dtype, device=call.device)
    if not out.is_meta:
        operands = [
            number if array is None else array
            for array, number in zip(arrays, call.numbers, strict=True)
        ]
        run(operation, out, key, operands, call.offset, call.strides)
    return out


def _fake(operation: Operation, *arguments: Any) -> Tensor:
    call, (_, *arrays) = _call_of(operation, arguments)
    are_known = all(type(number) in (int, float, bool) for number in call.numbers)
    if are_known and (operation in DISTRIBUTIONS or operation.name in ("integers", "dropout")):
        numbers = [
            number if array is None else None
            for array, number in zip(arrays, call.numbers, strict=True)
        ]
        try:
            _core.check_numbers(operation.name, DTYPE_NAMES[call.dtype], tuple(numbers))
        except ValueError as error:
            raise ArgumentError(*error.args) from None
    return torch.empty(call.size, dtype=call.dtype, device=call.device)


def _batched(
    operation: Operation, info: Any, axes: Sequence[Any], *arguments: Any
) -> tuple[Tensor, int]:
    """The mapped axis becomes the first of a batch of keys."""
    call, (key, *arrays) = _call_of(operation, arguments)
    if key is not None:
        key = key.unsqueeze(0) if axes[0] is None else key.movedim(axes[0], 0)
    rank = 1 + len(call.size) - operation.result_axes
    for place, array in enumerate(arrays):
        if array is not None and axes[1 + place] is not None:
            missing = rank + operation.own_axes[place] - array.dim()
            arrays[place] = array.movedim(axes[1 + place], 0)[(slice(None),) + (None,) * missing]
    strides = [0, *call.strides] if call.strides else []
    whole = Call(
        operation,
        call.numbers,
        (info.batch_size, *call.size),
        call.dtype,
        call.device,
        call.offset,
        strides,
    )
    return _dispatch(whole, [key, *arrays]), 0


def _precision(call: Call) -> torch.dtype:
    return torch.float64 if call.dtype == torch.float64 else torch.float32


def _times_derivative(call: Call, given: Sequence[Any], place: int, change: Tensor) -> Tensor:
    """It is its own transpose, and so serves both directions."""
    operation = call.operation
    kind = operation.derivatives[place] if operation.derivatives else ""
    if kind == "same":
        return apply(call, [given[0], change, *given[2:]])
    if kind == "one":
        return change
    if kind not in ("fixed", "varying"):
        raise NotImplementedError(f"warpdice has no such derivative of {operation.name}")
    if kind == "fixed":
        given = [None if array is None else array.detach() for array in given]
    by_place = Call(
        operation.by(place),
        call.numbers,
        call.size,
        _precision(call),
        call.device,
        call.offset,
        call.strides,
    )
    return change.to(_precision(call)) * apply(by_place, given)


def _gradient(call: Call, given: Sequence[Any], place: int, weights: Tensor) -> Tensor:
    operation, array = call.operation, given[1 + place]
    if operation.name == "sum_to":
        return weights.expand(array.shape).to(array.dtype)
    rank = len(call.size) - operation.result_axes + operation.own_axes[place]
    size = (1,) * (rank - array.dim()) + tuple(array.shape)
    if operation.derivatives and operation.derivatives[place] == "gradient":
        by_place = Call(
            operation.by(place), [*call.numbers, 0], size, _precision(call), call.device
        )
        terms = apply(by_place, [*given, weights])
    else:
        terms = _times_derivative(call, given, place, weights)
        if tuple(terms.shape) != size:
            # PyTorch's own sums add in a different order on each device.
            terms = apply(Call(SUM_TO, [0], size, _precision(call), call.device), [None, terms])
    return terms.reshape(array.shape).to(array.dtype)


def _save(ctx: Any, call: Call, given: Sequence[Any]) -> None:
    ctx.call = call
    if call.operation.name in ("dropout", "stochastic_round", "sum_to"):
        # Their gradients need only the shape and the type of the input, whose memory can go.
        given = [given[0], given[1].new_empty(()).expand(given[1].shape), *given[2:]]
    ctx.save_for_backward(*given)
    ctx.save_for_forward(*given)


def _gradients(ctx: Any, weights: Tensor, needed: Sequence[bool]) -> list[Tensor | None]:
    given = ctx.saved_tensors
    return [
        _gradient(ctx.call, given, place, weights) if needed[place] else None
        for place in range(len(given) - 1)
    ]


class _Reversible(torch.autograd.Function):
    """PyTorch's compiler refuses a function that has a forward derivative."""

    generate_vmap_rule = True

    @staticmethod
    def forward(call: Call, key: Any, first: Any, second: Any, third: Any, fourth: Any) -> Tensor:
        # PyTorch 2.11's compiler counts the parameters to see whether the first is a context.
        return _dispatch(call, (key, first, second, third, fourth)[: 1 + len(call.numbers)])

    @staticmethod
    def setup_context(ctx: Any, inputs: Sequence[Any], output: Tensor) -> None:
        _save(ctx, inputs[0], inputs[1 : 2 + len(inputs[0].numbers)])

    @staticmethod
    def backward(ctx: Any, *weights: Tensor) -> tuple[Tensor | None, ...]:
        gradients = _gradients(ctx, weights[0], ctx.needs_input_grad[2:])
        return None, None, *gradients, *[None] * (MAX_TENSORS - 1 - len(gradients))


class _Differentiable(_Reversible):
    @staticmethod
    def jvp(ctx: Any, *tangents: Any) -> Tensor:
        call: Call = ctx.call
        terms = [
            _times_derivative(call, ctx.saved_tensors, place, tangent)
            for place, tangent in enumerate(tangents[2:])
            if tangent is not None
        ]
        total = sum(terms[1:], terms[0])
        if call.operation.sums:
            return apply(call, [None, total])
        return total.to(call.dtype).expand(call.size).contiguous()


def _register(operation: Operation) -> None:
    name = f"warpdice::{operation.name}"
    operands = "".join(f"Tensor? {operand}, " for operand in operation.operands)
    library.define(
        f"{operation.name}(Tensor? key, {operands}Scalar[] numbers, SymInt[] size, "
        "ScalarType dtype, Device device, SymInt offset, SymInt[] strides) -> Tensor",
        tags=(torch.Tag.pt2_compliant_tag,),
    )
    library.impl(operation.name, partial(_execute, operation), "CompositeExplicitAutograd")
    torch.library.register_fake(name, partial(_fake, operation), lib=library)
    torch.library.register_vmap(name, partial(_batched, operation), lib=library)
    OPERATORS[operation.name] = getattr(torch.ops.warpdice, operation.name).default
    if operation.result != "real":
        return

    def setup_context(ctx: Any, inputs: Sequence[Any], output: Tensor) -> None:
        _save(ctx, *_call_of(operation, inputs))

    def backward(ctx: Any, weights: Tensor) -> tuple[Any, ...]:
        gradients = _gradients(ctx, weights, ctx.needs_input_grad[1:])
        return None, *gradients, *[None] * 6

    torch.library.register_autograd(name, backward, setup_context=setup_context, lib=library)
    for place, kind in enumerate(operation.derivatives):
        if kind in ("fixed", "varying", "gradient"):
            _register(operation.by(place))


for _operation in (*DISTRIBUTIONS, *OTHER_OPERATIONS):
    _register(_operation)
