"""warpdice.jax's banded solvers, against dense solves and finite differences."""

import os
import re
from functools import partial

import numpy as np
import pytest
import warpdice as wd
from banded_cases import KINDS, assert_close, banded, dense_solution, solver_in, without_unused

os.environ["XLA_FLAGS"] = "--xla_force_host_platform_device_count=4"
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
jax = pytest.importorskip("jax")
jnp = pytest.importorskip("jax.numpy")
wj = pytest.importorskip("warpdice.jax")
check_grads = pytest.importorskip("jax.test_util").check_grads

P = jax.sharding.PartitionSpec
widths = pytest.mark.parametrize("width", [3, 5])
kinds = pytest.mark.parametrize("kind", KINDS)


@pytest.fixture(autouse=True)
def _in_double_precision():
    with jax.enable_x64(True):
        yield


@pytest.fixture
def placed(cpu_or_cuda):
    with jax.default_device(jax.devices(cpu_or_cuda)[0]):
        yield lambda arrays: [jnp.asarray(array) for array in arrays]


def dense(lower, diag, upper, rhs):
    return jnp.linalg.solve(jnp.diag(diag) + jnp.diag(lower[1:], -1) + jnp.diag(upper[:-1], 1), rhs)


def gradients_of(solve):
    return jax.grad(lambda *given: jnp.abs(solve(*given)).sum(), (0, 1, 2, 3))


def assert_all_close(got, wanted):
    for ours, theirs in zip(got, wanted, strict=True):
        assert_close(ours, np.asarray(theirs))


@widths
@kinds
def test_values(width, kind, placed):
    arrays = banded(width, kind, [*[(), (7,), (3, 7, 1), (7, 4), (1, 7, 4)][:width], (3, 7, 4)])
    x = solver_in(wj, width)(*placed(arrays), axis=1, periodic=True)
    assert_close(x, dense_solution(*arrays, axis=1, periodic=True))
    for rows in (1, 6):
        arrays = banded(width, kind, (2, rows))
        assert_close(solver_in(wj, width)(*placed(without_unused(arrays))), dense_solution(*arrays))


def test_types_and_errors(placed):
    (rhs,) = placed([np.arange(5, dtype="f4")])
    for given, dtype in [
        ((1, 4.0, 1, rhs), "f4"),
        ((1, 4j, 1, rhs), "c8"),
        ((1, 4, 1, rhs.astype("bfloat16")), "f4"),
        ((1, [4] * 5, 1, [0, 1, 2, 3, 4]), "f8"),
    ]:
        x = wj.solve_tridiagonal(*given)
        assert x.dtype == dtype
        assert_close(x, dense_solution(*given[:3], np.arange(5)), 1e-6)
    assert wj.solve_tridiagonal(1, 4, 1, jnp.ones((0, 5))).shape == (0, 5)
    with pytest.raises(ValueError, match="lower must have 5 or 4 elements"):
        wj.solve_tridiagonal(rhs[:2], 4, 1, rhs)


@pytest.mark.parametrize(
    ("width", "kind", "periodic", "shapes"),
    [
        (3, "complex", True, [(), (4,), (1, 2), (4, 1)]),
        (5, "complex sides", False, [(2,), (), (4, 2), (4, 1), (1, 2), (4,)]),
    ],
)
def test_first_and_second_derivatives(width, kind, periodic, shapes, placed):
    solve = partial(solver_in(wj, width), axis=0, periodic=periodic)
    check_grads(solve, placed(banded(width, kind, shapes)), order=2, atol=1e-7, rtol=1e-6)


def test_a_failure_gives_nan_and_ignored_entries_have_no_gradient(placed):
    arrays = banded(3, "real", (2, 6))
    arrays[0][:, 0] = arrays[2][:, -1] = arrays[3][1, 3] = np.nan

    def loss(*given):
        x, statuses = wj.solve_tridiagonal(*given, return_status=True)
        return (x * x).sum(), (x, statuses)

    gradients, (x, statuses) = jax.grad(loss, (0, 1, 2, 3), has_aux=True)(*placed(arrays))
    assert statuses.tolist() == [wd.Status.SOLVED, wd.Status.NOT_FINITE]
    assert np.isnan(x[1]).all()
    assert np.isfinite(np.array(gradients)[:, 0]).all()
    assert not gradients[0][:, 0].any()
    assert not gradients[2][:, -1].any()


@pytest.mark.parametrize("axes", [(0, 0, 0, 0), (None, None, None, 1), (None, 1, None, None)])
def test_vmap_of_values_and_gradients(axes, placed):
    shapes = [(5,) if axis is None else (3, 5) if axis == 0 else (5, 3) for axis in axes]
    given = placed(banded(3, "complex", shapes))

    def results(solve):
        return jax.jit(jax.vmap(lambda *own: (solve(*own), *gradients_of(solve)(*own)), axes))(
            *given
        )

    assert_all_close(results(wj.solve_tridiagonal), results(dense))
    solve = partial(wj.solve_tridiagonal, return_status=True)
    assert jax.vmap(solve, axes)(*given)[1].tolist() == [wd.Status.SOLVED] * 3


def test_hessians_pass_through_a_loop(placed):
    lower, diag, upper, rhs = placed(banded(3, "real", (5,)))

    def hessian(solve):
        def loss(diag):
            last, _ = jax.lax.scan(
                lambda x, _: (8 * solve(lower, diag, upper, x), None), rhs, length=3
            )
            return (last * last).sum()

        return jax.jit(jax.hessian(loss))(diag)

    assert_all_close(hessian(wj.solve_tridiagonal), hessian(dense))


@pytest.mark.parametrize("kind", ["Auto", "Explicit", "Manual"])
def test_each_device_solves_its_own_systems(kind):
    types = (getattr(jax.sharding.AxisType, "Auto" if kind == "Manual" else kind),)
    mesh = jax.sharding.Mesh(jax.devices("cpu"), ("x",), axis_types=types)
    arrays = banded(3, "real", [(6,), (8, 6), (), (8, 6)])
    specs = P(), P("x"), P(), P("x")
    with jax.default_device(jax.devices("cpu")[0]):
        wanted = gradients_of(wj.solve_tridiagonal)(*arrays)
    solve = wj.solve_tridiagonal
    if kind == "Manual":
        solve = jax.shard_map(solve, mesh=mesh, in_specs=specs, out_specs=P("x"))
    with jax.set_mesh(mesh):
        given = [jax.device_put(array, spec) for array, spec in zip(arrays, specs, strict=True)]
        compiled = jax.jit(solve).lower(*given).compile()
        assert not re.search("all-gather|all-reduce|all-to-all|callback", compiled.as_text())
        assert_close(compiled(*given), dense_solution(*arrays))
        assert_all_close(jax.jit(gradients_of(solve))(*given), wanted)
        if kind != "Manual":
            # A system that is split must be brought together.
            x = solve(1, 4, 1, given[3], axis=0)
            assert_close(x, dense_solution(1, 4, 1, arrays[3], axis=0))
