"""Books of trades, as files."""

import csv
import io
import json

import numpy as np
import pytest
from support import ROOT, output, refusal, run

EXAMPLES = ROOT / "examples" / "pricing"
HEADER = "id,right,strike,maturity,spot,volatility,rate\n"
CALL, PUT = 10.450583572185565, 5.573526022256971


@pytest.fixture
def saved(tmp_path):
    def save(content, name="book.csv"):
        (tmp_path / name).write_bytes(content.encode())
        return tmp_path / name

    return save


def rows_of(line, *more, **options):
    return list(csv.DictReader(io.StringIO(output(f"price {line}", *more, **options).decode())))


def test_every_form_of_the_result_agrees(tmp_path):
    line = f"{EXAMPLES}/book.csv --market {EXAMPLES}/market.json --seed 1 -n 4096 --greeks"
    rows, result = rows_of(line), json.loads(output(f"price --json {line}"))
    assert [row["method"] for row in rows] == [
        "closed_form",
        "pde",
        "pde",
        "monte_carlo",
        "closed_form",
    ]
    summary = json.loads(output(f"price --json {line} -o", tmp_path / "prices.npy"))
    assert (summary["count"], summary["failed"], summary["seed"]) == (5, 0, 1)
    assert np.load(tmp_path / "prices.npy").tolist() == result["prices"]
    for row, trade in zip(rows, result["trades"], strict=True):
        assert row["id"] == trade["id"]
        names = ("price", "error", "delta", "vega_error")
        expected = [
            trade["price"],
            trade["error"],
            *trade["deltas"],
            *trade["vega_standard_errors"],
        ]
        assert [float(row[name]) for name in names] == expected


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "a,call,100,1,100,0.2,0.05\nb,put,100,1,100,0.2,0.05",
        "\ufeffStrike and spot ladder\r\n\r\nTrade ID;Desk;Type;K;T;S;Vol;r\r\n"
        "a;FX;C;100,0;1;100;20%;0,05\r\n;;\r\nb;FX;Put;100;1;100;0,2;5,00 %\r\n",
        ",id,Call/Put,Strike,Expiry,Valuation Date,Underlying,Underlying Price,IV,Rate,Qty,Side\n"
        "0,a,c,100,2028-01-04 00:00:00,2027-01-04,ACME,100,0.2,0.05,1,Buy\n"
        "1,b,p,100,2028-01-04,2027-01-04,ACME,100,0.2,0.05,1,\n",
        '{"spots": 100, "volatilities": 0.2, "rate": 0.05, "dates": 1, "trades": ['
        '{"id": "a", "contract": {"type": "european", "strike": 100}},'
        '{"id": "b", "type": "put", "strike": 100}]}',
    ],
    ids=["plain", "spreadsheet", "desk", "json"],
)
def test_books_as_people_save_them(text):
    rows = rows_of("-", input=text.encode())
    assert {row["id"]: float(row["price"]) for row in rows} == pytest.approx({"a": CALL, "b": PUT})


def test_a_bad_row_spoils_no_other(saved):
    bad = {
        "call,x,1,100,0.2,0.05": "strike must be a number",
        "call,100,1,100,20,0.05": "for 20% write 0.2",
        "call,100,1,100,0.2,nan": "rate must be finite",
        "call,100,1,100,0.2,#N/A": "rate must be a number",
        "call,1,000,1,100,0.2,0.05": "expected 7 fields",
        "call,100,30/06/2027,100,0.2,0.05": "YYYY-MM-DD",
        "call,100,2027-06-30,100,0.2,0.05": '"today" must be given',
        "call,100,1,,0.2,0.05": 'needs "spots"',
        "cal,100,1,100,0.2,0.05": "right must be one of call, put",
        'call,"100,1,100,0.2,0.05': "a quote is not closed",
    }
    good = "good,call,100,1,100,0.2,0.05\n"
    text = HEADER + "".join(f"bad {n},{row}\n{good}" for n, row in enumerate(bad))
    rows = rows_of("", saved(text), status=1)
    assert [float(row["price"]) for row in rows[1::2]] == pytest.approx([CALL] * len(bad))
    for number, (row, words) in enumerate(zip(rows[::2], bad.values(), strict=True)):
        assert (row["id"], row["price"]) == (f"bad {number}", "")
        assert words in row["failure"]
    done = run("price --json", saved(text), status=1)
    assert json.loads(done.stdout)["prices"][:2] == [None, pytest.approx(CALL)]
    assert b"no price: 10 of 20" in done.stderr


def test_ids_stay_text(saved):
    names = ["=1+1", "@SUM(A1)", "+A1", "-2+3", "-7", "007", 'a,"b"\nc', "#1"]
    text = io.StringIO()
    csv.writer(text).writerows([name, "call", 100, 1, 100, 0.2, 0] for name in names)
    path = saved(HEADER + text.getvalue())
    assert [row["id"] for row in rows_of("", path)] == ["'" + n for n in names[:4]] + names[4:]
    assert [trade["id"] for trade in json.loads(output("price --json", path))["trades"]] == names


def test_a_short_row_with_a_hash_is_no_comment(saved):
    market = saved('{"spots": 100, "volatilities": 0.2, "rate": 0.05, "dates": 1}', "market.json")
    (row,) = rows_of("--market", market, saved("id,strike\n# Calls, all long\n#1,100\n"))
    assert (row["id"], float(row["price"])) == ("#1", pytest.approx(CALL))


def test_a_missed_tolerance_fails_the_run_and_keeps_the_price(saved):
    path = saved(HEADER + "a,call,100,1,100,0.2,0.05")
    (row,) = rows_of("--method monte-carlo --tolerance 1e-9 -n 4096 --seed 1", path, status=1)
    assert float(row["price"]) == pytest.approx(CALL, abs=4 * float(row["error"]))
    assert "tolerance" in row["warnings"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("strike,spot,volatilty\n1,1,1", "the column 'volatilty' is not known"),
        ("strike,K,spot\n1,1,1", "two columns called strike"),
        ("rate,0.05\nstrike,spot\n1,1", "looks like a setting"),
        ("1,2,3\n4,5,6", "expected a header with columns such as id"),
        ('{"trades": [], "rates": 1}', "rates is not known"),
        ('{"trades": {}}', "trades must be a list"),
    ],
)
def test_a_fault_of_the_whole_book_is_refused(saved, text, words):
    assert words in refusal("price", saved(text))


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_a_cut_row_fails_by_itself(saved, separator):
    rows = "cut,call,100,1,100,0.2\nempty,call,100,0,110,0.2,\nwhole,call,100,1,100,0.2,0.05\n"
    cut, empty, whole = rows_of("", saved((HEADER + rows).replace(",", separator)), status=1)
    assert (cut["id"], cut["price"]) == ("cut", "")
    assert "line 2: expected 7 fields, got 6" in cut["failure"]
    assert [float(empty["price"]), float(whole["price"])] == pytest.approx([10, CALL])
