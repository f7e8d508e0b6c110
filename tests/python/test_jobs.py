"""price, plan and pack, against the command."""

import dataclasses
import json

import numpy as np
import pytest
import warpdice as wd
from scipy import stats
from support import ROOT, output

EXAMPLES = ROOT / "examples"
CALL = {
    "spots": [100],
    "volatilities": [0.2],
    "dates": [1],
    "contract": {"type": "european", "strike": 100},
    "method": "monte_carlo",
}


def fields_of(result):
    return {name: value for name, value in dataclasses.asdict(result).items() if value is not None}


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_monte_carlo_has_the_commands_bits(dtype, cpu_or_cuda):
    path = EXAMPLES / "pricing/autocallable.json"
    expected = json.loads(
        output(
            f"price --seed 4 --stream 1 -n 4096 --replicas 8 --greeks --json --dtype {dtype}", path
        )
    )
    for job in (path, json.loads(path.read_text())):
        result = wd.price(
            job,
            seed=4,
            stream=1,
            paths=4096,
            replicas=8,
            greeks=True,
            dtype=dtype,
            device=cpu_or_cuda,
        )
        assert len(fields_of(result)) == 21
        for name, value in fields_of(result).items():
            assert np.array_equal(value, expected[name]), name


def test_the_pde_gives_the_commands_prices(cpu_or_cuda):
    path = EXAMPLES / "pricing/smile.json"
    expected = json.loads(output("price --json", path))
    result = fields_of(wd.price(path, device=cpu_or_cuda))
    assert (result.pop("method"), result.pop("warnings")) == ("pde", expected["warnings"])
    assert list(result) == ["prices", "strikes", "implied_volatilities", "errors"]
    for name, value in result.items():
        assert value == pytest.approx(expected[name], rel=1e-10, abs=1e-10)


def test_a_call_is_worth_what_black_and_scholes_say():
    result = wd.price(CALL | {"spots": np.array([100]), "rate": np.float32(0)}, tolerance=1e-3)
    assert result.standard_errors[0] <= 1e-3
    assert result.price == pytest.approx(100 * (2 * stats.norm.cdf(0.1) - 1), abs=1e-2)
    assert wd.price(CALL, tolerance=1e-3, seed=result.seed).price == result.price


def test_warnings_are_part_of_the_result():
    with pytest.warns(RuntimeWarning, match="above the tolerance") as caught:
        result = wd.price(CALL, tolerance=1e-9, paths=1024)
    assert result.warnings == [str(warning.message) for warning in caught]


def test_a_plan_is_the_commands():
    path = EXAMPLES / "smoothing.json"
    expected = json.loads(output("plan --json", path))
    for program in (path, json.loads(path.read_text())):
        assert fields_of(wd.plan(program)).items() <= expected.items()
    assert wd.plan(path, reorder=False).order[0] == "differentiate"
    assert wd.plan(path, remove_copies=False).removed_copies == []


def test_a_packing_is_the_commands():
    path = EXAMPLES / "buffers.csv"
    expected, packing = json.loads(output("pack --json", path)), wd.pack(path)
    assert dict(zip(packing.ids, packing.offsets, strict=True)) == expected["offsets"]
    assert (packing.height, packing.optimal) == (expected["height"], expected["optimal"])


def test_buffers_come_as_rows_or_dicts():
    rows = np.array([(0, 2, 10), (1, 3, 20), (2, 4, 10)])
    assert wd.pack(rows).height == 30
    assert wd.pack(rows, capacity=29).outcome == "impossible"
    pausing = {"id": "a", "lower": 0, "upper": 9, "size": 8, "gaps": [(3, 6)], "offset": 0}
    packing = wd.pack([pausing, (3, 6, 8), {"lower": 0, "upper": 1, "size": 1, "alignment": 16}])
    assert (packing.ids, packing.offsets[::2], packing.height) == (["a", "1", "2"], [0, 16], 17)
    assert wd.pack([pausing, (3, 6, 8)]).height == 8


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: wd.price(CALL | {"volatilities": [-1]}), r"volatilities\[0\]"),
        (lambda: wd.price(CALL | {"rates": 0}), "rates"),
        (lambda: wd.price(CALL | {"spots": np.array([1, np.nan])}), r"job.spots\[1\] .* finite"),
        (lambda: wd.price(CALL | {"rate": object()}), "job.rate"),
        (lambda: wd.price(CALL, replicas=2**32 + 1), "replicas"),
        (lambda: wd.price(CALL, points="halton"), "points"),
        (
            lambda: wd.price(EXAMPLES / "pricing/smile.json", greeks=True),
            "greeks does not go",
        ),
        (lambda: wd.price(5), "a dict or a path"),
        (lambda: wd.plan({"arrays": {}, "statements": [{"name": "s", "reads": ["x"]}]}), "x"),
        (lambda: wd.plan(EXAMPLES / "smoothing.json", time_limit=-1), "time_limit"),
        (lambda: wd.pack([(0, 1)]), r"buffers\[0\] must have 3"),
        (lambda: wd.pack([(0, 1, -5)]), r"buffers\[0\].size"),
        (lambda: wd.pack([(2, 1, 5)]), "before it begins"),
        (lambda: wd.pack([{"lower": 0, "upper": 1, "bytes": 5}]), "'bytes'"),
        (lambda: wd.pack(None), "buffers must be a list"),
    ],
)
def test_bad_arguments_are_value_errors(call, message):
    with pytest.raises(ValueError, match=message):
        call()
