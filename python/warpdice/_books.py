"""Books: many trades in one call."""

import importlib
import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._arguments import F32, REALS, PathLike, document, dtype_among, shown
from ._context import DeviceChoice
from ._sampling import Greeks, Method, Points, sampling_of
from ._trades import Table, book_json


@dataclass(frozen=True, eq=False, kw_only=True)
class BookPrices:
    """A book's results, each with an entry for every trade, in the order of the trades.

    A trade without a price has NaN for its numbers, and its reason in `failures`, where the others
    have None. The Greeks are None unless they were asked for. `deltas`, `gammas` and `vegas` have
    the shape (trades, assets), with NaN where a trade has fewer assets than another."""

    ids: list[str]
    prices: NDArray[np.float64]
    errors: NDArray[np.float64]
    standard_errors: NDArray[np.float64]
    methods: list[str | None]
    is_lower_bound: NDArray[np.bool_]
    paths: NDArray[np.int64]
    steps: NDArray[np.int64]
    failures: list[str | None]
    warnings: list[tuple[str, ...]]
    seed: int
    deltas: NDArray[np.float64] | None = None
    delta_standard_errors: NDArray[np.float64] | None = None
    gammas: NDArray[np.float64] | None = None
    gamma_standard_errors: NDArray[np.float64] | None = None
    vegas: NDArray[np.float64] | None = None
    vega_standard_errors: NDArray[np.float64] | None = None
    thetas: NDArray[np.float64] | None = None
    theta_standard_errors: NDArray[np.float64] | None = None
    rhos: NDArray[np.float64] | None = None
    rho_standard_errors: NDArray[np.float64] | None = None
    _index: Any = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        failed = len(self) - self.failures.count(None)
        return f"BookPrices({len(self)} trades, {failed} without a price, prices={self.prices!r})"

    def to_frame(self) -> Any:
        """A pandas DataFrame with the columns of the command's table. If the book was a DataFrame,
        this one has its index."""
        columns: dict[str, Any] = {
            "id": self.ids,
            "price": self.prices,
            "error": self.errors,
            "method": self.methods,
            "is_lower_bound": self.is_lower_bound,
        }
        for name in ("delta", "gamma", "vega", "theta", "rho"):
            if (values := getattr(self, f"{name}s")) is None:
                continue
            values = values.reshape(len(self), -1)
            errors = getattr(self, f"{name}_standard_errors").reshape(values.shape)
            for asset in range(values.shape[1]):
                suffix = f"[{asset}]" if values.shape[1] > 1 else ""
                columns[name + suffix] = values[:, asset]
                columns[f"{name}_error{suffix}"] = errors[:, asset]
        columns["warnings"] = [". ".join(messages) for messages in self.warnings]
        columns["failure"] = self.failures
        return importlib.import_module("pandas").DataFrame(columns, index=self._index)


def _greeks_of(book: _core.PricedBook) -> dict[str, Any]:
    assets = book.assets_with_greeks
    if assets == 0:
        return {}
    table = np.frombuffer(book.greeks()).reshape(-1, 3 * assets + 2, 2)
    parts = {"delta": table[:, :assets], "vega": table[:, 2 * assets : -2], "rho": table[:, -1]}
    if book.has_gamma_and_theta:
        parts |= {"gamma": table[:, assets : 2 * assets], "theta": table[:, -2]}
    return {
        name + ending: part[..., place].copy()
        for name, part in parts.items()
        for place, ending in enumerate(("s", "_standard_errors"))
    }


def book_prices_of(
    book: _core.PricedBook, seed: int, unreadable: Mapping[int, str], index: Any = None
) -> BookPrices:
    numbers = np.frombuffer(book.numbers()).reshape(-1, 6).T.copy()
    failures = book.failures
    for row, reason in unreadable.items():
        failures[row] = reason
    messages: list[tuple[str, ...]] = [()] * len(failures)
    for row, own in book.warnings.items():
        messages[row] = tuple(own)
    return BookPrices(
        ids=book.ids,
        prices=numbers[0],
        errors=numbers[1],
        standard_errors=numbers[2],
        methods=book.methods,
        is_lower_bound=numbers[3] > 0,
        paths=numbers[4].astype(np.int64),
        steps=numbers[5].astype(np.int64),
        failures=failures,
        warnings=messages,
        seed=seed,
        _index=index,
        **_greeks_of(book),
    )


def remarks_on(result: BookPrices) -> list[str]:
    """One message for all the failures, and one for all the warnings."""
    last_warnings = [own[-1] if own else None for own in result.warnings]
    remarks = []
    for what, reasons in (("a warning", last_warnings), ("no price", result.failures)):
        if rows := [row for row, reason in enumerate(reasons) if reason]:
            remarks.append(
                f"trades with {what}: {len(rows)} of {len(result)}."
                f" The first is {shown(result.ids[rows[0]])}: {reasons[rows[0]]}"
            )
    return remarks


def priced_book(
    trades: Any, market: Any, device: _core.Device, in_f32: bool, sampling: dict[str, Any]
) -> BookPrices:
    shared = None if market is None else document(market, "market")
    keys: Mapping[str, Any] = {}
    unreadable: dict[int, str] = {}
    index = None
    if isinstance(trades, Mapping) and "trades" in trades:
        keys = {key: value for key, value in trades.items() if key != "trades"}
        trades = trades["trades"]
        if not isinstance(trades, list | tuple):
            raise ValueError(f"trades must be a list, got {shown(trades)}")
    if isinstance(trades, Mapping) or (hasattr(trades, "columns") and hasattr(trades, "items")):
        index = getattr(trades, "index", None)
        table = Table(trades)
        if (columns := table.columns()) is not None:
            priced = _core.price_columns(columns, table.rows, shared, device, in_f32, sampling)
            return book_prices_of(*priced, {}, index)
        trades = table.records()
    if isinstance(trades, str | os.PathLike):
        source = document(trades, "trades")
    elif isinstance(trades, Iterable) and not isinstance(trades, bytes):
        text, unreadable = book_json(keys, list(trades))
        source = text, False
    else:
        raise ValueError(
            f"trades must be a list, a DataFrame, a dict of columns or a path, got {shown(trades)}"
        )
    result: Any = _core.price(source, shared, device, in_f32, sampling, True)
    return book_prices_of(result[0], result[1], unreadable, index)


def price_book(
    trades: Iterable[Any] | PathLike,
    market: Mapping[str, Any] | PathLike | None = None,
    *,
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
) -> BookPrices:
    """Prices many trades in one call. A bad trade does not spoil the others.

    Parameters
    ----------
    trades : list of dicts, DataFrame, dict of columns, or path
        Each dict is a job or a flat row. A path names a CSV or JSON book.
    market : dict or path, optional
        The keys of a job that all trades share. A trade's own keys take their places.
    method, greeks, tolerance, paths, steps, replicas, points : optional
        As for `price`. They overrule those of every trade.
    seed, stream, dtype, device, threads : optional
        As for `price`. With one seed, each trade gets the result that it would get alone.

    Returns
    -------
    BookPrices
        One RuntimeWarning tells of the trades without a price, and one of those with warnings.

    Examples
    --------
    >>> market = {"spots": 36, "volatilities": 0.2, "rate": 0.06}
    >>> puts = {"type": "american", "right": "put", "maturity": 1, "strike": [36, 40]}
    >>> warpdice.price_book(puts, market).prices.round(2)
    array([2.09, 4.49])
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
    result = priced_book(trades, market, opened, in_f32, sampling)
    for message in remarks_on(result):
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    return result
