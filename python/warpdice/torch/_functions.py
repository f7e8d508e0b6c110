"""Keys, and the functions that are not plain distributions."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from warpdice import _keyed, _seeds
from warpdice._keyed import ArgumentError

from ._calls import batch_of, draw_any, is_eager, name_of, transform
from ._operators import Call, apply, moved, run


def key(seed: Any, stream: int | Tensor = 0, *, device: torch.device | str | None = None) -> Tensor:
    """The key whose draws are those of `warpdice.Generator(seed, stream=stream)`.

    Parameters
    ----------
    seed : int or tensor of ints
        Or anything else that `Generator` takes. A tensor gives a batch of keys.
    stream : int or tensor of ints, optional
        One of the seed's independent sequences.
    device : torch.device, optional
        Where the key is kept, and where its draws go by default. A CUDA graph needs one on its GPU.

    Returns
    -------
    tensor
        It is int64, and its last axis holds the seed and the stream.
    """
    arrays = [part for part in (seed, stream) if isinstance(part, Tensor)]
    if not arrays and not (
        isinstance(seed, int) and 0 <= seed < 2**64 and isinstance(stream, int) and stream >= 0
    ):
        seed, stream, _ = _seeds.key_of(seed, stream)
    device = arrays[0].device if arrays and device is None else device
    parts = []
    for name, part in (("seed", seed), ("stream", stream)):
        if isinstance(part, Tensor):
            _keyed.check_operand(_keyed.FOLD_IN, 0, name_of(part.dtype))
            parts.append(moved(part, torch.device(device or part.device)).to(torch.int64))
        else:
            # A copy from the host would wait for the GPU.
            parts.append(
                torch.full((), _keyed.signed(part, name), dtype=torch.int64, device=device)
            )
    return torch.stack(torch.broadcast_tensors(*parts), -1)


def _derive(call: Call, key: Tensor, arrays: list[Any]) -> Tensor:
    if (
        not is_eager()
        or key.is_meta
        or any(array is not None and type(array) is not Tensor for array in (key, *arrays))
    ):
        return apply(call, [key, *arrays])
    out = torch.empty(call.size, dtype=torch.int64, device=call.device)
    run(call.operation, out, key, [array for array in arrays if array is not None] or call.numbers)
    return out


def fold_in(key: Tensor, data: int | Tensor) -> Tensor:
    """A new key for each integer, such as the number of a step.

    A tensor of integers is broadcast with a batch of keys. In a CUDA graph, only a tensor can
    change from one replay to the next.
    """
    batch = batch_of(key)
    if not isinstance(data, Tensor):
        if not isinstance(data, (int, np.integer, torch.SymInt)):
            raise TypeError(
                f"fold_in: data must be an integer or a tensor, got {type(data).__name__}"
            )
        number = _keyed.signed(data.item() if isinstance(data, np.integer) else data, "data")
        return _derive(
            Call(_keyed.FOLD_IN, [number], (*batch, 2), torch.int64, key.device), key, [None]
        )
    _keyed.check_operand(_keyed.FOLD_IN, 0, name_of(data.dtype))
    shape = _keyed.broadcast([batch, tuple(data.shape)])
    if shape is None:
        raise ArgumentError(
            f"fold_in: data of the shape {tuple(data.shape)} does not broadcast with {batch} keys"
        )
    device = data.device if key.is_cpu else key.device
    call = Call(_keyed.FOLD_IN, [0], (*shape, 2), torch.int64, device)
    return _derive(call, key[(None,) * (len(shape) - len(batch))], [moved(data, device)])


def split(key: Tensor, num: int = 2) -> Tensor:
    """A batch of `num` new keys, along a new axis after those of `key`'s own batch."""
    size = (*batch_of(key), *_keyed.shape_of((num,)), 2)
    return _derive(Call(_keyed.SPLIT, [], size, torch.int64, key.device), key, [])


def permutation(
    key: Tensor, x: int | Tensor, axis: int = 0, *, device: torch.device | str | None = None
) -> Tensor:
    """0 to x - 1 in a random order, or a copy of a tensor that is shuffled along an axis.

    With a batch of keys, the first axes of a tensor are the batch's, and `axis` counts the others.
    """
    batch = batch_of(key)
    if not isinstance(x, Tensor):
        if isinstance(x, int) and x == 0:
            return torch.empty((*batch, 0), dtype=torch.int64, device=device or key.device)
        return draw_any(_keyed.PERMUTATION, key, (x,), None, None, None, device)
    axis = _keyed.axis_after(batch, tuple(x.shape), axis)
    order = permutation(key, x.shape[axis], device=x.device)
    spread = (*batch, *(1,) * (axis - len(batch)), x.shape[axis], *(1,) * (x.dim() - axis - 1))
    return torch.take_along_dim(x, order.reshape(spread), axis)


def dropout(key: Tensor, x: Tensor, p: float = 0.5) -> Tensor:
    """Makes each element 0 with the probability p, and divides the others by 1 - p.

    The backward pass draws the mask again, so nothing is stored for it. `x` may be a DTensor.
    """
    return transform(_keyed.DROPOUT, key, (x, p), None)


def stochastic_round(key: Tensor, x: Tensor, dtype: torch.dtype) -> Tensor:
    """Rounds each element up or down to `dtype`, so that its mean is the element itself.

    Gradients pass straight through. `x` may be a DTensor.
    """
    return transform(_keyed.STOCHASTIC_ROUND, key, (x,), dtype)
