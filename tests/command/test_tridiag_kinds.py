"""`warpdice tridiag` on pentadiagonal and complex systems, against NumPy's dense solve."""

import io
import json

import numpy as np
import pytest
from support import device_named, output, refusal, run

NAMES = {4: "lower,diag,upper,rhs", 6: "lower2,lower,diag,upper,upper2,rhs"}
# The unknowns are 1, 2, 3 and 4.
FIVE = f"{NAMES[6]}\n0,0,6.5,-4,1,1.5\n0,-4,6,-4,1,0\n1,-4,6,-4,0,-5\n1,-4,6,0,0,14\n"
# The unknowns are 1+2j and -1j.
COMPLEX = f"{NAMES[4]}\n0,2+1j,0.5,0+4.5j\n-1j,1.5-2j,0,0-2.5j\n"


def random_systems(arrays, systems, rows, is_complex):
    rng = np.random.default_rng([arrays, systems, rows])
    values = rng.normal(size=(2, arrays, systems, rows))
    return values[0] + 1j * values[1] if is_complex else values[0]


def dense_solve(system, periodic=False):
    *diagonals, rhs = np.asarray(system, dtype=np.result_type(system, float))
    rows = len(rhs)
    matrix = np.zeros((rows, rows), rhs.dtype)
    for offset, diagonal in enumerate(diagonals, -(len(diagonals) // 2)):
        for row, entry in enumerate(diagonal):
            if periodic or 0 <= row + offset < rows:
                matrix[row, (row + offset) % rows] += entry
    return np.linalg.solve(matrix, rhs)


def assert_close(x, expected, tolerance=1e-11):
    assert np.shape(x) == np.shape(expected)
    assert np.abs(x - expected).max() <= tolerance * np.abs(expected).max()


def solved(text, options=""):
    printed = output(f"tridiag - {options}", input=text.encode()).decode()
    return np.loadtxt(io.StringIO(printed), dtype=complex if "j" in printed else float, ndmin=1)


def refused(text, options=""):
    return refusal(f"tridiag - {options}", input=text.encode())


@pytest.mark.parametrize("dtype", ["<f8", ">f4", "<c16", ">c16", "<c8", ">c8"])
@pytest.mark.parametrize(("arrays", "order"), [(4, "C"), (4, "F"), (6, "C"), (6, "F")])
def test_npy_in_and_out(tmp_path, dtype, arrays, order):
    systems = np.asarray(random_systems(arrays, 3, 11, "c" in dtype), dtype=dtype, order=order)
    np.save(tmp_path / "in.npy", systems)
    summary = json.loads(output("tridiag --json -o", tmp_path / "x.npy", tmp_path / "in.npy"))
    x = np.load(tmp_path / "x.npy")
    assert x.dtype == (complex if "c" in dtype else float)
    assert_close(x, np.array([dense_solve(one) for one in systems.transpose(1, 0, 2)]))
    assert (summary["systems"], summary["rows"], summary["dtype"]) == (3, 33, "f64")
    assert 0 < summary["backward_error"] < 1e-15


@pytest.mark.parametrize("device", ["cpu", "opencl", "cuda"])
@pytest.mark.parametrize(
    ("arrays", "is_complex", "dtype"), [(4, True, "f32"), (6, False, "f32"), (6, True, "f64")]
)
def test_rings_on_each_device(tmp_path, device, arrays, is_complex, dtype):
    if not device_named(device)["available"]:
        pytest.skip(f"no {device} device")
    if device == "opencl" and (arrays, is_complex) != (4, True):
        pytest.skip("OpenCL takes seconds to compile each kind")
    system = random_systems(arrays, 1, 300, is_complex)[:, 0]
    system[arrays // 2 - 1] += 20
    np.save(tmp_path / "in.npy", system)
    line = f"tridiag --periodic --device {device} --dtype {dtype} -o"
    run(line, tmp_path / "x.npy", tmp_path / "in.npy")
    x = np.load(tmp_path / "x.npy")
    assert x.real.dtype == (np.float32 if dtype == "f32" else np.float64)
    assert_close(x, dense_solve(system, periodic=True), 20 * np.finfo(x.dtype).eps)


@pytest.mark.parametrize("periodic", [False, True])
@pytest.mark.parametrize(("arrays", "is_complex"), [(4, True), (6, False), (6, True)])
def test_systems_of_all_small_sizes_mingle_in_a_table(arrays, is_complex, periodic):
    rows = []
    for size in [5, 1, 7, 2, 4, 3]:
        system = random_systems(arrays, 1, size, is_complex)[:, 0]
        for row, unknown in enumerate(dense_solve(system, periodic)):
            cells = [str(value) for value in system[:, row].tolist()]
            for place, offset in enumerate(range(1 - arrays // 2, arrays // 2)):
                if not periodic and not 0 <= row + offset < size:
                    cells[place] = ["", "n/a", "nan", "2i"][(size + place) % 4]
            rows.append((row, f"#{size}," + ",".join(cells), unknown))
    _, lines, expected = zip(*sorted(rows, key=lambda row: row[0]), strict=True)
    x = solved("\n".join([f"system,{NAMES[arrays]}", *lines]), "--periodic" * periodic)
    assert np.iscomplexobj(x) == is_complex
    assert_close(x, np.array(expected))


@pytest.mark.parametrize(
    "text",
    [
        FIVE,
        FIVE.replace("lower2", "Lower 2").replace("upper2", "UPPER_2"),
        "Beam\n\n" + FIVE.replace(",", ";").replace(".", ","),
        "rhs,upper,lower,diag,upper2,lower2\n1.5,-4,,6.5,1\n0,-4,-4,6,1\n-5,-4,-4,6,,1\n14,,-4,6,,1",
        # Only upper2 shows that the point is the decimal mark.
        f"{NAMES[6].replace(',', ';')}\n;;1.000;0;0.5;2.500\n;0;1;0;0;2\n0;0;1;0;;3\n0;0;1;;;4\n",
    ],
)
def test_reads_pentadiagonal_tables_as_people_save_them(text):
    assert_close(solved(text), np.arange(1, 5))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (FIVE.replace("upper2", "note"), "line 1: there is a column lower2, but no upper2"),
        (FIVE.replace("lower2", "note"), "line 1: there is a column upper2, but no lower2"),
        (FIVE.replace("r2", "r²"), "the column 'lower²' is not known"),
        (FIVE.replace("r2", "r.1"), "rename it to one of lower, diag, upper, rhs, lower2, upper2"),
        (FIVE.replace("r2", "r"), "there are two columns called lower"),
        (FIVE.partition("\n")[2], "line 1: expected a header"),
        (FIVE.replace("-4,1,0", "-4,,0"), "line 3: upper2 is missing"),
        (FIVE.replace("1,-4,6,-4", ",-4,6,-4"), "line 4: lower2 is missing"),
        (FIVE + "2,-12,24.5,-12,2,10.5\n", "line 6: this row is the sum"),
        (COMPLEX + "1,3,0,1\n1-1j,6.5-1j,0.5,1+2j\n", "line 5: this row is the sum"),
        (f"{NAMES[4]}\n" + "1,4,1,1+2i\n" * 3 + "3,12,3,0\n", "line 5: this row is the sum"),
        ("0j,1j,1j,1j\n" + COMPLEX, "line 1: '0j,1j,1j,1j' looks like a row"),
        (f"{NAMES[4]}\n0,1,0,(1.0,2.0)\n", "a number with a comma in it needs quotes"),
        (f"{NAMES[4].replace(',', ' ')}\n0 1 0 1 + 2i\n", "expected 4 fields, got 6"),
        ("lower;diag;upper;rhs\n0;1;0;1+2.345i\n", "'1+2.345i', which may or may not be in"),
    ],
)
def test_a_bad_table_gets_the_line_and_the_cause(text, words):
    assert words in refused(text)


def test_a_ring_needs_every_cell():
    assert "line 5: upper2 is missing" in refused(FIVE.replace("0,14", ",14"), "--periodic")


def test_reads_each_way_to_write_a_complex_number():
    cells = {
        "(1+2j)": 1 + 2j,
        "(-0-2j)": -2j,
        "2j": 2j,
        "(1e-05-2e+20j)": 1e-5 - 2e20j,
        " (1.0e+00+-2.5e-01j)": 1 - 0.25j,
        "1. +2.j": 1 + 2j,
        "1e+2i": 100j,
        "-1.5E-3-2E-3i": -1.5e-3 - 2e-3j,
        "1.0000 - 2.0000i": 1 - 2j,
        "i": 1j,
        "-i": -1j,
        "3-j": 3 - 1j,
        "1.0 + 2.0im": 1 + 2j,
        "1 - 2*I": 1 - 2j,
        "\u22121\u22122i": -1 - 2j,
        '"( 1.5D+0, -2.0D-1)"': 1.5 - 0.2j,
        "1.234+5.678i": 1.234 + 5.678j,
        "7": 7,
    }
    text = "\n".join([NAMES[4], *(f"0,1,0,{cell}" for cell in cells)])
    assert solved(text).tolist() == list(cells.values())
    assert solved("lower;diag;upper;rhs\n0;1;0;1,234-0,5i\n").tolist() == [1.234 - 0.5j]
    assert solved("lower;diag;upper;rhs\n0;1;0;1.234i\n", "--decimal .").tolist() == [1.234j]


@pytest.mark.parametrize(
    "cell",
    [
        "(5)",
        "(1,5)",
        "(1,234.5)",
        "2i+1",
        "1+j2",
        "1+2+3i",
        "(1+2j",
        "1+2ij",
        "*i",
        "1+1e999i",
        "()",
    ],
)
def test_refuses_what_only_resembles_a_complex_number(cell):
    message = refused(f"lower;diag;upper;rhs\n0;1;0;{cell}\n")
    assert "line 2: rhs must be a number" in message
    assert ("write a complex number as 1+2j" in message) == (cell not in ["(5)", "()"])


@pytest.mark.parametrize("arrays", [4, 6])
def test_reads_what_numpy_and_pandas_write(arrays):
    system = random_systems(arrays, 1, 9, True)[:, 0]
    for separator in " ,\t":
        text = io.StringIO()
        np.savetxt(
            text, system.T, delimiter=separator, header=NAMES[arrays].replace(",", separator)
        )
        assert_close(solved(text.getvalue()), dense_solve(system))
    pd = pytest.importorskip("pandas")
    system[:-1] = system[:-1].real
    frame = pd.DataFrame(system[:-1].real.T, columns=NAMES[arrays].split(",")[:-1])
    assert_close(solved(frame.assign(rhs=system[-1]).to_csv()), dense_solve(system))


def test_the_solution_is_complex_if_a_cell_is_written_so():
    text = f"{NAMES[4]}\n0,2,0+0j,1\n0,2,0,3\n"
    assert output("tridiag -", input=text.encode()) == b"0.5+0j\n1.5+0j\n"


@pytest.mark.parametrize(("dtype", "kind"), [("f32", np.complex64), ("f64", np.complex128)])
def test_all_formats_hold_the_same_complex_values(tmp_path, dtype, kind):
    # More values than one slice of text has.
    systems = random_systems(4, 2, 10000, True)
    systems[1] += 20
    np.save(tmp_path / "in.npy", systems)
    for name in ["x.npy", "x.bin", "x.csv", "x.json"]:
        run(f"tridiag --dtype {dtype} -o", tmp_path / name, tmp_path / "in.npy")
    x = np.load(tmp_path / "x.npy")
    assert (x.dtype, x.shape) == (kind, (2, 10000))
    assert (tmp_path / "x.bin").read_bytes() == x.tobytes()
    np.testing.assert_array_equal(np.loadtxt(tmp_path / "x.csv", dtype=kind), x.ravel())
    pairs = np.array(json.loads((tmp_path / "x.json").read_text())["values"], dtype=x.real.dtype)
    np.testing.assert_array_equal(pairs.view(kind)[..., 0], x)
    lines = (tmp_path / "x.csv").read_text().split()
    again = solved("\n".join([NAMES[4], *(f"0,1,0,{line}" for line in lines)]), f"--dtype {dtype}")
    np.testing.assert_array_equal(again.astype(kind), x.ravel())


def test_the_summary_has_the_same_keys_for_all_kinds():
    real, five, complex_ = (
        json.loads(output("tridiag - --json", input=text.encode()))
        for text in [f"{NAMES[4]}\n0,1,0,1\n", FIVE, COMPLEX]
    )
    assert list(real) == list(five) == list(complex_)
    assert_close(np.array(complex_["values"]), np.array([[1, 2], [0, -1]]))


def test_a_complex_system_without_a_solution_spoils_no_other():
    text = f"system,{NAMES[4]}\nA,,2j,,2+4j\nB,,1j,1,1\nB,-1,1j,,1\nC,,1,,(nan+1j)\n".encode()
    done = run("tridiag -", input=text, status=1)
    assert done.stdout == b"2-1j\n" + b"nan+nanj\n" * 3
    assert b"system B is singular; system C has a value that is not finite" in done.stderr
    summary = json.loads(run("tridiag - --json", input=text, status=1).stdout)
    assert summary["values"] == [[2, -1]] + [[None, None]] * 3


def test_f32_refuses_what_it_cannot_hold_in_any_part_or_diagonal():
    for text in [COMPLEX.replace("2+1j", "2+1e39j"), FIVE.replace("-4,1,0", "-4,1e39,0")]:
        assert "f32 cannot hold 1e+39" in refused(text, "--dtype f32")
    outside = FIVE.replace("-4,0,-5", "-4,1e39,-5")
    assert_close(solved(outside, "--dtype f32"), np.arange(1, 5), 1e-5)


def test_empty_and_bad_npy_files(tmp_path):
    path = tmp_path / "in.npy"
    np.save(path, np.zeros((6, 0, 7), complex))
    run("tridiag -o", tmp_path / "x.npy", path)
    assert (np.load(tmp_path / "x.npy").shape, np.load(tmp_path / "x.npy").dtype) == (
        (0, 7),
        complex,
    )
    np.save(path, np.zeros((5, 7), complex))
    assert "begin with 6, for lower2, lower, diag, upper, upper2 and rhs" in refusal(
        "tridiag", path
    )
    np.save(path, np.zeros((4, 7), complex))
    assert "cut short" in refusal("tridiag -", input=path.read_bytes()[:-8])
    assert "its elements must be" in refusal(
        "tridiag -", input=path.read_bytes().replace(b"c16", b"c32")
    )
