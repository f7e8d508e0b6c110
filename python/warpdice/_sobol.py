"""Sobol's low-discrepancy points."""

from typing import Any, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._arguments import MAX_I64, REALS, Result, integer
from ._context import CallContext, DeviceChoice, dtype_of, elements_of
from ._seeds import key_of
from ._types import HostDevice, OutT, Seed


@overload
def sobol(
    n: int,
    dims: int,
    *,
    seed: Seed = None,
    stream: int = 0,
    offset: int = 0,
    normal: bool = False,
    dtype: DTypeLike | None = None,
    out: None = None,
    device: HostDevice = "cpu",
    threads: int | None = None,
) -> NDArray[np.floating[Any]]: ...
@overload
def sobol(
    n: int,
    dims: int,
    *,
    seed: Seed = None,
    stream: int = 0,
    offset: int = 0,
    normal: bool = False,
    dtype: DTypeLike | None = None,
    out: OutT,
    device: object = "cpu",
    threads: int | None = None,
) -> OutT: ...
@overload
def sobol(
    n: int,
    dims: int,
    *,
    seed: Seed = None,
    stream: int = 0,
    offset: int = 0,
    normal: bool = False,
    dtype: DTypeLike | None = None,
    out: None = None,
    device: object,
    threads: int | None = None,
) -> Any: ...
def sobol(
    n: int,
    dims: int,
    *,
    seed: Seed = None,
    stream: int = 0,
    offset: int = 0,
    normal: bool = False,
    dtype: DTypeLike | None = None,
    out: Any = None,
    device: object = "cpu",
    threads: int | None = None,
) -> Result:
    """Sobol points, with the direction numbers of Joe and Kuo.

    Parameters
    ----------
    n, dims : int
        The number of points, and of coordinates in each.
    seed : int, list of ints or SeedSequence, optional
        With one, the points get Owen's scrambling.
    stream : int, optional
        Each stream of a seed is an independent replica.
    offset : int, optional
        The index of the first point.
    normal : bool, optional
        Whether the coordinates go through the inverse normal CDF.
    dtype : dtype, optional
        float64 (the default) or float32.
    out : array, optional
        An array to fill, on the host or on a GPU.
    device, threads : optional
        As for `Generator`.

    Returns
    -------
    array
        It has a row for each point.

    Examples
    --------
    >>> warpdice.sobol(1024, 3, seed=1).shape
    (1024, 3)
    """
    shape = integer(n, "n", 0, MAX_I64), integer(dims, "dims", 1, MAX_I64)
    key = None
    if seed is not None:
        key, stream, _ = key_of(seed, stream)
    elif stream != 0:
        raise ValueError("stream needs a seed, without which the points are not scrambled")
    with CallContext(DeviceChoice(device, threads), out) as context:
        target = context.given_output(REALS, dtype)
        points = context.output(target, shape, dtype_of(target, REALS, dtype))
        _core.fill_sobol(
            context.device,
            elements_of(points),
            shape[1],
            key,
            stream,
            integer(offset, "offset"),
            bool(normal),
        )
        return context.result(points)
