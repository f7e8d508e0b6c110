"""Option pricing."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._arguments import F32, REALS, PathLike, document, dtype_among, integer, real, text
from ._context import DeviceChoice


@dataclass(frozen=True, eq=False)
class Prices:
    """One price from Monte Carlo, or one for each strike from the PDE. The names are those of the
    command's JSON, and what a method does not give is None."""

    prices: NDArray[np.float64]
    standard_errors: NDArray[np.float64] | None = None
    deltas: NDArray[np.float64] | None = None
    delta_standard_errors: NDArray[np.float64] | None = None
    vegas: NDArray[np.float64] | None = None
    vega_standard_errors: NDArray[np.float64] | None = None
    paths: int | None = None
    seed: int | None = None
    strikes: NDArray[np.float64] | None = None
    implied_volatilities: NDArray[np.float64] | None = None

    @property
    def price(self) -> float:
        """The only price."""
        if len(self.prices) != 1:
            raise ValueError(f"there are {len(self.prices)} prices; see `prices`")
        return float(self.prices[0])


def price(
    job: Mapping[str, Any] | PathLike,
    *,
    paths: int | None = None,
    tolerance: float | None = None,
    replicas: int | None = None,
    points: str | None = None,
    greeks: bool = False,
    seed: int | None = None,
    stream: int | None = None,
    dtype: DTypeLike = "float64",
    device: object = "cpu",
    threads: int | None = None,
) -> Prices:
    """Prices what `warpdice price` reads, as a dict or a file. The arguments overrule the job's.

    A doubt about the result, such as a tolerance that was not met, is a RuntimeWarning.
    """
    counts = {"paths": paths, "replicas": replicas, "seed": seed, "stream": stream}
    sampling: dict[str, Any] = {
        name: integer(count, name) for name, count in counts.items() if count is not None
    }
    if tolerance is not None:
        sampling["tolerance"] = real(tolerance, "tolerance")
    if points is not None:
        sampling["points"] = text(points, "points")
    if greeks:
        sampling["greeks"] = True
    in_f32 = dtype_among(dtype, REALS) == F32
    result = _core.price(
        *document(job, "job"), DeviceChoice(device, threads).open(), in_f32, sampling
    )
    for doubt in result.pop("doubts"):
        warnings.warn(doubt, RuntimeWarning, stacklevel=2)
    result |= {name: np.array(value) for name, value in result.items() if isinstance(value, list)}
    return Prices(**result)
