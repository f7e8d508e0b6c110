"""`warpdice tridiag`."""

import json

import numpy as np
import pytest
from support import ROOT, device_named, output, refusal, run

CLEAN = "lower,diag,upper,rhs\n0,2.5,-1,0.5\n-1,2.5,-1,1\n-1,2.5,0,5.5\n"
NAMED = "system,lower,diag,upper,rhs\nRod A,0,4,1,5\nRod A,1,4,0,5\n"


@pytest.fixture
def table(tmp_path):
    def write(text):
        path = tmp_path / "systems.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write


def solved(*arguments):
    return [float(line) for line in output("tridiag", *arguments).split()]


def dense(lower, diag, upper, periodic=False):
    matrix = np.diag(diag) + np.diag(lower[1:], -1) + np.diag(upper[:-1], 1)
    matrix[0, -1] += lower[0] * periodic
    matrix[-1, 0] += upper[-1] * periodic
    return matrix


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.encode("utf-16"),
        ("\ufeff# \U0001f3b2\n" + CLEAN).encode("utf-16-be"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "   "),
        "Heat, day 2\n\n" + CLEAN.replace("\n-1", "\n,,,\n\n-1") + "\n\n",
        'RHS,note,Upper,DIAG,Lower\n"0,5",a,-1,"2,5",\n1,"b, c",-1,"2,5",-1\n"5,5",,,"2,5",-1\n',
        "lower;diag;upper;rhs\n#N/A;2,500;-1,000;0,500\n-1,000;2,500;-1,000;1,000\n-1,000;2,500;nan;5,500\n",
        "lower;diag;upper;rhs\n;2.500,0;-1.000;500\n-1000;2.500;-1.000;1.000\n-1000;2 500;;5.500\n",
        "".join(f"title {k}\n" for k in range(20)) + CLEAN,
        ",lower,diag,upper,rhs,spare\n0,0,2.5,-1,0.5\n1,-1,2.5,-1,1\n5,-1,2.5,0,5.5\n",
        'lower,diag,upper,rhs,"my\nnotes"\n0,2.5,-1,0.5,"two\r\n#1,1,1,1"\n'
        '-1,2.5,-1,1,5" pipe\n-1,2.5,0,5.5',
        CLEAN.replace("\n-1,2.5,0", '\n#9,9,9,9\n# the "last, row\n-1,2.5,0'),
        "lower diag upper rhs\n0 2.5D0 \u22121 5d-1\n-1 +2.5 -1 1\n-1 25e-1 0 5.5\n",
    ],
)
def test_reads_tables_as_people_save_them(table, text):
    assert solved(table(text)) == pytest.approx([1, 2, 3], rel=1e-15)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "it is empty"),
        (
            "a,b,c,d\n1,2,3,4\n",
            "line 1: expected a header with the columns lower, diag, upper, rhs",
        ),
        (CLEAN + "1,2,3\n", "line 5: rhs is missing"),
        (CLEAN + "1,2,5,3,4\n", "line 5: expected 4 fields, got 5"),
        (CLEAN.replace("0.5", "half"), "line 2: rhs must be a number"),
        (CLEAN.replace("0.5", "1e999"), "line 2: rhs must be a number that f64 can hold"),
        (CLEAN.replace("-1,0.5", ",0.5"), "line 2: upper is missing"),
        (CLEAN.replace("\n-1,2.5,0", "\n?,2.5,0"), "line 4: lower must be a number"),
        (
            CLEAN.replace("5.5", '"5,500"'),
            "line 4: rhs is '5,500', which may or may not be in thousands",
        ),
        ("lower;diag;upper;rhs\n0;2;0;1.234\n", "line 2: rhs is '1.234', which may or may not"),
        ("lower,diag,upper,rhs,system\n0,2,0,1,a\n0,2,0,1,\n", "line 3: system is missing"),
        ("title\n" * 21 + CLEAN, "at most 20 lines of titles"),
        ("0,1,1,1\n" + CLEAN, "line 1: '0,1,1,1' looks like a row, and is above the header"),
        (CLEAN + '"1,2,0,3\n1,2,0,3\n', "line 5: a quote is not closed"),
        (CLEAN + "-2,7.5,-2,7\n", "line 5: this row is the sum of the rows above"),
        (NAMED + "Grand total,1,8,1,3\n", "line 4: 'Grand total' looks like the sum"),
        (NAMED + "ROD  a,1,4,0,3\n", "line 4: the system 'ROD  a' is spelt 'Rod A' on line 2"),
        (NAMED + "#Rod A,1,4,0,3\n", "line 4: the system '#Rod A' is spelt 'Rod A' on line 2"),
        (NAMED + "# Rod B,1,4,0,3\n", "line 4: '# Rod B,1,4,0,3' may be a row or a comment"),
        (NAMED.replace("Rod A", "7") + "7.0,1,4,0,3\n", "'7.0' is spelt '7'"),
        (NAMED.replace("system", "batch"), "line 2: the column 'batch' is not known"),
        (NAMED.replace("system", ""), "line 2: column 1 does not number the rows"),
        ("lower,diag,upper,rhs,rhs2\n0,1,0,1,2\n", "the column 'rhs2' is not known"),
        ("id,lower,diag,upper,rhs\n1,0,4,1,1\n1,1,4,0,1\n", "line 3: the column 'id' does not"),
        ("row,lower,diag,upper,rhs\n2,1,4,0,1\n1,0,4,1,1\n", "line 3: the column 'row' does not"),
    ],
)
def test_a_bad_table_gets_the_line_and_the_cause(table, text, words):
    assert words in refusal("tridiag", table(text))


def test_the_decimal_mark_can_be_given(table):
    path = table("lower;diag;upper;rhs\n0;2;0;1.234\n")
    assert solved(path, "--decimal", ".") == [0.617]
    assert solved(path, "--decimal", ",") == [617]


def test_systems_of_any_sizes_may_mingle(table):
    rows = [
        "big,,1,1,3",
        "one,,2,,3",
        "big,1,0,1,4",
        "two,,0,1,2",
        "big,1,1,,5",
        "two,1,1,,3",
        "last,,4,,1",
    ]
    path = table("\n".join(["system,lower,diag,upper,rhs", *rows]))
    assert solved(path) == [1, 1.5, 2, 1, 3, 2, 0.25]
    summary = json.loads(output("tridiag --json", path))
    assert summary["values"] == solved(path)
    assert (summary["systems"], summary["method"], summary["residual"]) == (4, "thomas+pivoting", 0)


@pytest.mark.parametrize("column", ["system", "System ID", "SYSTEM_NAME"])
def test_a_name_may_start_with_a_hash(table, column):
    rows = "1,A,0,4,1,5\n2,A,1,4,0,5\n# a comment, with, many, commas, too\n"
    rows += "1,#2,0,4,1,10\n2,#2,1,4,0,10\n"
    assert solved(table(f"row,{column},lower,diag,upper,rhs\n{rows}")) == [1, 1, 2, 2]
    rows = rows.replace("1,A", "A").replace("2,A", "A").replace("1,#", "#").replace("2,#", "#")
    assert solved(table(f"{column},lower,diag,upper,rhs\n{rows}")) == [1, 1, 2, 2]


@pytest.mark.parametrize("dtype", ["f32", "f64"])
def test_a_matrix_that_is_singular_as_written_is_reported(table, dtype):
    path = table("lower,diag,upper,rhs\n0,0.1,-0.1,1\n-0.1,0.3,-0.2,1\n-0.2,0.2,0,1\n")
    done = run("tridiag --dtype", dtype, path, status=1)
    assert done.stdout == b"nan\n" * 3
    assert b"system 0 is singular" in done.stderr


def test_an_ill_conditioned_system_has_a_status_of_its_own(table):
    done = run(
        "tridiag --json",
        table("lower,diag,upper,rhs\n" + "0,3,-21,-6\n" * 40 + "0,3,0,1\n"),
        status=1,
    )
    assert json.loads(done.stdout)["failures"] == [{"system": "0", "status": "ill conditioned"}]
    assert b"system 0 is too ill-conditioned" in done.stderr


@pytest.mark.parametrize("value", ["1e-50", "1e-42", "1e39"])
def test_f32_refuses_a_matrix_that_it_cannot_hold(table, value):
    path = table(f"lower,diag,upper,rhs\n0,{value},{value},1e-30\n0,1,{value},1\n")
    assert "use --dtype f64" in refusal("tridiag --dtype f32", path)


def test_a_system_without_a_solution_is_named_and_spoils_no_other(table, tmp_path):
    path = table("lower,diag,upper,rhs,system\n0,2,0,3,A\n0,1,1,1,B\n1,1,0,1,B\n0,nan,0,1,C\n")
    done = run("tridiag", path, status=1)
    assert done.stdout == b"1.5\nnan\nnan\nnan\n"
    assert "system B is singular; system C has a value that is not finite" in done.stderr.decode()
    summary = json.loads(run("tridiag --json -o", tmp_path / "x.npy", path, status=1).stdout)
    assert summary["failures"] == [
        {"system": "B", "status": "singular"},
        {"system": "C", "status": "not finite"},
    ]
    assert np.load(tmp_path / "x.npy")[0] == 1.5


def test_a_method_without_pivoting_declines(table):
    done = run("tridiag --method scan", table("lower,diag,upper,rhs\n0,0,1,2\n1,1,0,3\n"), status=1)
    assert "system 0 needs pivoting" in done.stderr.decode()


@pytest.mark.parametrize("dtype", ["<f8", ">f8", "<f4", ">i2"])
@pytest.mark.parametrize("order", "CF")
def test_reads_npy(tmp_path, dtype, order):
    systems = np.asarray(
        np.random.default_rng(1).normal(size=(4, 5, 12)) * 1000, dtype=dtype, order=order
    )
    np.save(tmp_path / "in.npy", systems)
    summary = json.loads(output("tridiag --json -o", tmp_path / "x.npy", tmp_path / "in.npy"))
    expected = [
        np.linalg.solve(dense(*one[:3]), one[3]) for one in systems.astype(float).transpose(1, 0, 2)
    ]
    np.testing.assert_allclose(np.load(tmp_path / "x.npy"), expected, rtol=1e-9)
    assert solved(tmp_path / "in.npy") == np.load(tmp_path / "x.npy").ravel().tolist()
    assert 0 < summary["backward_error"] < 1e-15
    assert summary["device"] == "cpu"


@pytest.mark.parametrize("device", ["cpu", "opencl", "cuda"])
@pytest.mark.parametrize(("dtype", "tolerance"), [("f32", 1e-5), ("f64", 1e-13)])
def test_solves_a_ring_on_each_device(tmp_path, device, dtype, tolerance):
    if not device_named(device)["available"]:
        pytest.skip(f"no {device} device")
    system = np.random.default_rng(2).uniform(-1, 1, size=(4, 1024)) + np.array(
        [[0], [4], [0], [0]]
    )
    np.save(tmp_path / "in.npy", system)
    x = solved(tmp_path / "in.npy", "--periodic", "--device", device, "--dtype", dtype)
    np.testing.assert_allclose(
        x, np.linalg.solve(dense(*system[:3], periodic=True), system[3]), atol=tolerance
    )


def test_an_empty_batch_has_no_unknowns(table, tmp_path):
    np.save(tmp_path / "in.npy", np.zeros((4, 0, 7)))
    run("tridiag -o", tmp_path / "x.npy", tmp_path / "in.npy")
    assert np.load(tmp_path / "x.npy").shape == (0, 7)
    assert output("tridiag", table("lower,diag,upper,rhs\n")) == b""


def test_refuses_other_shapes_and_options(table, tmp_path):
    for shape in [(3, 2, 2), (4,), (4, 2, 0), (4, 1, 1, 1)]:
        np.save(tmp_path / "in.npy", np.zeros(shape))
        assert "its shape must be (4, systems, rows)" in refusal("tridiag", tmp_path / "in.npy")
    for option in ["--method", "--dtype", "--decimal"]:
        assert f"{option} must be" in refusal("tridiag", table(CLEAN), option, "i32")


def test_the_example_is_a_spline():
    knots = np.array([0, 1, 0, 2, 1, 3])
    curvature = np.array([0, *solved(ROOT / "examples" / "spline.csv"), 0])
    np.testing.assert_allclose(np.convolve(curvature, [1, 4, 1], "valid"), 6 * np.diff(knots, 2))


@pytest.mark.parametrize("end", [b"x", b"\x00\xd8"], ids=["half a unit", "half a pair"])
def test_utf16_that_is_cut_short_is_refused(end):
    assert "UTF-16 that cannot" in refusal("tridiag -", input=CLEAN.encode("utf-16") + end)
