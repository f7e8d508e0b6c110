"""solve_tridiagonal, against SciPy."""

import numpy as np
import pytest
import warpdice as wd
from scipy import linalg


def systems(shape, seed=1):
    lower, diag, upper, rhs = np.random.default_rng(seed).uniform(-1, 1, (4, *shape))
    return lower, diag + 4, upper, rhs


def by_scipy(*arrays, axis=-1, periodic=False):
    lower, diag, upper, rhs = (
        np.moveaxis(array, axis, -1) for array in np.broadcast_arrays(*arrays)
    )
    x = np.empty(rhs.shape)
    for at in np.ndindex(rhs.shape[:-1]):
        matrix = np.diag(diag[at]) + np.diag(lower[at][1:], -1) + np.diag(upper[at][:-1], 1)
        matrix[0, -1] += periodic * lower[at][0]
        matrix[-1, 0] += periodic * upper[at][-1]
        x[at] = linalg.solve(matrix, rhs[at])
    return np.moveaxis(x, -1, axis)


def close(x, expected, within=1e-13):
    return x.shape == expected.shape and np.abs(np.asarray(x) - expected).max() < within


@pytest.mark.parametrize("axis", [0, 1, -1])
@pytest.mark.parametrize("periodic", [False, True])
def test_solves_along_any_axis(axis, periodic, cpu_or_cuda):
    arrays = systems((5, 9, 7))
    x = wd.solve_tridiagonal(*arrays, axis=axis, periodic=periodic, device=cpu_or_cuda)
    assert close(x, by_scipy(*arrays, axis=axis, periodic=periodic))


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_systems_share_a_matrix(axis, cpu_or_cuda):
    rhs = systems((6, 20, 11))[3]
    lower, diag, _, _ = systems((rhs.shape[axis],))
    along = [-1 if k == axis else 1 for k in range(3)]
    x = wd.solve_tridiagonal(lower[1:], diag, -0.5, rhs, axis=axis, device=cpu_or_cuda)
    assert close(x, by_scipy(lower.reshape(along), diag.reshape(along), -0.5, rhs, axis=axis))


@pytest.mark.parametrize("rows", [1, 2, 3, 30])
def test_the_unused_elements_may_be_left_out(rows, device):
    lower, diag, upper, rhs = systems((4, rows))
    x = wd.solve_tridiagonal(lower[:, 1:], diag, upper[:1, :-1], rhs[0], device=device)
    assert close(x, by_scipy(lower, diag, upper[:1], rhs[0]))


def test_the_result_is_float32_only_if_all_arrays_are():
    lower, diag, upper, rhs = (array.astype(np.float32) for array in systems((3, 8)))
    x = wd.solve_tridiagonal(lower, diag, 0.5, rhs)
    assert x.dtype == np.float32
    assert close(x, by_scipy(lower, diag, 0.5, rhs), 1e-6)
    assert wd.solve_tridiagonal(lower, diag.astype(float), upper, rhs).dtype == np.float64
    assert wd.solve_tridiagonal([], [2], [], [3]).tolist() == [1.5]
    assert wd.solve_tridiagonal(1, 4, 1, np.empty((0, 5))).shape == (0, 5)


@pytest.mark.parametrize("place", [1, 3])
@pytest.mark.parametrize("order", ["C", "F"])
def test_out_may_be_an_input(place, order):
    arrays = [np.array(array, order=order) for array in systems((5, 9))]
    expected = by_scipy(*arrays)
    assert wd.solve_tridiagonal(*arrays, out=arrays[place]) is arrays[place]
    assert close(arrays[place], expected)


def test_each_system_gets_a_status(cpu_or_cuda):
    lower, diag, upper, rhs = systems((2, 4, 3))
    diag[0, 0, 1] = 0
    lower[1, :, 0] = diag[1, :, 0] = 0
    rhs[1, 2, 2] = np.nan
    x, status = wd.solve_tridiagonal(
        lower, diag, upper, rhs, axis=1, return_status=True, device=cpu_or_cuda
    )
    expected = [
        [wd.Status.SOLVED, wd.Status.PIVOTED, wd.Status.SOLVED],
        [wd.Status.SINGULAR, wd.Status.SOLVED, wd.Status.NOT_FINITE],
    ]
    assert np.array_equal(status, expected)
    assert close(np.asarray(x)[0], by_scipy(lower[0], diag[0], upper[0], rhs[0], axis=0), 1e-10)
    with pytest.raises(ValueError, match=r"system [35]"):
        wd.solve_tridiagonal(lower, diag, upper, rhs, axis=1, device=cpu_or_cuda)


@pytest.mark.parametrize("rows", [100, 290, 1000, 10_000])
def test_poissons_equation_in_float32_has_correct_digits(rows, cpu_or_cuda):
    rhs = np.ones(rows, np.float32)
    expected = linalg.solve_banded((1, 1), np.repeat([[-1.0], [2], [-1]], rows, 1), np.ones(rows))
    x = wd.solve_tridiagonal(-1, 2, -1, rhs, device=cpu_or_cuda)
    assert x.dtype == np.float32
    assert close(x, expected, 1e-3 * expected.max())


def test_a_solution_without_a_correct_digit_is_refused(cpu_or_cuda):
    arrays = 0, 3, -21, [-6] * 40 + [1]
    x, status = wd.solve_tridiagonal(*arrays, return_status=True, device=cpu_or_cuda)
    assert np.asarray(status) == wd.Status.ILL_CONDITIONED
    assert np.isnan(x).all()
    with pytest.raises(ValueError, match="too ill-conditioned"):
        wd.solve_tridiagonal(*arrays, device=cpu_or_cuda)


@pytest.mark.parametrize(
    ("arrays", "options", "message"),
    [
        ((1, 4, 1, 1), {}, "at least one axis"),
        (([], [], [], []), {}, "at least one row"),
        (([1, 1], [4] * 5, 1, 1), {}, "lower must have 5 or 4 elements"),
        ((1, [4] * 5, [1] * 4, 1), {"periodic": True}, "upper must have 5 elements"),
        ((1, np.ones((2, 5)), 1, np.ones((3, 5))), {}, "do not broadcast"),
        ((1, 4, 1, ["a"]), {}, "rhs must hold numbers"),
        ((1, 4, 1, [1]), {"axis": 1}, "axis"),
        ((1, 4, 1, [1]), {"method": "lu"}, "method must be auto, thomas, scan or pivoting"),
    ],
)
def test_bad_arguments_are_value_errors(arrays, options, message):
    with pytest.raises(ValueError, match=message):
        wd.solve_tridiagonal(*arrays, **options)


def test_numbers_too_small_for_float32_are_refused_on_a_gpu_too(cuda):
    torch = pytest.importorskip("torch")
    out = torch.empty(1000, device=cuda)
    rhs = torch.zeros(2000, dtype=torch.float64, device=cuda)
    rhs[1::2] = 1e-50
    assert not wd.solve_tridiagonal(0, 2, 0, rhs[::2], out=out).any()
    rhs[-2] = -1e-50
    with pytest.raises(ValueError, match="rhs has a number that is too small"):
        wd.solve_tridiagonal(0, 2, 0, rhs[::2], out=out)


def test_numbers_too_small_for_a_float32_system_are_refused():
    rhs = np.full(3, 1e-50)
    with pytest.raises(ValueError, match="rhs has a number that is too small"):
        wd.solve_tridiagonal(0, 1e-30, 0, rhs, out=np.empty(3, np.float32))
    assert np.allclose(wd.solve_tridiagonal(0, 1e-30, 0, rhs) * 1e20, 1)
