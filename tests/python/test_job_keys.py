"""Each way to write a job means the same as its plainest one."""

import datetime
import json

import numpy as np
import pricing_references as known
import pytest
import warpdice as wd

CALL = {
    "spots": 100,
    "volatilities": 0.2,
    "dates": [1],
    "contract": {"type": "european", "strike": 100},
    "seed": 1,
    "paths": 4096,
}
PAIR = {"spots": [100, 90], "contract": {"type": "best_of", "strike": 100}}
HESTON = {"v0": 0.04, "kappa": 1.5, "theta": 0.05, "xi": 0.5, "rho": -0.7}
SURFACE = {"version": 1, "times": [0.5, 1], "levels": [50, 200], "volatilities": [[0.2, 0.2]] * 2}
CURVE = {"times": [0.5, 1.5], "rates": [0.02, 0.04]}
CASH = {"times": [0.2], "amounts": [3]}
TODAY = {"today": "2027-01-31"}
PUT = {"right": "put", "strike": 100}
KNOCKED = PUT | {"type": "barrier", "barrier": {"knock": "down_and_out", "level": 80}}
WATCHED_NOTE = {"type": "autocallable", "barrier": 0.6, "watch": "on_every_date"}


def price_of(changes):
    return wd.price(CALL | changes).price


def modelled(**model):
    return {"volatilities": None, **model}


@pytest.mark.parametrize(
    ("changes", "plain"),
    [
        ({"dates": 1}, {}),
        ({"dates": {"maturity": 1}, "model": "Black-Scholes", "id": 7}, {}),
        ({"rate": CURVE}, {"rate": 0.03}),
        ({"dividends": CURVE}, {"dividends": 0.03}),
        (PAIR | {"dividends": [0.01, CURVE]}, PAIR | {"dividends": [0.01, 0.03]}),
        ({"cash_dividends": [{"time": 0.2, "amount": 3}]}, {"cash_dividends": CASH}),
        ({"cash_dividends": [CASH]}, {"cash_dividends": CASH}),
        (
            TODAY | {"cash_dividends": {"dates": ["2027-04-14"], "amounts": 3}},
            {"cash_dividends": CASH},
        ),
        (modelled(heston=[HESTON], model="heston"), modelled(heston=HESTON)),
        (modelled(heston={"version": 1, "spots": [5], "heston": HESTON}), modelled(heston=HESTON)),
        (
            {"rate": 0.05, "contract": PUT | {"type": "american"}},
            {"rate": 0.05, "contract": PUT | {"type": "european", "exercise": "american"}},
        ),
        (TODAY | {"dates": "2028-01-31"}, {}),
        (TODAY | {"dates": "2027-03-31", "day_count": "ACT/360"}, {"dates": 59 / 360}),
        (TODAY | {"dates": "2027-03-31", "day_count": "30/360"}, {"dates": 60 / 360}),
        (TODAY | {"dates": "2028-01-31", "day_count": "Act/Act"}, {"dates": 335 / 365 + 30 / 366}),
        (TODAY | {"dates": datetime.datetime(2028, 1, 31), "day_count": "actual_365"}, {}),
        ({"today": datetime.date(2027, 1, 31), "dates": np.array(["2028-01-31"], "M8[ns]")}, {}),
        ({"today": np.datetime64("2027-01-31"), "dates": [np.datetime64("2028-01-31", "ns")]}, {}),
    ],
)
def test_other_forms_give_the_same_price(changes, plain):
    assert price_of(changes) == pytest.approx(price_of(plain), rel=1e-13)


def test_pandas_dates():
    pd = pytest.importorskip("pandas")
    dates = pd.to_datetime(["2027-06-30", "2028-01-31"])
    for given in (dates, pd.Series(dates), dates.tz_localize("Asia/Tokyo"), dates.to_numpy()):
        assert price_of({"today": pd.Timestamp("2027-01-31"), "dates": given}) == price_of({})


def test_cash_dividends_lower_the_price_itself():
    """Just after today, a dividend is the same as a lower spot."""
    cash = {"cash_dividends": {"times": [1e-6], "amounts": [3]}}
    assert price_of(cash) == pytest.approx(known.black(1, 97, 100, 0.2), abs=1e-3)


def test_a_flat_surface_from_a_file_gives_blacks_price(tmp_path):
    path = tmp_path / "calibrated.json"
    path.write_text(json.dumps({"version": 1, "spots": [100], "rate": 0, "surface": SURFACE}))
    price = price_of(modelled(surface=path, model="local_volatility"))
    assert price == pytest.approx(known.black(1, 100, 100, 0.2), abs=1e-3)
    assert price == price_of(modelled(surface=SURFACE))
    assert price == wd.price({"dates": 1, "contract": CALL["contract"]}, market=path).price


def test_a_barrier_that_is_always_watched_is_hit_more_often():
    def knocked(watch):
        barrier = {"knock": "down_and_out", "level": 90, "watch": watch}
        return price_of({"contract": CALL["contract"] | {"barrier": barrier}})

    truth = known.black(1, 100, 100, 0.2) - known.black(1, 81, 100, 0.2) / 0.9
    assert knocked("continuously") == pytest.approx(truth, abs=1e-8)
    assert knocked("on_dates") > truth + 1


def test_a_script_has_lines_and_the_calendar():
    lines = ["at 0: strike = S  # today's price", "at 2028-01-31: pay max(S - strike, 0)"]
    job = CALL | TODAY | {"contract": None, "dates": None}
    result = wd.price(job | {"script": lines})
    assert result.price == pytest.approx(price_of({}), abs=4 * result.errors[0])
    assert result.price == wd.price(job | {"script": "\n".join(lines)}).price


def test_arguments_overrule_the_jobs_greeks():
    job = CALL | {"greeks": True}
    result = wd.price(job)
    assert result.gammas[0] == pytest.approx(np.exp(-0.005) / np.sqrt(2 * np.pi) / 20)
    assert result.theta == pytest.approx(-200 * result.gammas[0])
    assert result.sensitivities["rate"] == result.rho
    assert result.sensitivities.keys() == result.sensitivity_standard_errors.keys()
    first = wd.price(job, greeks="first_order")
    assert (first.gammas, first.theta, first.rho) == (None, None, result.rho)
    assert wd.price(job, greeks=False).deltas is None


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"heston": HESTON}, "heston takes the place of volatilities"),
        (modelled(), 'needs "volatilities", "heston" or "surface"'),
        ({"model": "heston"}, 'needs "heston"'),
        (modelled(heston=HESTON | {"sigma": 1}), "heston.sigma is not known"),
        (modelled(heston=[HESTON] * 2), "each of the 1 spots"),
        (modelled(heston={"rate": 0.03, "heston": HESTON}), 'calibrated with "rate"'),
        (modelled(surface={"heston": HESTON}), 'give it as "heston"'),
        (modelled(surface=SURFACE | {"version": 2}), "reads version 1"),
        (modelled(surface=SURFACE | {"levels": [1]}), r"volatilities\[0\] must have a number"),
        (modelled(surface="none.json"), "surface names the file 'none.json'"),
        ({"rate": [0.01, 0.02]}, "rate must be a number, or a curve"),
        (PAIR | {"cash_dividends": CASH}, "which asset pays"),
        ({"cash_dividends": [[0.5, 2]]}, "must be a dividend"),
        ({"dates": "2028-01-31"}, '"today" must be given'),
        (TODAY | {"dates": ["2027-01-30", 1]}, r"dates\[0\] is 2027-01-30, which is before today"),
        (TODAY | {"dates": "2027-02-30"}, "no such date"),
        (TODAY | {"dates": "01/02/2028"}, "YYYY-MM-DD"),
        (TODAY | {"dates": datetime.datetime(2028, 1, 31, 16)}, "time of day"),
        ({"dates": np.timedelta64(50, "ns")}, "job.dates must be"),
        ({"day_count": "30E/360"}, "day_count must be one of"),
        ({"script": "at 1: pay S"}, "script takes the place of contract"),
        ({"contract": PUT | {"type": "american", "exercise": "european"}}, "the type is american"),
        ({"contract": PUT}, 'contract needs "type"'),
        ({"contract": PUT | {"type": "asian"}, "dates": {"maturity": 1}}, "count of dates"),
        ({"contract": PUT | {"type": "asian"}, "dates": 1}, r"count of dates.*\[1\] if one date"),
        ({"contract": PUT | {"type": "bermudan"}, "dates": 2}, r"Bermudan.*\[2\] if one date"),
        (TODAY | {"contract": KNOCKED, "dates": "2028-01-31"}, "a barrier .* count of dates"),
        ({"contract": WATCHED_NOTE, "dates": 1}, "a barrier .* count of dates"),
        ({"dates": 365}, "for 365 days write 1$"),
        ({"dates": 20271217}, "is 20271217 years.*write it as 2027-12-17"),
        ({"dates": 46373}, "write it as 2026-12-17"),
        ({"rate": CURVE | {"times": [30, 365]}}, r"rate.times\[1\] is 365 years"),
        ({"dividends": CURVE | {"times": [30, 365]}}, r"dividends.times\[1\] is 365 years"),
        ({"cash_dividends": CASH | {"times": [20270514]}}, "write it as 2027-05-14"),
        (modelled(surface=SURFACE | {"times": [30, 365]}), r"surface.times\[1\] is 365 years"),
        ({"market": {"spots": 100}}, "calibrate -o"),
        (modelled(surface={"market": {"surface": SURFACE}}), "calibrate -o"),
        (
            TODAY | {"day_count": "30/360", "dates": ["2027-03-30", "2027-03-31"]},
            "2027-03-31, which 30/360 counts as the same day as 2027-03-30",
        ),
        (TODAY | {"dates": ["2027-04-30", "2027-03-31"]}, "2027-03-31, and follows 2027-04-30"),
        ({"greeks": "delta"}, "greeks must be true, false"),
        ({"method": "tree"}, "method must be one of auto"),
        ({"steps": 0}, "steps must be from 1"),
    ],
)
def test_what_is_unclear_is_refused(changes, words):
    with pytest.raises(ValueError, match=words):
        price_of(changes)


@pytest.mark.parametrize(
    "timed",
    [{"rate": CURVE}, {"dividends": CURVE}, {"cash_dividends": CASH}, modelled(surface=SURFACE)],
)
def test_a_markets_times_keep_their_calendar(timed):
    market = CALL | TODAY | timed
    assert wd.price(TODAY | {"dates": "2028-01-31"}, market=market).price == price_of(timed)
    with pytest.raises(ValueError, match="count from 2027-01-31"):
        wd.price({"today": "2027-02-15"}, market=market)
    with pytest.raises(ValueError, match="day_count differs"):
        wd.price({"day_count": "30/360"}, market=market)


def test_a_market_without_times_or_a_day_holds_on_any_day():
    later = {"today": "2027-02-15", "day_count": "30/360", "dates": "2028-02-15"}
    assert wd.price(later, market=CALL | TODAY).price == price_of({})
    assert wd.price(later, market=CALL | {"rate": CURVE}).price == price_of({"rate": CURVE})
    assert price_of(later | modelled(heston=TODAY | {"heston": HESTON})) == price_of(
        modelled(heston=HESTON)
    )


def test_a_surface_brings_its_calendar(tmp_path):
    path = tmp_path / "calibrated.json"
    path.write_text(json.dumps(TODAY | {"day_count": "30/360", "surface": SURFACE}))
    job = modelled(surface=path) | {"dates": "2027-07-31"}
    truth = price_of(modelled(surface=SURFACE) | {"dates": 0.5})
    assert price_of(job) == price_of(job | TODAY) == truth
    with pytest.raises(ValueError, match="today is 2027-01-31, and the model's times count"):
        price_of(job | {"today": "2027-02-15"})
    with pytest.raises(ValueError, match="day count 30/360"):
        price_of(job | {"day_count": "actual/365"})
    rows = {"strike": 100, "surface": str(path), "today": ["2027-01-31", "2027-02-15"]}
    with pytest.warns(RuntimeWarning, match="times count from that day"):
        book = wd.price_book(rows, {"spots": 100, "dates": 0.5})
    np.testing.assert_array_equal(book.prices, [truth, np.nan])
