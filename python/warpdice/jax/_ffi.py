"""Calls the library through XLA's foreign function interface, under vmap and in any sharding."""

import enum
import functools
import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.custom_batching import custom_vmap
from jax.experimental.custom_partitioning import custom_partitioning
from jax.sharding import AbstractMesh, Mesh, NamedSharding, PartitionSpec

from warpdice import _core
from warpdice._keyed import Operation, Shape, index_strides

# Exported programs hold this name, so it changes if the attributes ever do.
TARGET = "warpdice_v1"

jax.ffi.register_ffi_target(TARGET, _core.xla_handler(False), platform="cpu")
jax.ffi.register_ffi_target(TARGET, _core.xla_handler(True), platform="CUDA")


class Kind(enum.IntEnum):
    """How an operand is passed. python/native/xla.cpp has the same."""

    ARRAY = 0
    # JAX has no 64-bit types by default, so these have a last axis of two uint32.
    REAL_PAIRS = 1
    INTEGER_PAIRS = 2
    REAL = 3
    INTEGER = 4
    LARGE_INTEGER = 5


Slot = tuple[Kind, int]
ARRAY: Slot = (Kind.ARRAY, 0)
NO_KEY: Slot = (Kind.INTEGER, 0)


def slot_of(number: float) -> Slot:
    if isinstance(number, float):
        return Kind.REAL, struct.unpack("q", struct.pack("d", number))[0]
    return (Kind.INTEGER, number) if number < 2**63 else (Kind.LARGE_INTEGER, number - 2**64)


def pairs_of(array: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
    return np.ascontiguousarray(array).reshape(*array.shape, 1).view(np.uint32)


@dataclass(frozen=True)
class Call:
    """All that is known when a call is traced. Its arrays are those of the slots, in order."""

    operation: Operation
    # The key's, and then each operand's.
    slots: tuple[Slot, ...]
    shape: Shape
    dtype: Any

    @property
    def rank(self) -> int:
        """That of the draws."""
        return len(self.shape) - self.operation.result_axes

    @property
    def places(self) -> list[int]:
        """Which operand each array is. The key is -1."""
        return [place - 1 for place, (kind, _) in enumerate(self.slots) if kind < Kind.REAL]

    def own_axes(self, place: int) -> int:
        if place < 0:
            return 1
        return self.operation.own_axes[place] + (self.slots[1 + place][0] != Kind.ARRAY)

    def axes_of(self, place: int, shape: Shape) -> list[int | None]:
        """The axis of the draws that each axis of an array runs along, if any."""
        rank = len(shape) - self.own_axes(place)
        first = 0 if place < 0 else self.rank - rank
        return [
            first + axis if axis < rank and shape[axis] != 1 else None for axis in range(len(shape))
        ]


def _run(call: Call, *arrays: Any, strides: Sequence[int] = ()) -> Any:
    numbers = [len(call.slots), *(word for slot in call.slots for word in slot), *strides]
    function = jax.ffi.ffi_call(TARGET, jax.ShapeDtypeStruct(call.shape, call.dtype))
    return function(*arrays, numbers=np.array(numbers, np.int64), operation=call.operation.name)


def _sharding_rule(
    call: Call, mesh: Any, arrays: Sequence[Any], results: Sequence[Any]
) -> tuple[str, dict[str, Any]]:
    """Only the axes of the draws may be split."""
    whole: list[str] = []

    def factors(axes: Sequence[int | None]) -> str:
        names = []
        for axis in axes:
            if axis is None:
                whole.append(f"whole{len(whole)}")
            names.append(whole[-1] if axis is None else f"draw{axis}")
        return " ".join(names)

    given = [
        factors(call.axes_of(place, tuple(array.shape)))
        for place, array in zip(call.places, arrays, strict=True)
    ]
    return f"{', '.join(given)} -> {factors(_result_axes(call))}", {}


def _result_axes(call: Call) -> list[int | None]:
    return [
        axis if axis < call.rank and length != 1 else None for axis, length in enumerate(call.shape)
    ]


def on_a_mesh(array: Any) -> Any:
    """The array's sharding as a NamedSharding. JAX names no mesh if no argument lies on one."""
    if isinstance(array.sharding, NamedSharding):
        return array.sharding
    # Any number of parts divides this shape.
    parts = array.sharding.devices_indices_map((array.sharding.num_devices,) * len(array.shape))
    starts = np.array([[part.start or 0 for part in box] for box in parts.values()], int)
    lengths: list[int] = []
    steps: list[Any] = []
    # An axis of the mesh goes on for as long as its devices move on by equal steps.
    while len(starts) > 1:
        step, length = starts[1] - starts[0], 2
        while length < len(starts) and (starts[length] - starts[length - 1] == step).all():
            length += 1
        length = length if len(starts) % length == 0 else len(starts)
        lengths.insert(0, length)
        steps.insert(0, step)
        starts = starts[::length]
    spec: list[tuple[str, ...]] = [() for _ in array.shape]
    for number in sorted(range(len(steps)), key=lambda number: -steps[number].sum()):
        if steps[number].any():
            spec[steps[number].argmax()] += (str(number),)
    mesh = Mesh(np.reshape(list(parts), lengths), tuple(map(str, range(len(lengths)))))
    return NamedSharding(mesh, PartitionSpec(*spec))


def _partition(call: Call, _: Any, arrays: Sequence[Any], result: Any) -> tuple[Any, ...]:
    """Each device makes its own part of the draws. Only a sum over several needs communication."""
    axes = [
        call.axes_of(place, array.shape) for place, array in zip(call.places, arrays, strict=True)
    ]
    source, along = (arrays[-1], axes[-1]) if call.operation.sums else (result, _result_axes(call))
    draws = list(call.shape[: call.rank])
    names: list[tuple[str, ...]] = [()] * call.rank
    sharding = on_a_mesh(source)
    mesh = sharding.mesh
    for axis, length, entry in zip(along, source.shape, sharding.spec, strict=False):
        own = () if entry is None else (entry,) if isinstance(entry, str) else tuple(entry)
        if axis is not None and length % math.prod(mesh.shape[name] for name in own) == 0:
            names[axis] = own
    for axis, length in zip(along, source.shape, strict=True):
        if axis is not None:
            draws[axis] = length
    parts = [math.prod(mesh.shape[name] for name in own) for own in names]
    key_rank = len(arrays[0].shape) - 1 if call.places[0] < 0 else call.rank
    strides = index_strides(tuple(draws), key_rank)
    steps = [
        length // count * stride
        for length, count, stride in zip(draws, parts, strides, strict=True)
    ]
    offsets = pairs_of(
        np.array([sum(map(int.__mul__, place, steps)) for place in np.ndindex(*parts)], np.uint64)
    )
    split = tuple(name for own in names for name in own)
    summed = tuple(
        name for own, length in zip(names, call.shape, strict=False) if length == 1 for name in own
    )
    shape = [
        length if axis is None else length // parts[axis]
        for axis, length in zip(_result_axes(call), call.shape, strict=True)
    ]

    def run_shard(*own: Any) -> Any:
        # An explicit mesh around the compilation would put its shardings inside the shard.
        with jax.sharding.use_abstract_mesh(AbstractMesh((), ())):
            if not split:
                return _run(call, *own)
            offset = jnp.asarray(offsets)[jax.lax.axis_index(split)]
            shard = _run(replace(call, shape=tuple(shape)), *own, offset, strides=strides)
            return jax.lax.psum(shard, summed) if summed else shard

    def sharding_of(along: Sequence[int | None]) -> Any:
        return NamedSharding(
            mesh, PartitionSpec(*(None if axis is None else names[axis] or None for axis in along))
        )

    return mesh, run_shard, sharding_of(_result_axes(call)), tuple(map(sharding_of, axes))


@functools.lru_cache(maxsize=1024)
def compiled(call: Call) -> Any:
    """The function of the call's arrays."""
    sharded: Any = custom_partitioning(lambda *arrays: _run(call, *arrays))
    sharded.def_partition(
        functools.partial(_partition, call), sharding_rule=functools.partial(_sharding_rule, call)
    )
    function: Any = custom_vmap(lambda *arrays: sharded(*arrays))
    function.def_vmap(functools.partial(_batched, call))
    return jax.jit(function)


def varying_like(array: Any, others: Sequence[Any]) -> Any:
    """Inside shard_map, an array's type says along which axes of the mesh it varies.

    A foreign call does not pass that on, and a gradient would then come from one device alone. Each
    version of JAX names these types differently, but all infer them for a choice, which XLA drops.
    """
    for other in others if jax.sharding.get_abstract_mesh().manual_axes else ():
        array = jnp.where(jnp.zeros_like(other, bool, ()), array, array)
    return array


def run(call: Call, *arrays: Any) -> Any:
    result = jnp.zeros(call.shape, call.dtype) if 0 in call.shape else compiled(call)(*arrays)
    return varying_like(result, arrays)


def _batched(call: Call, size: int, are_mapped: Sequence[bool], *given: Any) -> tuple[Any, bool]:
    """The mapped axis becomes the first of a batch of keys."""
    arrays = []
    for place, is_mapped, array in zip(call.places, are_mapped, given, strict=True):
        if place < 0:
            arrays.append(array if is_mapped else array[None])
        else:
            missing = 1 + call.rank + call.own_axes(place) - array.ndim if is_mapped else 0
            arrays.append(jnp.expand_dims(array, range(1, 1 + missing)))
    return run(replace(call, shape=(size, *call.shape)), *arrays), True
