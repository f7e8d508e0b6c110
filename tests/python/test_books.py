"""Books of trades, in each of their forms."""

import datetime
import io
import json

import numpy as np
import pricing_references as known
import pytest
import warpdice as wd
from support import ROOT, output

EXAMPLES = ROOT / "examples" / "pricing"
MARKET = {"spots": 100, "volatilities": 0.2, "dates": 1}
HESTON = {"v0": 0.04, "kappa": 1.5, "theta": 0.05, "xi": 0.5, "rho": -0.7}
CALL = {"type": "european", "strike": 100}
MONTHS = {"dates": {"maturity": 1, "count": 12}}
BARRIER = {"knock": "up_and_in", "level": 120}
# A row, and the same as a job.
ROWS = [
    ({"strike": 100}, {"contract": CALL}),
    (
        {"type": "put", "style": "American", "strike": 90, "rate": 0.05, "qty": 2, "side": "sell"},
        {
            "rate": 0.05,
            "contract": {"type": "american", "right": "put", "strike": 90, "quantity": -2},
        },
    ),
    (
        {"type": "asian", "strike": 100, "date_count": 12, "dividend": 0.02, "multiplier": 100},
        MONTHS | {"dividends": 0.02, "contract": CALL | {"type": "asian", "quantity": 100}},
    ),
    (
        {"strike": 100, "barrier": 120, "knock": "Up-and-In", "date_count": 12, "seed": 2**63 + 1},
        MONTHS | {"contract": CALL | {"barrier": BARRIER}, "seed": 2**63 + 1},
    ),
    (
        {"strike": 100, "spot": 130, "barrier": 120, "knock": "up_in", "already_hit": True},
        {"spots": 130, "contract": CALL},
    ),
    ({"strike": 100, **HESTON}, {"contract": CALL, "volatilities": None, "heston": HESTON}),
    (
        {"strike": 100, "cash_dividend": 2, "cash_dividend_date": 0.5, "vol": "30%"},
        {"contract": CALL, "cash_dividends": {"time": 0.5, "amount": 2}, "volatilities": 0.3},
    ),
    (
        {"strike": 100, "today": datetime.date(2027, 1, 4), "expiry": np.datetime64("2029-01-03")},
        {"contract": CALL, "dates": 2},
    ),
    ({"strike": 100, "method": "monte_carlo"}, {"contract": CALL, "method": "monte_carlo"}),
]


def columns_of(rows):
    return {name: [row.get(name) for row in rows] for row in rows for name in row}


def frame_of(rows):
    return pytest.importorskip("pandas").DataFrame(columns_of(rows), dtype=object)


@pytest.mark.parametrize("form", [list, columns_of, frame_of])
@pytest.mark.parametrize("as_jobs", [False, True])
def test_a_trade_gets_the_result_that_it_gets_alone(form, as_jobs, cpu_or_cuda):
    shared = MARKET | {"seed": 3, "paths": 4096}
    options = {"greeks": "first_order", "device": cpu_or_cuda}
    book = wd.price_book(form([pair[as_jobs] for pair in ROWS]), shared, **options)
    assert book.ids == [str(row + 1) for row in range(len(ROWS))]
    assert (book.gammas, book.seed) == (None, 3)
    for row, (_, job) in enumerate(ROWS):
        alone = wd.price(shared | job, **options)
        assert (book.prices[row], book.errors[row]) == (alone.price, alone.errors[0])
        assert (book.methods[row], book.paths[row]) == (alone.method, alone.paths)
        assert (book.deltas[row], book.vegas[row]) == (alone.deltas, alone.vegas)


def test_a_book_of_several_batches_keeps_its_order():
    strikes = np.linspace(50, 150, 40_000)
    strikes[::7000] = -1
    with pytest.warns(RuntimeWarning, match="no price: 6 of 40000"):
        book = wd.price_book({"id": np.arange(40_000) + 2**60, "strike": strikes}, MARKET)
    assert book.ids[-1] == str(2**60 + 39_999)
    assert np.array_equal(np.isnan(book.prices), strikes < 0)
    rows = np.arange(1, 40_000, 997)
    truths = [known.black(1, 100, strike, 0.2) for strike in strikes[rows]]
    assert book.prices[rows] == pytest.approx(truths, rel=1e-10)


def test_a_data_frame_gives_the_commands_table():
    pd = pytest.importorskip("pandas")
    path, market = EXAMPLES / "book.csv", EXAMPLES / "market.json"
    printed = output(f"price {path} --market {market} --seed 1 -n 4096 --greeks")
    expected = pd.read_csv(io.BytesIO(printed))
    trades = pd.read_csv(path, parse_dates=["expiry"]).set_axis(list("vwxyz"))
    for source in (path, trades.convert_dtypes(), trades.to_dict("records"), trades):
        frame = wd.price_book(source, market, seed=1, paths=4096, greeks=True).to_frame()
        assert list(frame) == list(expected)
        found = frame.iloc[:, :-2].reset_index(drop=True)
        pd.testing.assert_frame_equal(found, expected.iloc[:, :-2], rtol=1e-12, atol=0)
    assert list(frame.index) == list("vwxyz")


def test_price_takes_any_book(tmp_path):
    trades = [{"contract": {"strike": strike}} for strike in (90, 110)]
    shared = MARKET | {"contract": {"type": "european", "right": "put"}}
    path = tmp_path / "book.json"
    path.write_text(json.dumps(shared | {"trades": trades}))
    truths = [known.black(-1, 100, strike, 0.2) for strike in (90, 110)]
    for book in (
        wd.price(trades, market=shared),
        wd.price(shared | {"trades": trades}),
        wd.price(path),
    ):
        assert book.prices == pytest.approx(truths)
    assert len(wd.price([])) == 0


def test_a_contract_with_a_type_inherits_nothing():
    shared = MARKET | {"contract": CALL | {"right": "put", "quantity": 5}}
    book = wd.price_book([{"contract": CALL | {"strike": 90}}], shared)
    assert book.prices == pytest.approx([known.black(1, 100, 90, 0.2)])


def test_a_column_of_dates_is_a_count_only_beside_a_maturity():
    with pytest.warns(RuntimeWarning, match="a maturity or a count"):
        book = wd.price_book(
            {"average": "geometric", "strike": 100, "dates": 12, "maturity": [1, None]}, MARKET
        )
    assert book.prices[0] == pytest.approx(known.geometric_asian(1, 100, 100, 0.2, 12))


def test_greeks_are_padded_to_the_most_assets():
    pair = {"spots": [100, 90], "contract": CALL | {"type": "best_of"}}
    book = wd.price_book([{"contract": CALL}, pair], MARKET, greeks=True)
    assert np.isnan(book.gammas).tolist() == [[False, True], [False, False]]
    assert book.thetas[1] == wd.price(MARKET | pair, greeks=True).theta


@pytest.mark.parametrize(
    ("trade", "words"),
    [
        (5, "must be an object"),
        (object(), "must be a dict"),
        ({"id": "x", "contract": CALL, "rate": np.nan}, "trade.rate must be a finite"),
        ({"strke": 1, "id": "x"}, "'strke' is not known"),
        ({"contract": CALL | {"rihgt": "put"}}, "contract.rihgt is not known"),
        ({"strike": 1, "K": 2}, "twice"),
        ({"maturity": 1, "dates": 12}, "date_count"),
        ({"type": "asian", "maturity": 1}, "count of dates"),
        ({"type": "bermudan"}, "count of dates"),
        ({"expiry": 20271217}, "write it as 2027-12-17"),
        ({"type": "put", "right": "call"}, "contradicts"),
        ({"quantity": -1, "side": "sell"}, "only one of them"),
        ({"volatility": 0.2, "kappa": 1}, "two models"),
        ({"kappa": 1}, "v0 is missing"),
        ({"script": "at 1: pay S", "quantity": 2}, "no quantity"),
        ({"script": "at 1: pay S", "type": "asian"}, "type must be empty"),
        ({"today": "2027-01-05"}, "shared dates count from 2027-01-04"),
        ({"expiry": "2026-12-31"}, "has expired"),
        ({"method": "closed_form", "type": "asian", "date_count": 5}, "no closed form"),
    ],
)
def test_a_bad_trade_gets_its_reason(trade, words):
    shared = MARKET | {"today": "2027-01-04", "dates": "2028-01-04", "contract": CALL}
    with pytest.warns(RuntimeWarning, match="no price: 1 of 3"):
        book = wd.price_book([{}, trade, {}], shared)
    assert book.prices[::2] == pytest.approx([known.black(1, 100, 100, 0.2)] * 2)
    assert np.isnan(book.prices[1])
    assert book.ids[1] == (trade.get("id", "2") if isinstance(trade, dict) else "2")
    assert book.failures[::2] == [None, None]
    assert words in book.failures[1]


@pytest.mark.parametrize(
    ("trades", "words"),
    [
        ({"strike": [1, 2], "spot": [1]}, "equally long"),
        ({"strike": [1], "premium": [1]}, "'premium' is not known"),
        ({"strike": [1], "K": [1]}, "two columns called strike"),
        ({"spots": [100, 90], "script": "at 1: pay S[0]"}, "looks like one job"),
        (5, "must be a list, a DataFrame"),
    ],
)
def test_a_fault_of_the_whole_book_raises(trades, words):
    with pytest.raises(ValueError, match=words):
        wd.price_book(trades, MARKET)


@pytest.mark.parametrize("drop", [True, False])
@pytest.mark.parametrize("levels", ["right", "id", ["id", "right", "strike"]])
@pytest.mark.parametrize("more", [{}, {"spots": [[100], [100]]}], ids=["columns", "records"])
def test_the_named_levels_of_an_index_are_columns(levels, drop, more):
    columns = {"id": ["a", "b"], "right": ["put", "call"], "strike": [120, 90]}
    frame = pytest.importorskip("pandas").DataFrame(columns | more)
    book = wd.price_book(frame.set_index(levels, drop=drop), MARKET)
    assert book.ids == ["a", "b"]
    truths = [known.black(-1, 100, 120, 0.2), known.black(1, 100, 90, 0.2)]
    assert book.prices == pytest.approx(truths)
    with pytest.raises(ValueError, match="two columns called strike"):
        wd.price_book(frame.rename_axis("strike"), MARKET)


@pytest.mark.parametrize("more", [{}, {"spots": [[100], [100]]}], ids=["columns", "records"])
def test_a_masked_element_is_an_empty_cell(more):
    columns = {
        "strike": np.ma.array([90, 1], mask=[False, True]),
        "right": np.ma.array(["put", "put"], mask=[False, True]),
        "vol": np.ma.array([0.9, 0.3], mask=[True, False]),
        "qty": np.ma.array([1, 1]),
    }
    book = wd.price_book(columns | more, MARKET | {"contract": CALL})
    truths = [known.black(-1, 100, 90, 0.2), known.black(1, 100, 100, 0.3)]
    assert book.prices == pytest.approx(truths)


@pytest.mark.parametrize("unit", ["D", "ns"])
def test_a_span_of_time_is_no_number_of_years(unit):
    with pytest.warns(RuntimeWarning, match="maturity must be a number of years"):
        book = wd.price_book(
            {"strike": 100, "maturity": np.array([2, "NaT"], f"m8[{unit}]")}, MARKET
        )
    assert book.prices == pytest.approx([np.nan, known.black(1, 100, 100, 0.2)], nan_ok=True)


def test_gaps_pass_through_blacks_formula():
    volatilities = wd.implied_volatility("call", 100, 90, 1, [5, 12])
    assert wd.black_price("call", 100, 90, 1, volatilities) == pytest.approx(
        [np.nan, 12], nan_ok=True
    )
    for function, last in ((wd.black_price, 0.2), (wd.implied_volatility, 12)):
        given = {"forward": 100, "strike": 90, "maturity": 1, "last": last, "discount": 1}
        truth = function("call", 100, 90, 1, last)
        for name, value in given.items():
            for gapped in ([np.nan, value], np.ma.array([-1, value], mask=[True, False])):
                *numbers, discount = (given | {name: gapped}).values()
                found = function("call", *numbers, discount=discount)
                np.testing.assert_array_equal(np.asarray(found), [np.nan, truth])
                assert np.ma.getmaskarray(found).tolist() == np.ma.getmaskarray(gapped).tolist()
    rights = np.ma.array(["?", "put"], mask=[True, False])
    assert wd.black_price(rights, 100, 110, 0, 0.2).tolist() == [None, 10]
    assert wd.black_price("put", 100, np.ma.masked, 1, 0.2) is np.ma.masked
