"""Option pricing."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._arguments import F32, REALS, PathLike, document, dtype_among
from ._books import BookPrices, book_prices_of, priced_book, remarks_on
from ._context import DeviceChoice
from ._sampling import Greeks, Method, Points, sampling_of


@dataclass(frozen=True, eq=False)
class Prices:
    """One price, or one for each strike from the PDE for two factors. The names are those of the
    command's JSON, and what a job does not give is None. `errors` estimates how far each price may
    be from the truth. It is the standard error, and for a lower bound also an allowance for its
    distance from the true price."""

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
    method: Literal["closed_form", "pde", "monte_carlo"] = field(kw_only=True)
    warnings: list[str] = field(kw_only=True)
    steps: int | None = field(default=None, kw_only=True)
    is_lower_bound: bool | None = field(default=None, kw_only=True)
    gammas: NDArray[np.float64] | None = field(default=None, kw_only=True)
    gamma_standard_errors: NDArray[np.float64] | None = field(default=None, kw_only=True)
    theta: float | None = field(default=None, kw_only=True)
    theta_standard_error: float | None = field(default=None, kw_only=True)
    rho: float | None = field(default=None, kw_only=True)
    rho_standard_error: float | None = field(default=None, kw_only=True)
    sensitivities: dict[str, float] | None = field(default=None, kw_only=True)
    sensitivity_standard_errors: dict[str, float] | None = field(default=None, kw_only=True)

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
    others: dict[str, Any] = {}
    for name, greek in (("theta", result.theta), ("rho", result.rho)):
        if greek is not None:
            others |= {name: greek.value, f"{name}_standard_error": greek.standard_error}
    if result.deltas:
        named = result.sensitivities.items()
        others["sensitivities"] = {name: one.value for name, one in named}
        others["sensitivity_standard_errors"] = {name: one.standard_error for name, one in named}
    return Prices(
        prices=np.array([result.price.value]),
        errors=np.array([result.error]),
        gammas=_values(result.gammas),
        gamma_standard_errors=_errors(result.gammas),
        standard_errors=_errors([result.price]),
        deltas=_values(result.deltas),
        delta_standard_errors=_errors(result.deltas),
        vegas=_values(result.vegas),
        vega_standard_errors=_errors(result.vegas),
        paths=result.paths,
        seed=seed_or_strikes,
        method=result.method,
        steps=result.steps,
        is_lower_bound=result.is_lower_bound,
        warnings=result.warnings,
        **others,
    )


@overload
def price(
    job: Mapping[str, Any] | PathLike,
    *,
    market: Mapping[str, Any] | PathLike | None = None,
    method: Method | None = None,
    greeks: Greeks | None = None,
    tolerance: float | None = None,
    paths: int | None = None,
    steps: int | None = None,
    replicas: int | None = None,
    points: Points | None = None,
    seed: int | None = None,
    stream: int | None = None,
    dtype: DTypeLike = "float64",
    device: object = "cpu",
    threads: int | None = None,
) -> Prices: ...
@overload
def price(
    job: list[Any] | tuple[Any, ...],
    *,
    market: Mapping[str, Any] | PathLike | None = None,
    method: Method | None = None,
    greeks: Greeks | None = None,
    tolerance: float | None = None,
    paths: int | None = None,
    steps: int | None = None,
    replicas: int | None = None,
    points: Points | None = None,
    seed: int | None = None,
    stream: int | None = None,
    dtype: DTypeLike = "float64",
    device: object = "cpu",
    threads: int | None = None,
) -> BookPrices: ...
def price(
    job: Any,
    *,
    market: Mapping[str, Any] | PathLike | None = None,
    method: Method | None = None,
    greeks: Greeks | None = None,
    tolerance: float | None = None,
    paths: int | None = None,
    steps: int | None = None,
    replicas: int | None = None,
    points: Points | None = None,
    seed: int | None = None,
    stream: int | None = None,
    dtype: DTypeLike = "float64",
    device: object = "cpu",
    threads: int | None = None,
) -> Prices | BookPrices:
    """Prices options, as `warpdice price` does. The other arguments overrule the job's.

    Parameters
    ----------
    job : dict or path
        What the command reads. A list, or any other book, is priced as by `price_book`.
    market : dict or path, optional
        Keys for those that the job leaves out, such as a calibrated market.
    method : {"auto", "closed_form", "pde", "monte_carlo"}, optional
        The default is the most accurate one that applies.
    greeks : bool or "first_order", optional
        Whether to work out the Greeks. "first_order" leaves out gamma and theta, which is faster.
    tolerance : float, optional
        The error of the price to reach. It does not apply to the Greeks.
    paths, replicas : int, optional
        The Monte Carlo paths in all, and the independent replicas that give the standard error.
    steps : int, optional
        The model's time steps. By default there are as many as the accuracy needs.
    points : {"sobol", "pseudo_random"}, optional
        What the paths are made from.
    seed, stream : int, optional
        They choose the random numbers.
    dtype : dtype, optional
        float64 (the default) or float32.
    device, threads : optional
        As for `Generator`.

    Returns
    -------
    Prices, or for a book BookPrices
        Each of its `warnings`, such as a tolerance that was not met, is also a RuntimeWarning.

    Raises
    ------
    warpdice.Error
        If the error of the price cannot be estimated reliably.
    """
    sampling = sampling_of(
        method=method,
        greeks=greeks,
        tolerance=tolerance,
        paths=paths,
        steps=steps,
        replicas=replicas,
        points=points,
        seed=seed,
        stream=stream,
    )
    in_f32 = dtype_among(dtype, REALS) == F32
    opened = DeviceChoice(device, threads, has_opencl=False).open()
    result: Prices | BookPrices
    is_table = hasattr(job, "columns")
    if is_table or isinstance(job, list | tuple) or (isinstance(job, Mapping) and "trades" in job):
        result = priced_book(job, market, opened, in_f32, sampling)
    else:
        shared = None if market is None else document(market, "market")
        found: Any = _core.price(document(job, "job"), shared, opened, in_f32, sampling, False)
        is_book = isinstance(found[0], _core.PricedBook)
        result = book_prices_of(found[0], found[1], {}) if is_book else _prices_of(*found)
    for message in result.warnings if isinstance(result, Prices) else remarks_on(result):
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    return result
