"""From a caller's arguments to a Call and its arrays."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import NamedSharding, PartitionSpec

from warpdice import _core, _keyed
from warpdice._keyed import ArgumentError, Operation, Shape

from ._derivatives import apply
from ._ffi import ARRAY, Call, Kind, Slot, pairs_of, slot_of

# Numbers are compiled in, which gives the fastest kernels. Below this many values, an eager call
# passes them as arrays, so that a new number is no reason to compile again.
MIN_SPECIALISED = 2**22


def batch_of(key: Any) -> Shape:
    if not isinstance(key, jax.Array | np.ndarray) or key.dtype != np.uint32:
        raise TypeError("the first argument must be a key, such as warpdice.jax.key(seed) gives")
    if key.shape[-1:] != (4,):
        raise ArgumentError(f"a key's last axis must have 4 elements, got the shape {key.shape}")
    return tuple(key.shape[:-1])


def as_operand(value: Any) -> Any:
    """A Python number, JAX's array, or NumPy's of 64 bits. Nothing is rounded."""
    if isinstance(value, jax.Array):
        return value
    if isinstance(value, int):
        return int(value) if -(2**63) <= value < 2**64 else float(value)
    if any(isinstance(item, jax.Array) for item in jax.tree.leaves(value)):
        return jnp.asarray(value)
    array = np.asarray(value)
    if not any(
        jnp.issubdtype(array.dtype, kind) for kind in (jnp.floating, jnp.integer, jnp.bool_)
    ):
        raise TypeError(f"a parameter must be a real number or an array of them, got {value!r:.60}")
    if array.ndim == 0:
        return as_operand(array.item()) if array.dtype.kind in "iub" else float(array)
    if array.dtype == np.uint64 and (array >= 2**63).any():
        raise ArgumentError("an array of integers must be within the range of int64")
    return array


def passed(operand: Any, *, is_compiled_in: bool) -> tuple[Slot, list[Any]]:
    """An operand's slot, and its array if it has one."""
    if isinstance(operand, int | float):
        if is_compiled_in or (isinstance(operand, int) and operand >= 2**63):
            return slot_of(operand), []
        operand = np.array(operand)
    if isinstance(operand, jax.Array) or operand.itemsize < 8:
        return ARRAY, [operand]
    is_real = operand.dtype.kind == "f"
    return (Kind.REAL_PAIRS if is_real else Kind.INTEGER_PAIRS, 0), [
        pairs_of(operand.astype(np.float64 if is_real else np.int64))
    ]


def _dtype_of(operation: Operation, given: Sequence[Any], dtype: Any) -> Any:
    if dtype is None and operation.result == "real":
        reals = [
            value
            for value in given
            if isinstance(value, jax.Array | np.ndarray)
            and jnp.issubdtype(value.dtype, jnp.floating)
        ]
        dtype = jnp.result_type(float, *reals)
    elif dtype is None:
        dtype = np.uint32 if operation.result == "word" else int
    wanted, kept = jnp.dtype(dtype), jax.dtypes.canonicalize_dtype(dtype)
    if wanted != kept and dtype is not float and dtype is not int:
        # The values in 32 bits are not those in 64, rounded.
        raise TypeError(
            f"{operation.name}: {wanted} needs jax.config.update('jax_enable_x64', True)"
        )
    _keyed.check_dtype(operation, kept.name)
    return kept


def _explicit_sharding(call: Call, arrays: Sequence[Any]) -> Any:
    """Where sharding is a part of the types, the result's follows from those of the arrays."""
    spec: list[Any] = [None] * len(call.shape)
    mesh = jax.sharding.get_abstract_mesh()
    for place, array in zip(call.places, arrays, strict=True):
        sharding = jax.typeof(array).sharding
        if sharding.mesh.explicit_axes:
            mesh = sharding.mesh
            for axis, entry in zip(call.axes_of(place, array.shape), sharding.spec, strict=False):
                if axis is not None and entry is not None and entry not in spec:
                    spec[axis] = entry
    return NamedSharding(mesh, PartitionSpec(*spec)) if mesh.explicit_axes else None


def place(call: Call, arrays: Sequence[Any], out_sharding: Any = None) -> jax.Array:
    if out_sharding is None:
        out_sharding = _explicit_sharding(call, arrays)
    if out_sharding is None:
        result: jax.Array = apply(call, *arrays)
        return result
    mesh = getattr(out_sharding, "mesh", None) or jax.sharding.get_abstract_mesh()
    if mesh.explicit_axes:
        result = jax.sharding.auto_axes(partial(apply, call), out_sharding=out_sharding)(*arrays)
    else:
        result = _constrained(call, out_sharding, *arrays)
    return result


@partial(jax.jit, static_argnums=(0, 1))
def _constrained(call: Call, sharding: Any, *arrays: Any) -> Any:
    return jax.lax.with_sharding_constraint(apply(call, *arrays), sharding)


def draw(
    operation: Operation,
    key: jax.Array,
    given: Sequence[Any],
    size: Any,
    dtype: Any,
    out_sharding: Any,
) -> jax.Array:
    batch = batch_of(key)
    operands = [as_operand(value) for value in given]
    are_numbers = [isinstance(operand, int | float) for operand in operands]
    for number, operand in enumerate(operands):
        _keyed.check_operand(operation, number, None if are_numbers[number] else operand.dtype.name)
    size = None if size is None else tuple(map(int, _keyed.shape_of(size)))
    draws, shapes = _keyed.lay_out(
        operation, batch, [np.shape(operand) for operand in operands], size
    )
    shape = draws + _keyed.row_of(operation, operands)
    dtype = _dtype_of(operation, given, dtype)
    has_rows = any(operation.own_axes) or operation.result_axes > 0
    if any(are_numbers) and not has_rows:
        numbers = [
            operand if is_number else None
            for operand, is_number in zip(operands, are_numbers, strict=True)
        ]
        _core.check_numbers(operation.name, dtype.name, tuple(numbers))
    is_compiled_in = (
        has_rows
        or operation.name in ("integers", "dropout")
        or isinstance(key, jax.core.Tracer)
        or math.prod(shape) >= MIN_SPECIALISED
    )
    slots, arrays = [ARRAY], [key]
    for operand, own in zip(operands, shapes, strict=True):
        slot, array = passed(
            operand if np.shape(operand) == own else operand.reshape(own),
            is_compiled_in=is_compiled_in,
        )
        slots.append(slot)
        arrays += array
    return place(Call(operation, tuple(slots), shape, dtype), arrays, out_sharding)
