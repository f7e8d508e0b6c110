"""Finds which draws a rank's part of a DTensor holds. Nothing here communicates."""

import itertools
import sys
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

from warpdice._keyed import ArgumentError, index_strides

from ._operators import Call, apply

# What the other ranks hold of a partial tensor, where one rank holds all of it.
NEUTRAL = {"sum": 0, "product": 1}


def is_distributed(tensor: Tensor) -> bool:
    """Importing DTensor takes a second, and whoever has one has done so."""
    module = sys.modules.get("torch.distributed.tensor")
    return module is not None and isinstance(tensor, module.DTensor)


def _chunk(spans: list[range], parts: int, part: int) -> list[range]:
    """What torch.chunk gives of the spans, laid end to end."""
    length = -(-sum(len(span) for span in spans) // parts)
    first = part * length
    kept = []
    for span in spans:
        kept.append(span[max(first, 0) : max(first + length, 0)])
        first -= len(span)
    return [span for span in kept if len(span) > 0]


def _spans_of(tensor: Any) -> list[list[range]]:
    """For each axis, the stretches of the whole that this rank holds, in their local order."""
    mesh = tensor.device_mesh
    spans = [[range(length)] for length in tensor.shape]
    for axis, (placement, place) in enumerate(
        zip(tensor.placements, mesh.get_coordinate(), strict=True)
    ):
        if hasattr(placement, "dim"):
            # A strided shard, as FSDP makes over tensor parallelism, takes its part of each piece.
            pieces = getattr(placement, "split_factor", 1)
            spans[placement.dim] = [
                span
                for piece in range(pieces)
                for span in _chunk(
                    _chunk(spans[placement.dim], pieces, piece), mesh.size(axis), place
                )
            ]
    if [sum(len(span) for span in own) for own in spans] != list(tensor.to_local().shape):
        raise ArgumentError(f"the local tensor is not the part that {tensor.placements} describes")
    return spans


def _boxes_of(tensor: Any) -> Iterator[tuple[tuple[slice, ...], tuple[range, ...]]]:
    """Each rectangular part of the local tensor, and where it lies in the whole."""
    axes = []
    for spans in _spans_of(tensor):
        ends = list(itertools.accumulate([len(span) for span in spans]))
        axes.append(
            [(slice(end - len(span), end), span) for end, span in zip(ends, spans, strict=True)]
        )
    for box in itertools.product(*axes):
        yield tuple([local for local, _ in box]), tuple([span for _, span in box])


def _cut(array: Tensor, box: Sequence[range]) -> Tensor:
    """The box's part of an array that is broadcast to the whole. The box has as many axes."""
    return array[
        tuple(
            [
                slice(None) if length == 1 else slice(span.start, span.stop)
                for length, span in zip(array.shape, box, strict=False)
            ]
        )
    ]


def _part_of(call: Call, key: Tensor, box: Sequence[range]) -> tuple[Call, Tensor]:
    strides = index_strides(call.size, key.dim() - 1)
    offset = sum(span.start * stride for span, stride in zip(box, strides, strict=True))
    size = tuple([len(span) for span in box])
    return Call(call.operation, call.numbers, size, call.dtype, call.device, offset, strides), _cut(
        key, box[: key.dim() - 1]
    )


def parts_to_fill(
    out: Any, call: Call, key: Tensor, arrays: Sequence[Any]
) -> list[tuple[Tensor, Call, list[Any]]]:
    """Each part of the local tensor, with the call and the tensors that fill it."""
    if any(call.operation.own_axes) or call.operation.result_axes:
        raise ArgumentError(f"{call.operation.name} cannot fill a DTensor, since it works on rows")
    places = out.device_mesh.get_coordinate()
    if places is None:
        return []
    local = out.to_local()
    for placement, place in zip(out.placements, places, strict=True):
        if place > 0 and placement.is_partial() and placement.reduce_op in NEUTRAL:
            local.fill_(NEUTRAL[placement.reduce_op])
            return []
    parts = []
    for where, box in _boxes_of(out):
        part, own_key = _part_of(call, key, box)
        cut = [
            None if array is None else _cut(array, box[len(box) - array.dim() :])
            for array in arrays
        ]
        parts.append((local[where], part, [own_key, *cut]))
    return parts


def transformed(x: Any, call: Call, key: Tensor) -> Tensor:
    if any(placement.is_partial() for placement in x.placements) or call.size != tuple(x.shape):
        raise ArgumentError(
            f"{call.operation.name}: a DTensor must not be partial, or be broadcast"
        )
    local = x.to_local()
    result = (
        torch.empty_like(local, dtype=call.dtype) if local.numel() > 0 else local.to(call.dtype)
    )
    others = [None] * (len(call.numbers) - 1)
    for where, box in _boxes_of(x) if local.numel() > 0 else ():
        part, own_key = _part_of(call, key, box)
        values = apply(part, [own_key, local[where], *others])
        if values.shape == local.shape:
            result = values
        else:
            result[where] = values
    whole: Tensor = type(x).from_local(
        result, x.device_mesh, x.placements, shape=x.shape, stride=index_strides(call.size, 0)
    )
    return whole
