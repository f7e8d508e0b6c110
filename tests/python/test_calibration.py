"""Black's formula over arrays, and calibration."""

import datetime
import pickle
from pathlib import Path

import numpy as np
import pytest
import warpdice as wd
from scipy.special import ndtr

QUOTES = Path(__file__).resolve().parents[2] / "examples/pricing/quotes.csv"
SMILE = {"maturity": 1, "strike": [90, 100, 110], "implied_volatility": [0.23, 0.2, 0.18]}


def test_black_price_broadcasts_and_inverts():
    strikes = np.linspace(60, 160, 22)[::2]
    maturities = np.array([[0.5], [2]], np.float32)
    rights = np.array(["call", "Put", "c"], object).reshape(3, 1, 1)
    prices = wd.black_price(rights, 100, strikes, maturities, 0.3, discount=0.9)
    sign = np.array([1, -1, 1]).reshape(3, 1, 1)
    deviation = 0.3 * np.sqrt(maturities.astype(float))
    d1 = np.log(100 / strikes) / deviation + deviation / 2
    plain = 0.9 * sign * (100 * ndtr(sign * d1) - strikes * ndtr(sign * (d1 - deviation)))
    np.testing.assert_allclose(prices, plain, rtol=1e-12)
    found = wd.implied_volatility(rights, 100, strikes, maturities, prices, discount=0.9)
    np.testing.assert_allclose(found, np.full((3, 2, 11), 0.3), rtol=1e-12)


def test_scalars_empty_arrays_and_bounds():
    assert type(wd.black_price("put", 100, 110, 0, 0.2)) is float
    assert wd.black_price("put", 100, 110, 0, 0.2) == 10
    assert wd.black_price("call", 100, np.empty((0, 3)), [1, 2, 3], 0.2).shape == (0, 3)
    assert np.isnan(wd.implied_volatility("call", 100, 90, 1, [-1, 10, 100, np.nan])).all()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("call", 100, [90, -1], 1, 0.2), "strike must not be negative, got -1 in element 1"),
        (("call", 0, 90, 1, 0.2), "forward must be positive"),
        (("call", 100, 90, 1, np.nan), "volatility must be finite"),
        ((["call", "both"], 100, 90, 1, 0.2), "right must be 'call' or 'put', got 'both'"),
        ((100, 90, 1, 0.2, "call"), "right must be"),
        (("call", "100", 90, 1, 0.2), "forward must be a number"),
        (("call", 100, None, 1, 0.2), "strike must be a number"),
        (("call", 100, [1, 2], [1, 2, 3], 0.2), r"strike \(2,\), maturity \(3,\)"),
    ],
)
def test_bad_elements_are_named(arguments, words):
    with pytest.raises(ValueError, match=words):
        wd.black_price(*arguments)


@pytest.mark.filterwarnings("ignore:the fit misses")
@pytest.mark.parametrize("model", ["local_volatility", "heston"])
def test_the_market_prices_as_the_fit_reports(model):
    rate = {"times": [0.5, 2], "rates": [0.028, 0.032]}
    fit = wd.calibrate(QUOTES, {"spots": 100, "rate": 0.5}, rate=rate, model=model)
    assert fit.market["rate"] == rate
    assert fit.is_fitted.all()
    np.testing.assert_array_equal(fit.errors, fit.volatilities - fit.quoted_volatilities)
    for k in (2, 11, 19):
        contract = {"type": "european", "strike": fit.strikes[k]}
        priced = wd.price(fit.market | {"dates": [fit.maturities[k]], "contract": contract})
        assert priced.price == pytest.approx(fit.prices[k], abs=1e-3)
    assert pickle.loads(pickle.dumps(fit)).market == fit.market


def test_a_grid_of_quotes_broadcasts():
    volatilities = np.array([[0.23, 0.2, 0.18], [0.225, 0.205, 0.19]])
    fit = wd.calibrate(
        SMILE | {"maturity": [[1], [2]], "implied_volatility": volatilities}, spot=100
    )
    np.testing.assert_allclose(fit.volatilities.reshape(2, 3), volatilities, atol=3e-5)


def test_a_frame_with_dates_and_gaps():
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame(
        {
            "Expiry": pd.to_datetime(["2028-01-04"] * 3),
            "Strike": [90, 100, 110],
            "Type": ["P", "C", "C"],
            "Price": [3.589, 7.966, np.nan],
        },
        index=[7, 3, 5],
    )
    with pytest.warns(RuntimeWarning, match="leaves out quote 2"):
        fit = wd.calibrate(frame, spot=100, today=datetime.date(2027, 1, 4))
    assert fit.is_fitted.tolist() == [True, True, False]
    np.testing.assert_allclose(fit.volatilities, 0.2, atol=1e-4)


def test_named_index_levels_are_columns():
    frame = pytest.importorskip("pandas").DataFrame(SMILE)
    plain = wd.calibrate(frame, spot=100).market
    for keys, drop in ((["maturity", "strike"], True), ("strike", True), ("strike", False)):
        assert wd.calibrate(frame.set_index(keys, drop=drop), spot=100).market == plain


def test_a_fit_outside_a_spread_says_so():
    quotes = {"maturity": [0.5, 1], "strike": 100, "bid_vol": [0.39, 0.19], "ask_vol": [0.41, 0.21]}
    with pytest.warns(RuntimeWarning):
        fit = wd.calibrate(quotes, spot=100)
    assert fit.warnings[0].startswith("the fit is outside the spread of quote 1;")


def test_arbitrage_is_listed_by_place():
    with pytest.warns(
        RuntimeWarning, match="arbitrage in quotes 0, 1 and 2|the fit misses"
    ) as caught:
        fit = wd.calibrate(SMILE | {"implied_volatility": [0.2, 0.26, 0.2]}, spot=100)
    assert "arbitrage" in str(caught[-1].message)
    assert [(found.kind, found.quotes) for found in fit.arbitrage] == [("butterfly", [0, 1, 2])]


@pytest.mark.parametrize(
    ("quotes", "options", "words"),
    [
        (SMILE, {}, "the spot must be given"),
        (SMILE, {"spot": 100, "model": "sabr"}, "model must be one of"),
        (SMILE | {"strike": [90, "x", 110]}, {"spot": 100}, "quote 1: strike must be a number"),
        (SMILE | {"implied_volatility": 20}, {"spot": 100}, "quote 0: .* for 20% write 0.2$"),
        (SMILE | {"strike": [1, 2]}, {"spot": 100}, "must broadcast"),
        ({"strike": [1, 2]}, {"spot": 100}, "the columns: .* maturity"),
        ([1, 2], {"spot": 100}, "must be a path, a dict of arrays or a DataFrame"),
    ],
)
def test_bad_arguments(quotes, options, words):
    with pytest.raises(ValueError, match=words):
        wd.calibrate(quotes, **options)
