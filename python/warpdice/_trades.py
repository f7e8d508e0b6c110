"""A book in each of its forms, made ready for the library."""

import datetime
import math
import numbers
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._arguments import F64, document, shown

Column: TypeAlias = NDArray[np.float64] | list[float | str]

# A double holds every integer below this.
EXACT = 2**53


def _is_missing(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    if value is None or value is np.ma.masked:
        return True
    if pandas is not None and (value is pandas.NA or value is pandas.NaT):
        return True
    has_nan = isinstance(value, float | np.floating | np.datetime64 | np.timedelta64)
    return has_nan and bool(value != value)


def _is_nested(value: Any) -> bool:
    return isinstance(value, Mapping | list | tuple | range) or getattr(value, "ndim", 0) > 0


def _cell(value: Any) -> float | str:
    if _is_missing(value):
        return math.nan
    # NumPy counts a span of time as an integer, whatever its unit.
    if isinstance(value, bool | np.bool_ | np.timedelta64):
        return str(value)
    if isinstance(value, numbers.Integral) and abs(int(value)) >= EXACT:
        return str(value)
    if isinstance(value, numbers.Real):
        return float(value)
    text = value.isoformat() if isinstance(value, datetime.date) else str(value)
    return text.encode(errors="replace").decode()


def _column(values: Any) -> Column | None:
    """None if a cell holds a list or a dict, as those of a job may."""
    is_array = isinstance(getattr(values, "dtype", None), np.dtype)
    array = np.asarray(values) if is_array else np.empty(0, object)
    if array.ndim != 1:
        return None
    if isinstance(values, np.ma.MaskedArray):
        values = list(values) if values.mask.any() else array
        return _column(values)
    if array.dtype.kind == "f" or (array.dtype.kind in "iu" and np.all(abs(array) < EXACT)):
        return np.require(array, F64, ["C", "A"])
    if array.dtype.kind == "M":
        dates: list[float | str] = np.where(
            np.isnat(array), "", np.datetime_as_string(array)
        ).tolist()
        return dates
    # NumPy would turn a span of nanoseconds into a plain integer.
    is_plain = hasattr(values, "tolist") and array.dtype.kind != "m"
    cells = values.tolist() if is_plain else list(values)
    for row, cell in enumerate(cells):
        if type(cell) is not float and not (type(cell) is str and cell.isascii()):
            if _is_nested(cell):
                return None
            cells[row] = _cell(cell)
    return list(cells)


def _index_columns(source: Any) -> list[tuple[str, Any]]:
    """The named levels of a data frame's index, except those that only repeat a column."""
    index: Any = getattr(source, "index", None)
    columns = []
    for level, name in enumerate(getattr(index, "names", ())):
        if name is not None:
            values = index.get_level_values(level)
            if name not in source or not values.to_series(index=index).equals(source[name]):
                columns.append((str(name), values))
    return columns


class Table:
    """A data frame or a dict of columns, in which a single value stands for a whole column."""

    def __init__(self, source: Any) -> None:
        given = _index_columns(source) + [(str(name), values) for name, values in source.items()]
        is_column = [_is_nested(values) and not isinstance(values, Mapping) for _, values in given]
        names = [name for name, _ in given]
        if not any(is_column) or (not all(is_column) and {"spots", "contract"} & set(names)):
            raise ValueError(
                "trades looks like one job; put it in a list, or give the keys that all trades"
                " share as market"
            )
        sizes = {
            name: len(values) for (name, values), it in zip(given, is_column, strict=True) if it
        }
        self.rows = max(sizes.values())
        if min(sizes.values()) != self.rows:
            raise ValueError(f"the columns of trades must be equally long, got {shown(sizes)}")
        self._given = [
            (name, values if it else [values] * self.rows)
            for (name, values), it in zip(given, is_column, strict=True)
        ]

    def columns(self) -> list[tuple[str, Any]] | None:
        """None if the table needs to be read as records."""
        columns = [(name, _column(values)) for name, values in self._given]
        return None if any(cells is None for _, cells in columns) else columns

    def records(self) -> list[dict[str, Any]]:
        names = [name for name, _ in self._given]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"there are two columns called {repeated[0]}")
        rows = zip(*(values for _, values in self._given), strict=True)
        return [_without_gaps(zip(names, row, strict=True)) for row in rows]


def _without_gaps(cells: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    return {name: value for name, value in cells if not _is_missing(value)}


def _trade_json(trade: Any) -> bytes:
    if isinstance(trade, str | os.PathLike) or not isinstance(trade, Mapping):
        raise ValueError(f"a trade must be a dict, got {shown(trade)}")
    # In a flat row NaN is an empty cell, but in a job it is a mistake.
    is_flat = "spots" not in trade and "contract" not in trade
    own = _without_gaps(trade.items()) if is_flat else dict(trade)
    if "id" in own and not isinstance(own["id"], int):
        own["id"] = _cell(own["id"])
    return document(own, "trade")[0]


def book_json(shared: Mapping[str, Any], trades: Sequence[Any]) -> tuple[bytes, dict[int, str]]:
    """The book, and by row the reasons of the trades that cannot be written in it."""
    start = document({**shared, "trades": []}, "book")[0].removesuffix(b"]}")
    try:
        return document({**shared, "trades": trades}, "book")[0], {}
    except ValueError:
        failures, parts = {}, []
    for row, trade in enumerate(trades):
        try:
            parts.append(_trade_json(trade))
        except ValueError as error:
            failures[row] = str(error)
            name = _cell(trade.get("id")) if isinstance(trade, Mapping) else None
            # The unknown key keeps the shared ones from being priced in its place.
            parts.append(_trade_json({"id": name, "unreadable": True}))
    return start + b",".join(parts) + b"]}", failures
