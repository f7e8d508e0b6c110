"""Keys, and the functions that are not plain distributions."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.typing import ArrayLike, DTypeLike

from warpdice import _keyed, _seeds
from warpdice._keyed import ArgumentError

from ._calls import as_operand, batch_of, draw, passed, place
from ._ffi import ARRAY, Call, pairs_of

KEY_DTYPE = np.dtype(np.uint32)


def _halves(part: Any, name: str) -> Any:
    if not isinstance(part, jax.Array):
        return pairs_of(np.array(_keyed.signed(int(part), name), np.int64))
    _keyed.check_operand(_keyed.FOLD_IN, 0, part.dtype.name)
    high = part >> 32 if part.dtype.itemsize == 8 else jnp.where(part < 0, -1, 0)
    return jnp.stack([part.astype(KEY_DTYPE), high.astype(KEY_DTYPE)], -1)


def key(seed: Any, stream: int | jax.Array = 0, *, device: Any = None) -> jax.Array:
    """The key whose draws are those of `warpdice.Generator(seed, stream=stream)`.

    Parameters
    ----------
    seed : int or JAX array of ints
        Or anything else that `Generator` takes. A JAX array gives a batch of keys.
    stream : int or JAX array of ints, optional
        One of the seed's independent sequences.
    device : jax.Device or str, optional
        Where the key is kept, such as "cpu" or "cuda".

    Returns
    -------
    array
        It is uint32, and its last axis holds the low and high halves of the seed and the stream.
    """
    if not isinstance(seed, jax.Array) and not isinstance(stream, jax.Array):
        seed, stream, _ = _seeds.key_of(seed, stream)
    halves = jnp.concatenate(
        jnp.broadcast_arrays(_halves(seed, "seed"), _halves(stream, "stream")), -1
    )
    if isinstance(device, str):
        platform, _, index = device.partition(":")
        device = jax.devices(platform)[int(index or 0)]
    placed: jax.Array = halves if device is None else jax.device_put(halves, device)
    return placed


def fold_in(key: jax.Array, data: ArrayLike) -> jax.Array:
    """A new key for each integer, such as the number of a step.

    An array of integers is broadcast with a batch of keys.
    """
    batch = batch_of(key)
    operand = _keyed.signed(data, "data") if isinstance(data, int) else as_operand(data)
    _keyed.check_operand(
        _keyed.FOLD_IN,
        0,
        operand.dtype.name if isinstance(operand, jax.Array) else np.asarray(operand).dtype.name,
    )
    shape = _keyed.broadcast([batch, np.shape(operand)])
    if shape is None:
        raise ArgumentError(
            f"fold_in: data of the shape {np.shape(operand)} does not broadcast with {batch} keys"
        )
    slot, arrays = passed(operand, is_compiled_in=False)
    padded = (
        key if len(shape) == len(batch) else jnp.expand_dims(key, range(len(shape) - len(batch)))
    )
    return place(Call(_keyed.FOLD_IN, (ARRAY, slot), (*shape, 4), KEY_DTYPE), [padded, *arrays])


def split(key: jax.Array, num: int = 2) -> jax.Array:
    """A batch of `num` new keys, along a new axis after those of `key`'s own batch."""
    shape = (*batch_of(key), *map(int, _keyed.shape_of((num,))), 4)
    return place(Call(_keyed.SPLIT, (ARRAY,), shape, KEY_DTYPE), [key])


def permutation(key: jax.Array, x: int | ArrayLike, axis: int = 0) -> jax.Array:
    """0 to x - 1 in a random order, or a copy of an array that is shuffled along an axis.

    With a batch of keys, the first axes of an array are the batch's, and `axis` counts the others.
    """
    if isinstance(x, int | np.integer):
        return draw(_keyed.PERMUTATION, key, (x,), None, None, None)
    batch, items = batch_of(key), jnp.asarray(x)
    axis = _keyed.axis_after(batch, items.shape, axis)
    order = permutation(key, items.shape[axis])
    spread = (
        *batch,
        *(1,) * (axis - len(batch)),
        items.shape[axis],
        *(1,) * (items.ndim - axis - 1),
    )
    return jnp.take_along_axis(items, order.reshape(spread), axis)


def dropout(key: jax.Array, x: ArrayLike, p: float = 0.5) -> jax.Array:
    """Makes each element 0 with the probability p, and divides the others by 1 - p."""
    return draw(_keyed.DROPOUT, key, (jnp.asarray(x), p), None, None, None)


def stochastic_round(key: jax.Array, x: ArrayLike, dtype: DTypeLike) -> jax.Array:
    """Rounds each element up or down to `dtype`, so that its mean is the element itself.

    Gradients pass straight through.
    """
    return draw(
        _keyed.STOCHASTIC_ROUND, key, (jnp.asarray(x) if np.ndim(x) == 0 else x,), None, dtype, None
    )
