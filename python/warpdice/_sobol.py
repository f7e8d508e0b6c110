"""Sobol's low-discrepancy points."""

from typing import Any

from numpy.typing import DTypeLike

from . import _core
from ._arguments import MAX_I64, REALS, Result, integer
from ._context import CallContext, DeviceChoice, dtype_of, elements_of


def sobol(
    n: int,
    dims: int,
    *,
    seed: int | None = None,
    stream: int = 0,
    offset: int = 0,
    normal: bool = False,
    dtype: DTypeLike | None = None,
    out: Any = None,
    device: object = "cpu",
    threads: int | None = None,
) -> Result:
    """Points `offset` and on, a row each, with the direction numbers of Joe and Kuo.

    With a seed they get Owen's scrambling, and each stream is an independent replica. With
    `normal` they go through the inverse normal CDF.
    """
    shape = integer(n, "n", 0, MAX_I64), integer(dims, "dims", 1, MAX_I64)
    key = None if seed is None else integer(seed, "seed")
    if key is None and stream != 0:
        raise ValueError("stream needs a seed, without which the points are not scrambled")
    with CallContext(DeviceChoice(device, threads), out) as context:
        target = context.given_output(REALS, dtype)
        points = context.output(target, shape, dtype_of(target, REALS, dtype))
        _core.fill_sobol(
            context.device,
            elements_of(points),
            shape[1],
            key,
            integer(stream, "stream"),
            integer(offset, "offset"),
            bool(normal),
        )
        return context.result(points)
