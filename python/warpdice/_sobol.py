"""Sobol's low-discrepancy points."""

from typing import Any

from numpy.typing import DTypeLike

from . import _core
from ._arguments import MAX_I64, REALS, Result, whole
from ._site import Home, Site, dtype_of, elements_of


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
    shape = whole(n, "n", 0, MAX_I64), whole(dims, "dims", 1, MAX_I64)
    key = None if seed is None else whole(seed, "seed")
    if key is None and stream != 0:
        raise ValueError("stream needs a seed, without which the points are not scrambled")
    with Site(Home(device, threads), out) as site:
        target = site.given_output(REALS, dtype)
        points = site.output(target, shape, dtype_of(target, REALS, dtype))
        _core.fill_sobol(
            site.device,
            elements_of(points),
            shape[1],
            key,
            whole(stream, "stream"),
            whole(offset, "offset"),
            bool(normal),
        )
        return site.result(points)
