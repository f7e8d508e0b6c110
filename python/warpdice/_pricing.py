"""Option pricing."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._arguments import F32, REALS, PathLike, document, dtype_among, integer, real, text
from ._context import DeviceChoice


@dataclass(frozen=True, eq=False)
class Prices:
    """One price from Monte Carlo, or one for each strike from the PDE. The names are those of the
    command's JSON, and what a method does not give is None. `errors` estimates how far each price
    may be from the truth; for Monte Carlo it is the standard error."""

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
    errors: NDArray[np.float64] = field(kw_only=True)
    method: Literal["monte_carlo", "pde"] = field(kw_only=True)
    warnings: list[str] = field(kw_only=True)

    @property
    def price(self) -> float:
        """The only price."""
        if len(self.prices) != 1:
            raise ValueError(f"there are {len(self.prices)} prices; see `prices`")
        return float(self.prices[0])


def _values(estimates: list[_core.Estimate]) -> NDArray[np.float64] | None:
    return np.array([estimate.value for estimate in estimates]) if estimates else None


def _errors(estimates: list[_core.Estimate]) -> NDArray[np.float64] | None:
    return np.array([estimate.standard_error for estimate in estimates]) if estimates else None


def _prices_of(result: _core.Valuation | _core.Smile, seed_or_strikes: Any) -> Prices:
    if isinstance(result, _core.Smile):
        return Prices(
            prices=np.array(result.prices),
            errors=np.array(result.errors),
            strikes=np.array(seed_or_strikes),
            implied_volatilities=np.array(result.implied_volatilities),
            method="pde",
            warnings=result.warnings,
        )
    return Prices(
        prices=np.array([result.price.value]),
        errors=np.array([result.price.standard_error]),
        standard_errors=_errors([result.price]),
        deltas=_values(result.deltas),
        delta_standard_errors=_errors(result.deltas),
        vegas=_values(result.vegas),
        vega_standard_errors=_errors(result.vegas),
        paths=result.paths,
        seed=seed_or_strikes,
        method="monte_carlo",
        warnings=result.warnings,
    )


def price(
    job: Mapping[str, Any] | PathLike,
    *,
    paths: int | None = None,
    tolerance: float | None = None,
    replicas: int | None = None,
    points: Literal["sobol", "pseudo_random"] | None = None,
    greeks: bool = False,
    seed: int | None = None,
    stream: int | None = None,
    dtype: DTypeLike = "float64",
    device: object = "cpu",
    threads: int | None = None,
) -> Prices:
    """Prices options, as `warpdice price` does. The other arguments overrule the job's.

    Parameters
    ----------
    job : dict or path
        What the command reads.
    paths, replicas : int, optional
        The Monte Carlo paths in all, and the independent replicas that give the standard error.
    tolerance : float, optional
        The standard error of the price to reach. It does not apply to the Greeks.
    points : {"sobol", "pseudo_random"}, optional
        What the paths are made from.
    greeks : bool, optional
        Whether to work out deltas and vegas.
    seed, stream : int, optional
        They choose the random numbers.
    dtype : dtype, optional
        float64 (the default) or float32.
    device, threads : optional
        As for `Generator`.

    Returns
    -------
    Prices
        Each of its `warnings`, such as a tolerance that was not met, is also a RuntimeWarning.

    Raises
    ------
    warpdice.Error
        If the error of the price cannot be estimated reliably.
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
    source, is_path = document(job, "job")
    result = _prices_of(
        *_core.price(
            source,
            is_path,
            DeviceChoice(device, threads, has_opencl=False).open(),
            in_f32,
            sampling,
        )
    )
    for message in result.warnings:
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    return result
