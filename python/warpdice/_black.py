"""Black's formula and its inverse, over arrays."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arguments import ArgumentTypeError, Result, shown

_IS_PUT = {"call": 0, "c": 0, "put": 1, "p": 1}


def _puts_of(right: ArrayLike) -> NDArray[np.uint8]:
    if isinstance(right, str) and right in _IS_PUT:
        return np.array(_IS_PUT[right], np.uint8)
    names = np.asarray(right).astype(str, copy=False)
    puts = np.array(names == "put", np.uint8)
    is_other = (names != "call") & (puts == 0)
    for name in np.unique(names[is_other]).tolist():
        if name.lower() not in _IS_PUT:
            raise ValueError(f"right must be 'call' or 'put', got {shown(name)}")
        puts[names == name] = _IS_PUT[name.lower()]
    return puts


def _reals_of(value: ArrayLike, name: str) -> NDArray[np.float64]:
    array = np.asarray(value)
    # An object array may hold Decimals or Fractions, and would turn None into NaN.
    if array.dtype.kind in "fiu" or (
        array.dtype.kind == "O" and None not in array.ravel().tolist()
    ):
        try:
            return array.astype(np.float64, copy=False)
        except (TypeError, ValueError, OverflowError):
            pass
    raise ArgumentTypeError(f"{name} must be a number or an array of numbers, got {shown(value)}")


def _filled(value: Any, filler: float | str) -> Any:
    """What lies under a mask need not be valid."""
    if not np.ma.is_masked(value):
        return value
    is_number = value.dtype.kind in "fiu" and not isinstance(filler, str)
    return np.where(value.mask, filler, value.data if is_number else value.data.astype(object))


def _evaluate(is_inverse: bool, right: ArrayLike, **numbers: ArrayLike) -> Result:
    arrays: dict[str, NDArray[Any]] = {"right": _puts_of(_filled(right, "call"))}
    for name, value in numbers.items():
        arrays[name] = array = _reals_of(_filled(value, np.nan), name)
        # NaN is a gap in an array, but a mistake by itself.
        if name != "price" and not array.ndim and np.isnan(array) and not np.ma.is_masked(value):
            raise ValueError(f"{name} must be finite, got nan")
    try:
        out = np.empty(np.broadcast(*arrays.values()).shape)
    except ValueError:
        shapes = ", ".join(f"{name} {array.shape}" for name, array in arrays.items() if array.ndim)
        raise ValueError(f"the shapes must broadcast together, got {shapes}") from None
    flat = [
        (array if array.size in (1, out.size) else np.broadcast_to(array, out.shape)).ravel()
        for array in arrays.values()
    ]
    _core.black(is_inverse, *flat, out.ravel())
    if masked := [value for value in (right, *numbers.values()) if np.ma.isMaskedArray(value)]:
        mask = np.zeros(out.shape, bool)
        for value in masked:
            mask |= np.ma.getmaskarray(value)
        return np.ma.masked_array(np.where(mask, np.nan, out), mask)[()]
    return out if out.ndim else float(out)


def black_price(
    right: ArrayLike,
    forward: ArrayLike,
    strike: ArrayLike,
    maturity: ArrayLike,
    volatility: ArrayLike,
    *,
    discount: ArrayLike = 1.0,
) -> Result:
    """The prices of European options by Black's formula. The arguments broadcast as NumPy's do.

    Parameters
    ----------
    right : {"call", "put"} or an array of them
    forward : array_like
        The asset's forward price, which is `spot * exp((rate - dividends) * maturity)`.
    strike : array_like
    maturity : array_like
        In years.
    volatility : array_like
        A fraction, so 20% is 0.2.
    discount : array_like, optional
        The discount factor, which is `exp(-rate * maturity)`. By default there is no discounting.

    Returns
    -------
    float or ndarray
        A float if all arguments are scalars. NaN in an array gives NaN, and a masked element gives
        a masked one.

    Raises
    ------
    ValueError
        If an element is negative or infinite, a scalar is NaN, or a forward or a discount is 0.

    Examples
    --------
    >>> warpdice.black_price("call", 100, [90, 100, 110], 1, 0.2).round(4)
    array([13.5891,  7.9656,  4.292 ])
    """
    return _evaluate(
        False,
        right,
        forward=forward,
        strike=strike,
        maturity=maturity,
        volatility=volatility,
        discount=discount,
    )


def implied_volatility(
    right: ArrayLike,
    forward: ArrayLike,
    strike: ArrayLike,
    maturity: ArrayLike,
    price: ArrayLike,
    *,
    discount: ArrayLike = 1.0,
) -> Result:
    """The volatilities at which `black_price` gives these prices.

    Parameters
    ----------
    right, forward, strike, maturity, discount : array_like
        As for `black_price`.
    price : array_like

    Returns
    -------
    float or ndarray
        NaN where no positive volatility gives the price: if it is NaN, at most the discounted
        intrinsic value, or at least the discounted forward for a call or strike for a put.

    Examples
    --------
    >>> warpdice.implied_volatility(["call", "put"], 100, 110, 1, [4.292, 9]).round(4)
    array([0.2, nan])
    """
    return _evaluate(
        True,
        right,
        forward=forward,
        strike=strike,
        maturity=maturity,
        price=price,
        discount=discount,
    )
