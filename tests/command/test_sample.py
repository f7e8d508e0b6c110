import json
import os
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from support import ROOT, output, refusal, run

GAMMA = "sample gamma --shape 2 --scale 1.25 --seed 1"
TYPES = {"f32": np.float32, "f64": np.float64}
FLAGS = {
    "uniform": "--low {} --high {}",
    "normal": "--loc {} --scale {}",
    "exponential": "--scale {1}",
    "gamma": "--shape {} --scale {}",
    "log_gamma": "--shape {} --scale {}",
}


def values(line, dtype="f64", **options):
    return np.frombuffer(output(f"{line} --dtype {dtype} --format bin", **options), TYPES[dtype])


def fnv1a(data):
    digest = 0xCBF29CE484222325
    for byte in data:
        digest = (digest ^ byte) * 0x100000001B3 % 2**64
    return digest


def test_gives_the_known_answers():
    lines = (ROOT / "tests/known_answers/samplers_v1.txt").read_text().splitlines()
    rows = [line.split() for line in lines if line.split()[0] in FLAGS]
    assert rows
    for name, dtype, first, second, seed, stream, offset, count, digest, head in rows:
        drawn = values(
            f"sample {name} {FLAGS[name].format(first, second)} -n {count}"
            f" --seed {seed} --stream {stream} --offset {offset} --algorithm-version 1",
            dtype,
        )
        assert drawn[0] == TYPES[dtype](head)
        assert fnv1a(drawn.tobytes()) == int(digest, 16)


def test_half_precision_is_the_f32_draw_rounded():
    line = "sample normal --loc 1,5,20 -n 3000 --seed 1 --format bin --dtype"
    single = np.frombuffer(output(f"{line} f32"), np.float32)
    assert output(f"{line} f16") == single.astype(np.float16).tobytes()


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("shape", [(300_003,), (100_001, 3), (0,), (0, 3)])
def test_every_format_holds_the_same_values(tmp_path, dtype, shape):
    line = f"{GAMMA} -n {np.prod(shape)} --dtype {dtype}" + (" --cols 3" if len(shape) == 2 else "")
    for name in ("x.npy", "x.bin", "x.CSV", "x.json"):
        assert output(line, "-o", tmp_path / name) == b""
    array = np.load(tmp_path / "x.npy")
    assert (array.shape, array.dtype) == (shape, TYPES[dtype])
    assert array.tobytes() == (tmp_path / "x.bin").read_bytes()
    text = (tmp_path / "x.CSV").read_bytes()
    assert text == output(line)
    assert text.count(b"\n") == shape[0]
    rows = [row.split(",") for row in text.decode().splitlines()]
    assert np.array_equal(np.array(rows, dtype=array.dtype).reshape(shape), array)
    document = json.loads((tmp_path / "x.json").read_text())
    assert document == json.loads(output(line, "--json"))
    assert np.array_equal(np.array(document["values"], dtype=array.dtype).reshape(shape), array)


def test_text_has_the_shortest_digits():
    for word in output(f"{GAMMA} -n 200 --dtype f32").decode().split():
        assert len(word) <= len(str(np.float32(word)))


def test_threads_instruction_sets_and_offsets_change_nothing():
    whole = values(f"{GAMMA} -n 700001 --threads 1")
    for isa, threads in (("baseline", 2), ("avx2", 3), ("avx512", 40)):
        limited = {**os.environ, "WARPDICE_ISA": isa}
        part = values(f"{GAMMA} -n 699000 --offset 1001 --threads {threads}", env=limited)
        assert np.array_equal(part, whole[1001:])


def test_a_single_core_makes_and_writes_the_pieces_in_turn():
    one_core = {**os.environ, "OMP_NUM_THREADS": "1"}
    assert np.array_equal(values(f"{GAMMA} -n 700001", env=one_core), values(f"{GAMMA} -n 700001"))


def test_a_list_gives_each_value_its_own_parameter():
    mixed = values("sample gamma --shape 0.5,2,30 --rate 4 -n 900000 --seed 3 --threads 1")
    for column, shape in enumerate((0.5, 2, 30)):
        alone = values(f"sample gamma --shape {shape} --scale 0.25 -n 900000 --seed 3")
        assert np.array_equal(mixed[column::3], alone[column::3])


def test_a_drawn_seed_is_reported_and_repeats_the_run():
    first = run("sample normal --loc -1e3 -n 5")
    seed = re.search(r"seed (\d+)", first.stderr.decode())[1]
    again = run(f"sample normal --loc -1e3 -n 5 --seed {seed}")
    assert (again.stdout, again.stderr) == (first.stdout, b"")
    assert output("sample normal --loc -1e3 -n 5") != first.stdout


def test_json_summarises_a_run_to_a_file(tmp_path):
    summary = json.loads(output(f"{GAMMA} -n 1e3 --json -o", tmp_path / "x.npy"))
    assert (summary["device"], summary["ranks"], summary["n"]) == ("cpu", 1, 1000)
    assert summary["parameters"] == {"shape": 2, "scale": 1.25}


def test_check_reports_on_the_values_that_were_written(tmp_path):
    line = f"{GAMMA} -n 1e6 --check"
    check = json.loads(output(line, "--json", "-o", tmp_path / "x.npy"))["check"]
    array = np.load(tmp_path / "x.npy")
    assert check["mean"] == pytest.approx(array.mean(), rel=1e-9)
    assert check["variance"] == pytest.approx(array.var(), rel=1e-9)
    assert (check["min"], check["max"]) == (array.min(), array.max())
    assert check["exact"]["mean"] == 2.5
    assert 1e-4 < check["p_value"] < 1 - 1e-4
    assert re.search(rf"p-value +{check['p_value']:.4g}\n", output(line).decode())


@pytest.mark.parametrize(
    "line",
    ["gamma --shape 1e-300 -n 1e3", "normal -n 0", "normal -n 1", "gamma --shape 1e300 -n 1e3"],
)
def test_check_gives_no_p_value_where_there_is_nothing_to_test(line):
    assert json.loads(output(f"sample {line} --check --json"))["check"]["p_value"] is None


@pytest.mark.parametrize(
    "line",
    [
        "gamma --shape 3 --rate 2",
        "uniform --low -1",
        "normal --scale 1e-300",
        "log_gamma --shape 0.001",
        "exponential --dtype f32",
    ],
)
def test_the_plotted_bars_follow_the_curve(tmp_path, line):
    assert output(f"sample {line} -n 2e6 --seed 1 --plot", tmp_path / "p.svg") == b""
    svg = ElementTree.parse(tmp_path / "p.svg").getroot()
    points = svg.find("{*}polyline").get("points").split()
    curve = np.array([point.split(",") for point in points], dtype=float)
    bars = np.array(
        [[bar.get(key) for key in ("x", "y", "width")] for bar in svg.findall("{*}g/{*}rect")],
        dtype=float,
    )
    assert len(bars) == 100
    assert bars[:, 1].min() < 200, "the tallest bar fills most of the picture"
    gaps = np.abs(np.interp(bars[:, 0] + bars[:, 2] / 2, *curve.T) - bars[:, 1])
    assert np.sort(gaps)[-3] < 8


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("sample gama -n 1", "one of uniform, normal, exponential, gamma"),
        ("sample gamma -n 1", "gamma needs --shape"),
        ("sample gamma --shape 2", "--count is required"),
        ("sample gamma --shape nan -n 0", "shape must be zero, or positive and finite, got nan"),
        ("sample gamma --shape 1,-inf -n 2", "got -inf (item 2 of the list)"),
        ("sample gamma --shape 1,2, -n 3", "multiple of the 2 values"),
        ("sample gamma --shape 1,2, --scale 1,2,3 -n 6", "equally long"),
        ("sample gamma --shape 1,2, -n 2 --check", "no parameter may be a list"),
        ("sample gamma --shape two -n 1", "--shape must be a number"),
        ("sample gamma --shape 2 --scale 1 --rate 1 -n 1", "either --scale or --rate"),
        ("sample gamma --shape 1e-300 -n 1 --plot p.svg", "no density to draw"),
        ("sample normal --shape 2 -n 1", "normal takes [--loc 0] [--scale 1], got --shape"),
        ("sample normal -n -1", "-n must be an integer"),
        ("sample normal -n 10 --cols 3", "--cols must divide"),
        ("sample normal -n 10 --cols 0", "--cols must be at least 1"),
        ("sample normal -n 1 --dtype f8", "--dtype must be f16, bf16, f32 or f64"),
        ("sample normal -n 1 --device tpu", "device must be"),
        ("sample normal -n 1 --threads 0", "--threads must be from 1"),
        ("sample normal -n 1 --algorithm-version 2", "must be 1"),
        ("sample normal -n 2 --offset 18446744073709551614", "below 2^64"),
        ("sample normal -n 1 -o x.txt", "-o must end in"),
        ("sample normal -n 1 --plot x.png", "--plot must end in .svg"),
        ("sample normal -n 1 --colour red", "--colour"),
        ("smaple", "the command must be one of"),
    ],
)
def test_bad_usage_names_its_cause_and_writes_nothing(tmp_path, line, words):
    assert words in refusal(line, cwd=tmp_path)
    assert list(tmp_path.iterdir()) == []
