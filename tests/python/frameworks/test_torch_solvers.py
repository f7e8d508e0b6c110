"""warpdice.torch's banded solvers, against dense solves and finite differences."""

from functools import partial

import pytest
import warpdice as wd
from banded_cases import KINDS, assert_close, banded, dense_solution, solver_in, without_unused

torch = pytest.importorskip("torch")
wt = pytest.importorskip("warpdice.torch")

same = torch.testing.assert_close
widths = pytest.mark.parametrize("width", [3, 5])
kinds = pytest.mark.parametrize("kind", KINDS)


def tensors(arrays, device, *, requires_grad=False):
    return [torch.tensor(array, device=device, requires_grad=requires_grad) for array in arrays]


def dense(lower, diag, upper, rhs):
    matrix = diag.diag() + lower[1:].diag(-1) + upper[:-1].diag(1)
    return torch.linalg.solve(matrix.to(rhs.dtype), rhs)


@widths
@kinds
def test_values(width, kind, cpu_or_cuda):
    arrays = banded(width, kind, [*[(), (7,), (3, 7, 1), (7, 4), (1, 7, 4)][:width], (3, 7, 4)])
    given = tensors(arrays, cpu_or_cuda)
    for periodic in (False, True):
        x = solver_in(wt, width)(*given, axis=1, periodic=periodic)
        assert_close(x.cpu(), dense_solution(*arrays, axis=1, periodic=periodic))
    for rows in (1, 2, 3, 6):
        arrays = banded(width, kind, (2, rows))
        x = solver_in(wt, width)(*tensors(without_unused(arrays), cpu_or_cuda))
        assert_close(x.cpu(), dense_solution(*arrays))


def test_types_numbers_and_lazy_signs(cpu_or_cuda):
    rhs = torch.arange(5.0, device=cpu_or_cuda)
    for given, dtype in [
        ((1, 4, 1, rhs), torch.float32),
        ((1, 4j, 1, rhs), torch.complex64),
        ((torch.tensor(1.0).double(), 4, 1, rhs.half()), torch.float32),
        ((1, [4] * 5, 0.1, rhs.double()), torch.float64),
        ((1, 4, 1, rhs.long()), torch.float32),
        ((1, (rhs + 4j).conj(), (rhs * 0.25j).conj().imag, (1j * rhs).conj()), torch.complex64),
    ]:
        x = wt.solve_tridiagonal(*given)
        assert (x.dtype, x.device) == (dtype, rhs.device)
        plain = [value.tolist() if isinstance(value, torch.Tensor) else value for value in given]
        assert_close(x.cpu(), dense_solution(*plain), 1e-15 if dtype == torch.float64 else 1e-6)
    assert wt.solve_tridiagonal(1, 4, 1, rhs.expand(0, 5)).shape == (0, 5)
    assert wt.solve_tridiagonal(1, 4, 1, rhs.to("meta")).is_meta
    with pytest.raises(RuntimeError, match="lower must have 5 or 4 elements"):
        wt.solve_tridiagonal(rhs[:2], 4, 1, rhs)
    with pytest.raises(ValueError, match="method must be"):
        wt.solve_tridiagonal(1, 4, 1, rhs, method="lu")


@widths
@kinds
@pytest.mark.parametrize("periodic", [False, True])
def test_first_and_second_derivatives(width, kind, periodic, cpu_or_cuda):
    solve = partial(solver_in(wt, width), axis=0, periodic=periodic)
    broadcast = [(), (4,), (1, 2), (4, 1), (4, 2)][:width]
    for shapes in ((4, 2), [*broadcast, (4,)], (1,), (2,)):
        given = tensors(banded(width, kind, shapes), cpu_or_cuda, requires_grad=True)
        options = {"fast_mode": True, "atol": 1e-8, "rtol": 1e-6}
        assert torch.autograd.gradcheck(solve, given, check_forward_ad=True, **options)
        assert torch.autograd.gradgradcheck(solve, given, check_fwd_over_rev=True, **options)


def test_a_failure_gives_nan_and_ignored_entries_have_no_gradient(cpu_or_cuda):
    arrays = banded(5, "real", (2, 6))
    arrays[0][:, :2] = arrays[3][:, -1] = arrays[5][1, 3] = float("nan")
    given = tensors(arrays, cpu_or_cuda, requires_grad=True)
    x, statuses = wt.solve_pentadiagonal(*given, return_status=True)
    assert statuses.tolist() == [wd.Status.SOLVED, wd.Status.NOT_FINITE]
    assert x[1].isnan().all()
    x.square().sum().backward()
    assert all(array.grad[0].isfinite().all() for array in given)
    assert not given[0].grad[:, :2].any()
    assert not given[3].grad[:, -1].any()


@pytest.mark.parametrize("axes", [(0, 0, 0, 0), (None, None, None, 1), (None, 1, None, None)])
def test_vmap_of_values_and_gradients(axes, cpu_or_cuda):
    shapes = [(5,) if axis is None else (3, 5) if axis == 0 else (5, 3) for axis in axes]
    given = tensors(banded(3, "complex", shapes), cpu_or_cuda)
    same(torch.vmap(wt.solve_tridiagonal, axes)(*given), torch.vmap(dense, axes)(*given))

    def gradients(solve):
        loss = torch.func.grad(lambda *own: solve(*own).abs().sum(), (0, 1, 2, 3))
        return torch.vmap(loss, axes)(*given)

    same(gradients(wt.solve_tridiagonal), gradients(dense))


@pytest.mark.parametrize("outer", ["jacfwd", "jacrev"])
@pytest.mark.parametrize("inner", ["jacfwd", "jacrev"])
def test_second_derivatives_in_any_order(outer, inner):
    given = torch.stack(tensors(banded(3, "real", (4,)), "cpu"))
    first, second = getattr(torch.func, inner), getattr(torch.func, outer)

    def inverted(given):
        lower, diag, upper, rhs = given
        return (diag.diag() + lower[1:].diag(-1) + upper[:-1].diag(1)).inverse() @ rhs

    same(
        second(first(lambda own: wt.solve_tridiagonal(*own)))(given), second(first(inverted))(given)
    )


@kinds
def test_it_compiles_once_for_all_sizes(kind, cpu_or_cuda):
    def loss(lower2, lower, diag, upper, upper2, rhs):
        x = wt.solve_pentadiagonal(lower2[2:], lower, diag.conj(), upper, upper2, rhs, axis=0)
        x, statuses = wt.solve_tridiagonal(-1, diag, 0.5, x.T, periodic=True, return_status=True)
        return x.abs().sum() + statuses.sum()

    torch.compiler.reset()
    compiled = torch.compile(loss, fullgraph=True, dynamic=True, backend="aot_eager")
    for rows in (7, 9):
        arrays = banded(5, kind, [(rows,)] * 5 + [(rows, rows - 4)])
        given = tensors(arrays, cpu_or_cuda, requires_grad=True)
        with torch.compiler.set_stance("default" if rows == 7 else "fail_on_recompile"):
            value = compiled(*given)
        same(value, loss(*given))
        same(torch.autograd.grad(value, given), torch.autograd.grad(loss(*given), given))


def test_vectorised_jacobians():
    given = tuple(tensors(banded(3, "real", (4,)), "cpu"))
    jacobian = torch.autograd.functional.jacobian
    same(jacobian(wt.solve_tridiagonal, given, vectorize=True), jacobian(dense, given))


def test_no_grad_hides_a_solve_from_every_level():
    def loss(diag):
        with torch.no_grad():
            x = wt.solve_tridiagonal(0, diag, 0, torch.ones(1))
        return (diag * diag * x).sum()

    assert torch.func.grad(torch.func.grad(loss))(torch.tensor(2.0)) == 1


def test_transforms_compile():
    given = tensors(banded(3, "real", (3, 5)), "cpu")

    def transformed(solve, *given):
        gradients = torch.vmap(torch.func.grad(lambda *own: solve(*own).square().sum(), 1))(*given)
        return gradients, torch.func.jvp(torch.vmap(solve), given, given[::-1])

    torch.compiler.reset()
    compiled = torch.compile(transformed, fullgraph=True, backend="aot_eager")
    same(compiled(wt.solve_tridiagonal, *given), transformed(dense, *given))


def test_the_operator_passes_pytorchs_checks(cpu_or_cuda):
    lower, diag, upper, rhs = tensors(banded(3, "real", (4, 5)), cpu_or_cuda, requires_grad=True)
    arguments = None, lower, diag, upper, None, rhs, -2, False, True, "auto"
    torch.library.opcheck(torch.ops.warpdice.solve_banded.default, arguments)


@widths
@kinds
def test_a_cuda_graph_captures_the_first_solve(width, kind, cuda):
    arrays = banded(width, kind, [*[(50,), (8, 1), (8, 50), (50,), ()][:width], (8, 50)])
    given = tensors(arrays, cuda)
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        x = solver_in(wt, width)(0.5, *given[1:])
    for scale in (2, 3):
        given[-1].copy_(torch.tensor(scale * arrays[-1]))
        graph.replay()
        assert_close(x.cpu(), dense_solution(0.5, *arrays[1:-1], scale * arrays[-1]))


@kinds
def test_inductor_gives_the_same_gradients_in_cuda_graphs(kind, cuda):
    def loss(lower, diag, upper, rhs):
        x = wt.solve_tridiagonal(lower[1:], diag, upper, rhs.T, axis=0)
        # PyTorch 2.11 cannot compile the gradient of abs() for any transposed complex tensor.
        return (x.real * x.imag if x.is_complex() else x * x).sum()

    torch.compiler.reset()
    compiled = torch.compile(loss, fullgraph=True, mode="reduce-overhead")
    for seed in range(3):
        given = tensors(banded(3, kind, [(9,)] * 3 + [(4, 9)], seed), cuda, requires_grad=True)
        same(torch.autograd.grad(compiled(*given), given), torch.autograd.grad(loss(*given), given))


def test_it_does_not_wait_for_the_gpu(cuda):
    given = tensors(banded(3, "real", [(50,), (), (8, 50), (8, 50)]), cuda, requires_grad=True)
    for cycles in (0, 10**9):
        torch.cuda.synchronize()
        torch.cuda._sleep(cycles)  # noqa: SLF001
        wt.solve_tridiagonal(*given).sum().backward()
    assert not torch.cuda.current_stream().query()
