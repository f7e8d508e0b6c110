"""Complex and pentadiagonal systems, arrays of any layout, and Factors, against dense solves."""

import copy
import pickle
import runpy
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import warpdice as wd
from banded_cases import KINDS, assert_close, banded, dense_solution, solver_in, without_unused
from scipy import linalg

EXAMPLES = Path(__file__).parents[2] / "examples" / "python"

widths = pytest.mark.parametrize("width", [3, 5])
kinds = pytest.mark.parametrize("kind", KINDS)


def single(array):
    return array.astype("c8" if array.dtype.kind == "c" else "f4")


@widths
@kinds
@pytest.mark.parametrize("periodic", [False, True])
def test_every_kind_is_solved_in_both_precisions(width, kind, periodic, cpu_or_cuda):
    for axis in (0, 1, -1):
        arrays = banded(width, kind, (6, 37, 9))
        expected = dense_solution(*arrays, axis=axis, periodic=periodic)
        options = {"axis": axis, "periodic": periodic, "device": cpu_or_cuda}
        assert_close(solver_in(wd, width)(*arrays, **options), expected)
        x = solver_in(wd, width)(*map(single, arrays), **options)
        assert x.dtype == single(expected).dtype
        assert_close(x, expected, 1e-6)


def test_complex_numbers_reach_every_device(device):
    lower, diag, upper, rhs = banded(3, "complex", [(4, 9), (9,), (), (4, 9)])
    expected = dense_solution(lower, diag, upper, rhs.real)
    assert_close(wd.solve_tridiagonal(lower[:, 1:], diag, upper, rhs.real, device=device), expected)
    assert_close(wd.Factors(lower, diag, upper, device=device).solve(rhs.real), expected)


@kinds
def test_systems_that_need_pivoting_agree_with_lapack(kind, cpu_or_cuda):
    *diagonals, rhs = banded(5, kind, (200,))
    diagonals[2][::2] = 0
    rows = [np.roll(diagonal, offset) for offset, diagonal in enumerate(diagonals, -2)]
    expected = linalg.solve_banded((2, 2), rows[::-1], rhs)
    x, status = wd.solve_pentadiagonal(*diagonals, rhs, return_status=True, device=cpu_or_cuda)
    assert np.asarray(status) == wd.Status.PIVOTED
    assert_close(x, expected, 1e-9 * np.abs(expected).max())


@pytest.mark.parametrize("rows", [1, 2, 3, 4, 30])
def test_five_diagonals_may_omit_their_unused_elements(rows, cpu_or_cuda):
    arrays = banded(5, "complex", (4, rows))
    *diagonals, rhs = without_unused(arrays)
    expected = dense_solution(*arrays)
    assert_close(wd.solve_pentadiagonal(*diagonals, rhs, device=cpu_or_cuda), expected)
    assert_close(wd.Factors(*diagonals, device=cpu_or_cuda).solve(rhs), expected)


def scattered(rng, array, place, may_reverse):
    """The same values in a view whose axes are permuted, and may have gaps or run backwards."""
    order = rng.permutation(array.ndim)
    steps = rng.choice([1, 1, 1, 1, 2, -1 if may_reverse else 1], array.ndim)
    block = place(np.zeros([array.shape[k] * abs(steps[k]) for k in order], array.dtype))
    view = block.transpose(np.argsort(order).tolist())
    view = view[(*(slice(None, None, int(step)) for step in steps), ...)]
    view[...] = place(array)
    return view


@pytest.mark.parametrize("is_factored", [False, True])
def test_random_shapes_and_strides(is_factored, cpu_or_cuda):
    place = np.asarray if cpu_or_cuda == "cpu" else pytest.importorskip("cupy").asarray
    for seed in range(400):
        rng = np.random.default_rng(seed)
        width, kind = int(rng.choice([3, 5])), str(rng.choice(list(KINDS)))
        shape = tuple(rng.integers(1, 5, rng.integers(1, 6)).tolist())
        axis, periodic = int(rng.integers(-len(shape), 0)), bool(rng.integers(2))

        def part_of(whole, rng=rng):
            return tuple(length if rng.random() < 0.7 else 1 for length in whole)

        common, are_alike = part_of(shape), rng.random() < 0.6
        shapes = [common if are_alike else part_of(common) for _ in range(width)]
        if rng.random() < 0.2:
            shapes = [own if k == width // 2 else () for k, own in enumerate(shapes)]
        arrays = banded(width, kind, [*shapes, shape], seed)
        expected = dense_solution(*arrays, axis=axis, periodic=periodic)
        *diagonals, rhs = (
            scattered(np.random.default_rng(seed) if are_alike else rng, array, place, seed % 2)
            for array in arrays
        )
        out = [None, rhs, scattered(rng, np.zeros_like(expected), place, True)][seed % 3]
        options = {"out": out, "return_status": seed % 5 == 0}
        if is_factored:
            result = wd.Factors(*diagonals, axis=axis, periodic=periodic).solve(rhs, **options)
        else:
            result = solver_in(wd, width)(*diagonals, rhs, axis=axis, periodic=periodic, **options)
        x = result[0] if seed % 5 == 0 else result
        assert out is None or x is out
        assert_close(x.get() if hasattr(x, "get") else x, expected)


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("shape", [(2, 1, 4, 5), (1, 3, 1, 5), (2, 3, 4, 5), (1, 3, 4, 5)])
def test_failures_are_numbered_in_row_major_order(order, shape, cpu_or_cuda):
    diag = np.full(shape, 4.0, order=order)
    rhs = np.ones((2, 3, 4, 5), order=order)
    rhs[1, 0, 2, 3] = np.nan
    factors = wd.Factors(1, diag, 1, device=cpu_or_cuda)
    for solve in (
        factors.solve,
        lambda *given, **options: wd.solve_tridiagonal(
            1, diag, 1, *given, device=cpu_or_cuda, **options
        ),
    ):
        statuses = np.asarray(solve(rhs, return_status=True)[1])
        assert np.argwhere(statuses != wd.Status.SOLVED).tolist() == [[1, 0, 2]]
        with pytest.raises(ValueError, match="system 14 has a value that is not finite"):
            solve(rhs)


def test_the_type_of_the_result():
    f32, c64 = np.ones(4, "f4"), np.ones(4, "c8")
    for given, dtype in [
        ((1, 4j, 1, f32), "c8"),
        ((1, 4 * f32, np.complex128(1), f32), "c8"),
        ((1, 4, 1, c64), "c8"),
        ((1, np.full(4, 4), 1, c64), "c16"),
        ((1, 4 * c64, 1, np.ones(4)), "c16"),
        ((1, 4, 1, np.ones(4, ">c8")), "c8"),
        ((1, 4, 1, np.ones(4, np.clongdouble)), "c16"),
        ((1, 4, 1, np.array([1, 1j, 2, 3], object)), "c16"),
        ((1, 4, 1, np.ones(4, [("a", "c16"), ("b", "f8")])["a"]), "c16"),
    ]:
        expected = dense_solution(*(np.array(value, "c16") for value in given))
        for x in (wd.solve_tridiagonal(*given), wd.Factors(*given[:3]).solve(given[3])):
            assert x.dtype == dtype
            assert_close(x, expected, 1e-6 if dtype == "c8" else 1e-14)
    assert_close(wd.solve_tridiagonal(0, 2, 0, f32, out=np.empty(4, "c16")), np.full(4, 0.5))
    with pytest.raises(ValueError, match="out's dtype must be complex128 or complex64"):
        wd.solve_tridiagonal(1, 4j, 1, f32, out=f32)
    with pytest.raises(ValueError, match="diag has a number that is too small"):
        wd.solve_tridiagonal(0, 1e-50j, 0, c64)


def test_out_may_overlap_the_right_hand_sides_in_part():
    factors = wd.Factors(1, np.full(50, 4.0), 1)
    for solve in (factors.solve, lambda rhs, out: wd.solve_tridiagonal(1, 4, 1, rhs, out=out)):
        block = np.arange(53.0)
        expected = dense_solution(1, 4, 1, block[:50])
        assert_close(solve(block[:50], out=block[3:]), expected)


def test_tensors_with_lazy_signs_are_read_by_value(cpu_or_cuda):
    torch = pytest.importorskip("torch")
    arrays = banded(3, "complex", (4, 9))
    lower, diag, upper, rhs = (torch.tensor(array, device=cpu_or_cuda) for array in arrays)
    given = lower.conj(), diag, upper.conj().imag, rhs.conj()
    assert given[2].is_neg()
    expected = dense_solution(*(a.resolve_conj().resolve_neg().cpu().numpy() for a in given))
    assert_close(wd.solve_tridiagonal(*given), expected)
    assert_close(wd.Factors(*given[:3]).solve(given[3], out=rhs).cpu(), expected)
    with pytest.raises(ValueError, match="conjugated view"):
        wd.solve_tridiagonal(*given, out=rhs.conj())


def test_complex_results_on_a_gpu_go_to_other_libraries_and_back(cuda):
    torch = pytest.importorskip("torch")
    *diagonals, rhs = banded(3, "complex", (4, 9))
    x = wd.solve_tridiagonal(*diagonals, rhs, device=cuda)
    expected = dense_solution(*diagonals, rhs)
    assert_close(torch.from_dlpack(x).cpu(), expected)
    assert_close(wd.solve_tridiagonal(*diagonals, x), dense_solution(*diagonals, expected))
    with pytest.raises(ValueError, match="loc must not be complex"):
        wd.Generator(1).normal(x)


def test_views_of_other_types_are_not_expanded():
    diag = np.broadcast_to(np.full(100, 4), (1000, 100))
    rhs = np.ones(diag.shape)
    tracemalloc.start()
    wd.solve_tridiagonal(1, diag, 1, rhs, out=rhs)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < rhs.nbytes / 10


@widths
@kinds
def test_factors_keep_their_own_copy_for_any_right_hand_sides(width, kind, cpu_or_cuda):
    *diagonals, rhs = banded(width, kind, [(20,)] * width + [(3, 20, 20)])
    given = [diagonal.copy() for diagonal in diagonals]
    factors = wd.Factors(*given, device=cpu_or_cuda)
    for diagonal in given:
        diagonal[:] = np.nan
    for side in (rhs, rhs[0, 0], rhs[0, :, 0], rhs[0, 0].tolist(), single(rhs[0, 0]), rhs[:0]):
        x = factors.solve(side)
        assert x.dtype == rhs.dtype
        assert_close(x, dense_solution(*diagonals, side))
    assert_close(factors.solve(rhs, axis=1), dense_solution(*diagonals, rhs, axis=1))


def test_factors_follow_the_right_hand_sides_where_the_diagonals_leave_it_open(cpu_or_cuda):
    factors = wd.Factors(lower=0.1, diag=4, upper=-0.3, device=cpu_or_cuda)
    for rows in [*range(1, 12), 3]:
        for dtype, within in (("f4", 1e-6), ("f8", 1e-15)):
            rhs = np.arange(rows, dtype=dtype) / 8
            assert factors.solve(rhs).dtype == dtype
            assert_close(factors.solve(rhs), dense_solution(0.1, 4, -0.3, rhs), within)
    diag, rhs = np.full(5, 4, "f4"), np.ones(5)
    factors = wd.Factors(0.1, diag, 0.1, device=cpu_or_cuda)
    assert_close(factors.solve(rhs), dense_solution(0.1, diag, 0.1, rhs), 1e-15)
    assert factors.solve(single(rhs)).dtype == "f4"
    factors = wd.Factors([1, 1, 1, 1], 4, 1, device=cpu_or_cuda)
    for side in (rhs, rhs[1:]):
        assert_close(factors.solve(side), dense_solution(1, 4, 1, side))


@widths
@pytest.mark.parametrize("shapes", [(4, 9), (4, 1), (9,), ()])
def test_factors_pickle_and_move(width, shapes, cpu_or_cuda):
    *diagonals, rhs = banded(width, "complex", [shapes] * width + [(2, 4, 9)])
    diagonals[0] = 0.5
    factors = wd.Factors(*diagonals, periodic=True, device=cpu_or_cuda)
    expected = dense_solution(*diagonals, rhs, periodic=True)
    restored = pickle.loads(pickle.dumps(factors))
    assert (restored.device, restored.periodic, restored.axis) == (factors.device, True, -1)
    assert_close(restored.solve(rhs), expected)
    assert_close(copy.deepcopy(factors).solve(rhs), expected)
    assert isinstance(factors.to("cpu").solve(rhs), np.ndarray)
    assert_close(factors.solve(rhs, out=rhs), expected)
    with pytest.raises(ValueError, match="later format 2"):
        restored.__setstate__(factors.__getstate__() | {"version": 2})


def test_threads_share_factors(cpu_or_cuda):
    *diagonals, sides = banded(3, "real", [(3000,)] * 3 + [(64, 3000)])
    factors = wd.Factors(*diagonals, device=cpu_or_cuda)
    with ThreadPoolExecutor(4) as pool:
        solutions = [np.asarray(x) for x in pool.map(factors.solve, sides)]
    assert_close(solutions, wd.solve_tridiagonal(*diagonals, sides))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: wd.solve_pentadiagonal([1] * 4, 1, [9] * 5, 1, 1, 1), "lower2 must have 5 or 3"),
        (lambda: wd.solve_pentadiagonal(0, 0, 0, 0, 0, np.ones(3)), "pentadiagonal: .* singular"),
        (lambda: wd.Factors(1, 4), "Factors takes lower, diag and upper"),
        (lambda: wd.Factors(1, 4, lower=1), "got 2 by position, lower"),
        (lambda: wd.Factors([1, 1], [4] * 5, 1), "lower must have 5 or 4"),
        (lambda: wd.Factors(1, [], 1), "at least one row"),
        (lambda: wd.Factors(1, [4] * 5, 1).solve(np.ones(4)), "rhs must have 5 elements"),
        (lambda: wd.Factors(1, [4] * 5, 1, axis=1).solve(np.ones(5)), "axis must be"),
        (lambda: wd.Factors(1, [1, 1], 1).solve(np.ones(2)), "singular"),
        (lambda: wd.Factors(1, np.ones((3, 3)), 1, axis=0).solve(np.ones((3, 3, 3))), "axis -2"),
        (
            lambda: wd.Factors(1, [4] * 2, 1).solve(np.ones(2), out=np.broadcast_to(1.0, 2)),
            "writable",
        ),
    ],
)
def test_bad_arguments_are_value_errors(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("name", ["schrodinger.py", "schrodinger_fourth_order.py"])
def test_the_examples_pass_their_own_checks(name, capsys):
    runpy.run_path(str(EXAMPLES / name), run_name="__main__")
    assert "error" in capsys.readouterr().out
