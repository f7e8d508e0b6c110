"""`warpdice calibrate`."""

import csv
import json
import math
from xml.etree import ElementTree

import pytest
from support import ROOT, output, refusal, run

QUOTES = ROOT / "examples/pricing/quotes.csv"
PLAIN = "maturity,strike,implied_volatility\n0.5,90,0.25\n0.5,100,0.2\n1,100,0.21\n"


def report_of(text, options="--spot 100"):
    return json.loads(output(f"calibrate - --json {options}", input=text.encode()))


def test_the_written_market_prices_the_quotes_again(tmp_path):
    market = tmp_path / "surface.json"
    done = run("calibrate --spot 100 --rate 3%", QUOTES, "-o", market)
    rows = list(csv.DictReader(done.stdout.decode().splitlines()))
    assert [row["line"] for row in rows] == [str(line) for line in range(3, 29)]
    assert max(abs(float(row["error"])) for row in rows) < 3e-5
    assert b"fitted 26 of 26" in done.stderr
    assert output("calibrate --spot 100 --rate 0.03", QUOTES) == market.read_bytes()
    report = json.loads(output("calibrate --json --market", market, QUOTES))
    assert report["market"] == json.loads(market.read_text())
    quote = report["quotes"][9]
    job = {
        "dates": [quote["maturity"]],
        "contract": {"type": "european", "strike": quote["strike"]},
    }
    named = {"spots": 100, "rate": 0.03, "dividends": 0, "surface": str(market)}
    for keys in (report["market"], named):
        priced = json.loads(output("price - --json", input=json.dumps(keys | job).encode()))
        assert priced["prices"][0] == pytest.approx(quote["quoted_price"], abs=1e-3)


def test_hestons_errors_are_those_of_its_prices():
    report = json.loads(output("calibrate --spot 100 --rate 0.03 --model heston --json", QUOTES))
    assert report["rms_error"] < 0.003
    job = report["market"] | {"dates": [0.25], "contract": {"type": "european", "strike": 80}}
    priced = json.loads(output("price - --json", input=json.dumps(job).encode()))
    assert priced["prices"][0] == pytest.approx(report["quotes"][0]["price"], abs=1e-9)


@pytest.mark.parametrize(
    "text",
    [
        "Made up\nTenor;K;Vol;Note\n6M;90;25,0 %;a\n6m;100;20%;\n\n1Y;100;0,21;\n",
        "\ufeffStrike\tExpiry\tIV\r\n90\t2027-07-15\t.25\r\n100\t2027-07-15\t.2\r\n"
        "100\t2028-01-15 00:00:00\t.21\r\n",
        ",ticker,t,k,sigma,volume\n0,X,0.5,90,0.25,7\n1,X,0.5,100,0.2,\n2,X,1,100,0.21,3\n",
    ],
)
def test_tables_as_people_save_them(text):
    options = "--spot 100 --today 2027-01-15 --day-count 30/360"
    assert report_of(text, options)["market"] == report_of(PLAIN, options)["market"]


def test_a_chain_is_fitted_within_its_spreads_and_gaps_are_named():
    chain = [(95, "P", 1.85, 1.95), (100, "C", 3.9, 4), (105, "C", 1.6, 1.7), (150, "C", 0, 0)]
    text = "expiry,strike,type,bid,ask\n" + "".join(
        "2027-03-19,{},{},{},{}\n".format(*row) for row in chain
    )
    report = report_of(text, "--spot 100 --today 2027-01-04")
    for (*_, bid, ask), quote in zip(chain[:3], report["quotes"], strict=False):
        assert bid <= quote["price"] <= ask
    assert not report["quotes"][3]["is_fitted"]
    assert "line 5" in report["warnings"][0]
    assert report["arbitrage"] == []
    assert report["market"]["today"] == "2027-01-04"


@pytest.mark.parametrize(
    "row",
    [f"1,90,{cell}" for cell in ("N/A", "#N/A", "-", "NaN", "null", "0", "1e-5", "5.2", "25")]
    + ["0,100,0.2", "2027-01-04,100,0.2", "1,N/A,0.2", "#N/A,90,0.2"],
)
def test_one_unusable_row_is_left_out_and_named(row, tmp_path):
    options = f"--spot 100 --today 2027-01-04 --plot {tmp_path / 'smiles.svg'}"
    report = report_of(f"{PLAIN}{row}\n", options)
    assert report["market"] == report_of(PLAIN, options)["market"]
    assert [warning.split(",")[0] for warning in report["warnings"]] == [
        "the fit leaves out line 5"
    ]
    assert report["arbitrage"] == []


def test_the_table_gives_today_and_the_forwards():
    text = (
        "date,expiry,strike,vol,forward\n"
        "2027-01-04 16:00,ON,100,0.2,100.01\n2027-01-04 16:01,2028-01-04,100,0.2,101\n"
    )
    report = report_of(text, "--spot 100 --rate 0.03")
    assert report["market"]["today"] == "2027-01-04"
    yields = report["market"]["dividends"]
    assert yields["times"] == [1 / 365, 1]
    assert yields["rates"] == pytest.approx([0.03 - 365 * math.log(1.0001), 0.03 - math.log(1.01)])
    for option, words in (("--today 2027-01-05", "today is"), ("--dividends 5%", "market gives")):
        assert words in refusal(f"calibrate - --spot 100 {option}", input=text.encode())


def test_a_job_gives_the_market_and_options_overrule_it(tmp_path):
    job = tmp_path / "job.json"
    curve = {"times": ["2027-07-15", 2], "rates": [0.02, 0.04]}
    job.write_text(json.dumps({"spots": 90, "rate": curve, "surface": "not_yet_written.json"}))
    options = f"--market {job} --spot 100 --today 2027-01-15 --day-count 30/360"
    market = report_of(PLAIN, options)["market"]
    assert market["spots"] == [100]
    assert market["rate"] == {"times": [0.5, 2], "rates": [0.02, 0.04]}
    job.write_text('{"spots": 100, "dividend": 0.02}')
    assert "dividend is not known" in refusal("calibrate --market", job, QUOTES)
    job.write_text('{"spots": 100, "cash_dividends": {"times": [0.4], "amounts": [2]}}')
    assert "cash dividends" in refusal("calibrate --market", job, QUOTES)


def test_arbitrage_is_named_by_line_and_drawn(tmp_path):
    text = QUOTES.read_text().replace("1,100,0.2032", "1,100,0.2532")
    picture = tmp_path / "smiles.svg"
    done = run("calibrate - --spot 100 --rate 0.03 --json --plot", picture, input=text.encode())
    report = json.loads(done.stdout)
    assert [(found["kind"], found["lines"]) for found in report["arbitrage"]] == [
        ("butterfly", [17, 18, 19])
    ]
    assert b"arbitrage in lines 17, 18 and 19" in done.stderr
    assert [quote["line"] for quote in report["quotes"] if abs(quote["error"]) > 3e-5] == [18]
    assert len(ElementTree.parse(picture).findall(".//{*}polyline")) == 4


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("t,k,vol\n1,90,25\n", "line 2: the volatility is 25, which means 2500%"),
        ("t,k,vol\n0,100,0.2\n", "no time left"),
        ("t,k,vol\n1,100,soon\n", "must be a number"),
        ("date,t,k,vol\n2027-01-04,1,100,0.2\n2027-01-05,1,100,0.2\n", "quotes of one day"),
        ("t,k,vol,forward\n1,100,0.2,101\n1,90,0.2,102\n", "one for each maturity"),
        ("t,k,vol,forward\n1,100,0.2,5800\n", "check the spot"),
        ("t,k,vol\n1,100,4.5\n", "for 4.5% write 0.045 or 4.5%"),
        ("t,k,vol\n2027-06-30,100,0.2\n", 'line 2: maturity is the date 2027-06-30, so "today"'),
        ("t,k,vol\n46465,100,0.2\n", "save dates as YYYY-MM-DD"),
        ("t,k,price\n1,100,8\n", "line 2: a price needs a right"),
        ("t,k\n1,100\n", "need a column implied_volatility"),
        ("t,k,vol\n1,1.05,0.2\n", "units of the spot"),
        ("t,k,vol,style\n1,100,0.2,american\n", "'style' is not known"),
        ("t,k,vol,ticker\n1,100,0.2,A\n1,100,0.3,B\n", "quotes of one asset"),
        ("t,k,vol\n", "no quotes"),
        ("t,k,vol\n" + "".join(f"{day / 365},100,0.2\n" for day in range(1, 502)), "500 different"),
    ],
    ids=range(16),
)
def test_bad_quotes_are_refused_and_nothing_is_written(text, words, tmp_path):
    market = tmp_path / "surface.json"
    assert words in refusal("calibrate - --spot 100 -o", market, input=text.encode())
    assert not market.exists()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("", "--spot must be given"),
        ("--spot 100 --rate 3", "for 3% write 0.03"),
        ("--spot -1", "calibrate: spots[0] must be positive"),
        ("--spot 100 --model sabr", "--model must be one of"),
        ("--spot 100 -o surface.csv", "-o must end in .json"),
    ],
)
def test_bad_options(options, words, tmp_path):
    assert words in refusal(f"calibrate {options}", QUOTES, cwd=tmp_path)
