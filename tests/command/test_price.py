import csv
import io
import json
import math
import statistics
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from support import ROOT, device_named, output, refusal, run

EXAMPLES = ROOT / "examples" / "pricing"
FINPAR = ROOT.parent / "shared" / "data" / "finpar"
CALL = {
    "spots": 100,
    "volatilities": 0.2,
    "rate": 0.05,
    "dates": [1],
    "contract": {"type": "european", "strike": 100},
    "method": "monte_carlo",
}
CALL_PRICE = 10.450583572185565
PAIR = {"spots": [1, 2], "contract": {"type": "basket", "strike": 1}}


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "input"
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    return save


def priced(line, *more):
    return json.loads(output(f"price --json {line}", *more))


def table(line, *more):
    return list(csv.DictReader(io.StringIO(output(f"price {line}", *more).decode())))


def test_a_call_has_black_and_scholes_price_and_greeks(saved):
    rows = {row["quantity"]: row for row in table("--seed 1 --greeks", saved(CALL))}
    for name, truth in {"price": CALL_PRICE, "delta[0]": 0.6368, "vega[0]": 37.52}.items():
        assert float(rows[name]["value"]) == pytest.approx(truth, rel=3e-4)
        assert 0 < float(rows[name]["standard_error"]) < 1e-3


def test_a_closed_form_keeps_the_keys_of_monte_carlo(saved):
    done = run("price --json --method auto", saved(CALL))
    result = json.loads(done.stdout)
    assert done.stderr == b""
    assert result["prices"] == [pytest.approx(CALL_PRICE, abs=1e-10)]
    assert (result["method"], result["paths"], result["is_lower_bound"]) == (
        "closed_form",
        0,
        False,
    )
    assert result["standard_errors"] == result["errors"]
    assert result.keys() == priced("-n 4096", saved(CALL)).keys()


def test_new_greeks_follow_the_old_rows(saved):
    path = saved({**CALL, "method": "auto", "greeks": True})
    rows = {row["quantity"]: float(row["value"]) for row in table("--tolerance 1e-6", path)}
    assert list(rows)[:7] == ["price", "delta[0]", "vega[0]", "paths", "gamma[0]", "theta", "rho"]
    truths = {"gamma[0]": 0.018762017, "theta": -6.414027546, "sensitivities.rate": 53.232481545}
    assert {name: rows[name] for name in truths} == pytest.approx(truths, rel=1e-7)
    first = priced("--first-order", path)
    assert first["rho"] == first["sensitivities"]["rate"] == pytest.approx(rows["rho"])
    assert not {"gammas", "theta"} & first.keys()


def test_a_lower_bound_is_evident_in_the_table(saved):
    put = {"type": "bermudan", "right": "put", "strike": 40}
    job = {"spots": 36, "rate": 0.06, "dates": {"maturity": 1, "count": 50}, "contract": put}
    rows = table("--seed 1 -n 2^15", saved({**CALL, **job}))
    assert [row["quantity"] for row in rows] == ["price", "is_lower_bound", "error"]
    assert abs(float(rows[0]["value"]) - 4.4778) <= 3 * float(rows[2]["value"]) < 0.2


def test_a_model_file_is_found_beside_the_job_and_never_replaced(tmp_path):
    market = json.loads((EXAMPLES / "heston.json").read_text())
    model = json.dumps({"version": 1, "spots": [1], "heston": market["heston"]})
    (tmp_path / "model.json").write_text(model)
    job = tmp_path / "job.json"
    job.write_text(json.dumps(market | {"heston": "model.json"}))
    assert output("price", job) == output("price", EXAMPLES / "heston.json")
    assert "would replace" in refusal("price", job, "-o", tmp_path / "model.json")
    assert (tmp_path / "model.json").read_text() == model


def test_flags_override_the_file_and_a_drawn_seed_is_reported(saved):
    path = saved({**CALL, "seed": 5, "paths": 1e3, "replicas": 10})
    assert priced("", path) == priced("--seed 5 --threads 3", path) != priced("--stream 1", path)
    changed = priced("--paths 2^12 --replicas 1 --points pseudo-random --dtype f32", path)
    assert [changed[key] for key in ("paths", "points", "standard_errors")] == [
        4096,
        "pseudo_random",
        [None],
    ]
    drawn = run("price --paths 64", saved(CALL))
    assert (
        output("price --paths 64 --seed", drawn.stderr.split()[2].decode(), saved(CALL))
        == drawn.stdout
    )


def test_the_tolerance_is_met_or_the_run_fails(saved):
    met = priced("--seed 1 --tolerance 1e-4", saved({**CALL, "paths": 100}))
    assert met["standard_errors"][0] <= 1e-4
    assert met["prices"] == [pytest.approx(CALL_PRICE, abs=5e-4)]
    missed = run("price --seed 1 --tolerance 1e-9 --paths 1e5", saved(CALL), status=1)
    assert b"price,10.4" in missed.stdout
    assert b"raise --paths" in missed.stderr


@pytest.mark.parametrize(
    "path",
    sorted(set(EXAMPLES.glob("*.json")) - {EXAMPLES / "market.json"}),
    ids=lambda path: path.stem,
)
def test_examples_in_every_form(path, tmp_path):
    flags = "--seed 1" if path.stem == "smile" else "--seed 1 --paths 2e4 --method monte-carlo"
    done = run(
        f"price --json --explain {flags} --plot", tmp_path / "p.svg", "-o", tmp_path / "p.npy", path
    )
    summary = json.loads(done.stdout)
    assert (
        np.load(tmp_path / "p.npy").tolist() == summary["prices"] == priced(flags, path)["prices"]
    )
    assert min(summary["prices"]) > 0
    assert (summary["device"], summary["ranks"]) == ("cpu", 1)
    assert f"{summary['memory']['arena_bytes']}  in the arena".encode() in done.stderr
    assert done.stderr.count(b"warpdice:") == summary.get("is_lower_bound", False)
    assert len(ET.parse(tmp_path / "p.svg").findall(".//{*}polyline")) >= 2


def test_the_pde_gives_a_flat_smile_for_a_constant_volatility(saved):
    model = {
        "spot": 50,
        "maturity": 1,
        "alpha": 0.3,
        "nu": 0,
        "beta": 1,
        "strikes": [60, 0, 45],
        "grid": {"y": 1},
    }
    calls, puts = (table("", saved({**model, "right": right})) for right in ("call", "put"))
    assert [
        float(call["price"]) - float(put["price"]) for call, put in zip(calls, puts, strict=True)
    ] == pytest.approx([-10, 50, 5])
    assert [float(row["implied_volatility"]) for row in calls[::2]] == pytest.approx(
        [0.3, 0.3], abs=3e-4
    )
    assert calls[1]["implied_volatility"] == ""
    narrow = run("price --json", saved({**model, "grid": {"width": 40}}))
    (warning,) = json.loads(narrow.stdout)["warnings"]
    assert "the given grid leaves an error" in warning
    assert warning.encode() in narrow.stderr


CASES = ROOT.parent / "shared" / "cases" / "pricing"


@pytest.mark.skipif(not CASES.is_dir(), reason="the shared jobs are not here")
@pytest.mark.parametrize(
    ("name", "flags", "key", "truth", "digit"),
    [
        ("pde_bs_60pct_30y", "", "prices", [89.9652], 1e-4),
        ("pde_bs_100pct_5y", "", "prices", [81.8591, 73.6448], 1e-4),
        ("pde_nu1_5y", "", "prices", [18.09, 7.32, 5.72], 1e-2),
        ("pde_cev_spot4000", "", "prices", [318.754], 1e-3),
        ("pde_beta2", "", "prices", [7.97885], 1e-5),
        ("pde_smile_without_grid", "", "prices", [8.196], 1e-3),
        ("pde_normal_spot100", "", "prices", [7.97885], 1e-5),
        ("delta_fx_1day", "--greeks", "deltas", [0.0745812], 1e-7),
        ("vega_small_vol", "--greeks", "deltas", [0.977385], 1e-6),
        ("vega_small_vol", "--greeks", "vegas", [5.37215], 1e-5),
        ("greeks_zero_vol", "--greeks", "deltas", [1], 0),
        ("greeks_zero_vol", "--greeks", "vegas", [0], 0),
        ("delta_near_barrier", "--greeks", "deltas", [-4.8932], 1e-4),
        ("call_200pct_2y", "", "prices", [84.270079], 1e-6),
        ("call_200pct_10y", "", "prices", [99.843460], 1e-6),
        ("tolerance_false_stop", "--tolerance 1e-6", "prices", [1.02748e-4], 1e-9),
        ("f32_geometric_zero_vol", "--dtype f32", "prices", [0], 1e-2),
        ("f32_30y_daily_zero_vol", "--dtype f32", "prices", [31074.79], 1e-2),
    ],
)
@pytest.mark.parametrize("method", ["auto", "monte-carlo"])
def test_hard_jobs_have_their_known_values(name, flags, key, truth, digit, method):
    method = "pde" if name.startswith("pde") and method != "auto" else method
    result = priced(f"{flags} --method {method}", CASES / f"{name}.json")
    errors = np.array(result["errors" if key == "prices" else f"{key[:-1]}_standard_errors"])
    assert np.all(abs(np.array(result[key]) - truth) <= 3 * errors + digit)
    assert np.all(errors <= 5e-3 * np.maximum(np.abs(truth), 0.1))
    assert result["warnings"] == []


def note(**terms):
    return {"contract": {"type": "autocallable", **terms}}


def knocked(knock, level, **more):
    barrier = {"knock": knock, "level": level, **more}
    return {"contract": {"type": "barrier", "strike": 100, "barrier": barrier}}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"volatilites": 1}, "volatilites is not known"),
        ({"volatilities": [-0.2]}, "volatilities[0] must not be negative"),
        ({"dates": [1, 0.5]}, "dates must rise"),
        ({"dates": {"maturity": 1, "count": 10**12}}, "dates.count must be from 1 to 65536"),
        ({"spots": "100"}, "spots must be a number"),
        ({"spots": [1, 2]}, 'contract needs "underlying"'),
        ({**PAIR, "correlations": [[1, 0], [0]]}, "correlations[1] must have"),
        (
            {**PAIR, "spots": [1, 2, 3], "correlations": -0.6},
            "correlations must be positive semi-definite",
        ),
        ({"contract": {"type": "russian"}}, "contract.type must be one of european"),
        ({"contract": {"typ": "asian"}}, "contract.typ is not known"),
        ({"contract": {"type": "barrier", "strike": 1}}, 'contract needs "barrier"'),
        ({"contract": {"type": "asian", "strke": 1}}, "contract.strke is not known"),
        ({"strikes": [90, 100]}, "strikes is a key of the PDE"),
        ({"volatilities": 20}, "for 20% write 0.2"),
        ({"rate": None}, "rate is null"),
        ({"contract": CALL["contract"] | {"right": None}}, "contract.right is null"),
        ({"rate": 5}, "for 5% write 0.05"),
        ({"dividends": 2.5}, "for 2.5% write 0.025"),
        ({**PAIR, "correlations": 60}, "for 60% write 0.6"),
        ({"dates": [365]}, "for 365 days write 1"),
        (note(barrier=75), "for 75% write 0.75"),
        (note(final_coupon=8), "for 8% write 0.08"),
        (note(references=1), "for 1 times the spot write 100"),
        (note(calls=[{"date": 1, "trigger": 100, "coupon": 0.1}]), "for 100% write 1"),
        (note(calls=[{"date": 1, "trigger": 1, "coupon": 10}]), "for 10% write 0.1"),
        (knocked("down_and_out", 0.8), "for 80% of it write 80"),
        (knocked("down_and_out", 100), "contract.barrier.already_hit"),
        (knocked("up_and_in", 90), "contract.barrier.already_hit"),
        (knocked("up_and_in", 90, already_hit="no"), "already_hit must be"),
        (note(references=150, barrier=0.7, watch="on_every_date"), "contract.already_hit"),
        (note(barrier=0.7, already_hit=True), "only if contract.watch is on_every_date"),
        ({"version": 2}, "this release reads version 1"),
    ],
)
def test_bad_files_name_the_field(saved, change, words):
    assert words in refusal("price", saved({**CALL, **change}))


@pytest.mark.parametrize(
    ("end", "words"),
    [
        ('"strike":', "in contract.strike"),
        ('"dates": [', "in dates"),
        ('"rate": 0.0', "after rate"),
        ("}", "after contract"),
    ],
)
def test_a_truncated_file_names_the_field(saved, end, words):
    text = json.dumps(CALL)
    assert words in refusal("price", saved(text[: text.index(end) + len(end)]))


def test_flags_that_cannot_work_are_refused(saved, tmp_path):
    assert "--greeks does not go with the PDE" in refusal("price --greeks", EXAMPLES / "smile.json")
    assert "--format must be" in refusal("price --format csv", saved(CALL))
    assert "--method must be one of auto, pde" in refusal(
        "price --method mc", EXAMPLES / "smile.json"
    )
    assert "another --method" in refusal(
        "price --method pde --plot", tmp_path / "p.svg", saved(CALL)
    )
    assert "--dtype must be" in refusal("price --dtype i32", saved(CALL))
    if device_named("opencl")["available"]:
        assert "on the CPU and on CUDA" in refusal("price --device opencl", saved(CALL))


def finpar_call(counts="", comment="--", suffix=""):
    """Contract 1 under two models, with van der Corput's sequence."""
    directions = [1 << bit for bit in reversed(range(12))]
    arrays = [
        [directions],
        [[[1.0]]] * 2,
        [[[0.2]], [[0.3]]],
        [[[-0.02]]] * 2,
        [[3900.0]] * 2,
        [[0.5]] * 2,
        [[0.9]] * 2,
    ]
    lines = [
        "1",
        "1000",
        counts,
        *map(str, arrays),
        "[[1], [0], [0]]",
        f"[[1.1{suffix}], [0], [0]]",
    ]
    return "".join(f"{line} {comment} line [{number}]\n" for number, line in enumerate(lines))


def test_both_dialects_of_finpar_follow_its_description(saved):
    units = [int(f"{n ^ n >> 1:012b}"[::-1], 2) / 4096 for n in range(1, 1001)]
    normals = [statistics.NormalDist().inv_cdf(unit) for unit in units]
    expected = [
        statistics.fmean(
            0.45 * max(3900 * math.exp(volatility * 1.1 * z - 0.02) - 4000, 0) for z in normals
        )
        for volatility in (0.2, 0.3)
    ]
    for text in (finpar_call(suffix="f32"), finpar_call("1 1 2 12", "//").replace("\n", "\r\n")):
        assert list(
            map(float, output("price --format finpar-option", saved(text)).split())
        ) == pytest.approx(expected, rel=1e-13)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (
            "[[1.1], [0], [0]]",
            "[[1.1], [0",
            "bridge weights: expected ',' or ']', got the end of the file",
        ),
        ("[[0.3]]", "[[-0.3]]", "volatilities[1] must not be negative"),
        ("[[0.3]]", "[[0.3, 1]]", "line 6, volatilities: this row has 2 values"),
        ("[[3900.0], [3900.0]]", "[[3900.0]]", "starting prices: it has the shape [1][1]"),
        ("1000", "4096", "number of paths must be from 1 to 4095"),
        ("1000", "10.5", "number of paths: expected an integer"),
        ("[[1], [0], [0]]", "[[2], [0], [0]]", "bridge indices must make each point"),
        ("2048", "4096", "must be below 2^12"),
        ("1 -- line [0]", "2", "assets must be 3 for contract 2"),
    ],
)
def test_bad_finpar_files_name_the_field(saved, old, new, words):
    assert words in refusal("price --format finpar-option", saved(finpar_call().replace(old, new)))


def test_finpars_small_pde_has_its_published_values(saved):
    text = "16 32 256 256 // counts\n0.03 5.0f32 0.2 0.6"
    prices = priced("--format finpar-locvol", saved(text + " 0.5"))["prices"]
    assert [prices[0], prices[5], prices[15]] == pytest.approx(
        [0.03, 0.025106319672, 0.021991132497], abs=1e-11
    )
    assert "beta: expected a number, got the end" in refusal(
        "price --format finpar-locvol", saved(text)
    )


@pytest.mark.skipif(not FINPAR.is_dir(), reason="FinPar's files are not here")
@pytest.mark.parametrize("device", ["cpu", "cuda"])
@pytest.mark.parametrize("size", ["small", "medium", "large"])
@pytest.mark.parametrize(
    ("name", "flags", "tolerance"),
    [
        ("option_pricing", "finpar-option", 1e-7),
        ("option_pricing", "finpar-option --dtype f32", 5e-4),
        ("locvolcalib", "finpar-locvol", 1e-10),
        ("locvolcalib", "finpar-locvol --dtype f32", 1e-5),
    ],
)
def test_finpars_sets(name, flags, tolerance, size, device):
    if not device_named(device)["available"]:
        pytest.skip("there is no CUDA GPU")
    expected = json.loads((FINPAR / "f64" / f"{name}_{size}.out").read_text())
    prices = priced(f"--device {device} --format {flags}", FINPAR / "isc" / f"{name}_{size}.in")[
        "prices"
    ]
    assert prices == pytest.approx(expected, abs=tolerance, rel=0)
