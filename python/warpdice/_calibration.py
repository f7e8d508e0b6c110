"""Calibration of a local-volatility surface or of Heston's model to option quotes."""

import csv
import io
import json
import os
import re
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arguments import PathLike, document, one_of, path_to_read, shown, text

_MISSING = {"None", "nan", "NaT", "<NA>"}


class Arbitrage(NamedTuple):
    """Quotes that together offer a profit without risk. `quotes` has their places, from 0."""

    kind: Literal["bounds", "parity", "call_spread", "butterfly", "calendar_spread"]
    quotes: list[int]
    message: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Calibration:
    """A fitted model. To price with `market`, add a job's `dates` and `contract` to it.

    The arrays have an entry for each quote, in the given order, and NaN where there is no number.
    `errors` are the model's implied `volatilities` less the `quoted_volatilities`. `rms_error` and
    `max_error` sum them up over the quotes that were fitted, and `solver_error` estimates the
    largest numerical error in the model's volatilities."""

    market: dict[str, Any]
    maturities: NDArray[np.float64]
    strikes: NDArray[np.float64]
    quoted_volatilities: NDArray[np.float64]
    volatilities: NDArray[np.float64]
    errors: NDArray[np.float64]
    quoted_prices: NDArray[np.float64]
    prices: NDArray[np.float64]
    is_fitted: NDArray[np.bool_]
    rms_error: float
    max_error: float
    solver_error: float
    arbitrage: list[Arbitrage]
    warnings: list[str]

    def __repr__(self) -> str:
        model = f"heston={self.market['heston']}" if "heston" in self.market else "a surface"
        return (
            f"Calibration({model}, {len(self.errors)} quotes, max_error={self.max_error:.2g}, "
            f"{len(self.arbitrage)} arbitrages)"
        )


def _cell_of(value: Any) -> str:
    cell = " ".join(str(value).split())
    return "" if cell in _MISSING else cell


def _columns_of(quotes: Any) -> list[tuple[Any, Any]]:
    """The named levels of a DataFrame's index are columns too, unless it also kept them as such."""
    items = list(quotes.items())
    if not hasattr(quotes, "columns"):
        return items
    return [
        (name, quotes.index.get_level_values(level))
        for level, name in enumerate(getattr(getattr(quotes, "index", None), "names", ()))
        if name is not None and name not in quotes.columns
    ] + items


def _table_of(quotes: Any) -> bytes:
    """The columns as the command would read them, with one line for each quote."""
    if not hasattr(quotes, "items"):
        raise ValueError(
            f"quotes must be a path, a dict of arrays or a DataFrame, got {shown(quotes)}"
        )
    items = _columns_of(quotes)
    names = [_cell_of(name) for name, _ in items]
    arrays = [np.asarray(column) for _, column in items]
    try:
        columns = [column.ravel() for column in np.broadcast_arrays(*arrays)]
    except ValueError:
        shapes = ", ".join(f"{name} {a.shape}" for name, a in zip(names, arrays, strict=True))
        raise ValueError(f"the quotes' columns must broadcast together, got {shapes}") from None
    table = io.StringIO()
    writer = csv.writer(table, quoting=csv.QUOTE_ALL)
    writer.writerow(names)
    for place, row in enumerate(zip(*columns, strict=True)):
        cells = [_cell_of(value) for value in row]
        # The reader would skip an empty row, and the results would be out of step with the quotes.
        if not any(cells):
            raise ValueError(f"quote {place} is empty")
        writer.writerow(cells)
    return table.getvalue().encode(errors="replace")


def _by_place(line: re.Match[str]) -> str:
    return "the columns" if line[1] == "1" else f"quote {int(line[1]) - 2}"


def calibrate(
    quotes: Any,
    market: Mapping[str, Any] | PathLike | None = None,
    *,
    model: Literal["local_volatility", "heston"] = "local_volatility",
    spot: float | None = None,
    rate: float | Mapping[str, Any] | None = None,
    dividends: float | Mapping[str, Any] | None = None,
    today: object = None,
    day_count: str | None = None,
    decimal: Literal[".", ","] | None = None,
) -> Calibration:
    """Fits a model to the quotes of European options on one asset, as `warpdice calibrate` does.

    Parameters
    ----------
    quotes : path, dict of arrays, or pandas.DataFrame
        The columns are `maturity`, `strike`, and `implied_volatility`, or `right` with `price` or
        with `bid` and `ask`. `weight` is optional. A dict's arrays broadcast together, and the
        named levels of a DataFrame's index count as columns.
    market : dict or path, optional
        A job's market keys. The next arguments overrule them.
    model : {"local_volatility", "heston"}, optional
    spot : float, optional
        Today's price of the asset, which either this or the market must give.
    rate, dividends : float or dict, optional
        The interest rate and the dividend yield, each a number or a curve. The default is 0.
    today : str or datetime.date, optional
        It is needed if the maturities are dates.
    day_count : {"actual/365", "actual/360", "30/360", "actual/actual"}, optional
    decimal : {".", ","}, optional
        A file's decimal mark, if its numbers do not show it.

    Returns
    -------
    Calibration
        Each of its `warnings` is also a RuntimeWarning, and so is the first arbitrage.

    Examples
    --------
    >>> quotes = {"maturity": 1, "strike": [90, 100, 110], "implied_volatility": [0.23, 0.2, 0.18]}
    >>> fit = warpdice.calibrate(quotes, spot=100)
    >>> job = fit.market | {"dates": [1], "contract": {"type": "european", "strike": 100}}
    >>> round(warpdice.price(job).price, 2)
    7.97
    """
    given = {
        "spots": spot,
        "rate": rate,
        "dividends": dividends,
        "today": today,
        "day_count": day_count,
    }
    keys = {key: value for key, value in given.items() if value is not None}
    market_path = None
    if isinstance(market, Mapping):
        keys = dict(market) | keys
    elif market is not None:
        market_path, _ = document(market, "market")
    if decimal is not None:
        one_of(decimal, "decimal", (".", ","))
    is_path = isinstance(quotes, str | os.PathLike)
    source = path_to_read(quotes) if is_path else _table_of(quotes)
    mark = decimal or ("" if is_path else ".")
    try:
        result = _core.calibrate(
            source, is_path, market_path, document(keys, "market")[0], text(model, "model"), mark
        )
    except ValueError as error:
        if is_path:
            raise
        raise ValueError(re.sub(r"^line (\d+)", _by_place, str(error))) from None
    fit = _calibration_of(result)
    for message in fit.warnings:
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    if fit.arbitrage:
        more = f" (`arbitrage` lists all {len(fit.arbitrage)})" if len(fit.arbitrage) > 1 else ""
        warnings.warn(
            f"arbitrage in {fit.arbitrage[0].message}{more}", RuntimeWarning, stacklevel=2
        )
    return fit


def _calibration_of(result: Mapping[str, Any]) -> Calibration:
    columns = np.frombuffer(result["rows"]).reshape(-1, 8).T.copy()
    rms_error, max_error, solver_error = result["errors"]
    return Calibration(
        market=json.loads(result["market"]),
        maturities=columns[0],
        strikes=columns[1],
        quoted_volatilities=columns[2],
        volatilities=columns[3],
        errors=columns[4],
        quoted_prices=columns[5],
        prices=columns[6],
        is_fitted=columns[7] > 0,
        rms_error=rms_error,
        max_error=max_error,
        solver_error=solver_error,
        arbitrage=[Arbitrage(*found) for found in result["arbitrage"]],
        warnings=result["warnings"],
    )
