"""The derivatives of draws, through PyTorch, against mpmath and against PyTorch's own."""

import itertools
import math

import numpy as np
import pytest
from keyed_cases import COV, REALS, expected

torch = pytest.importorskip("torch")
wt = pytest.importorskip("warpdice.torch")
exact = pytest.importorskip("exact_derivatives")

TOLERANCES = {torch.float32: 1e-5, torch.float64: 1e-10}
SHAPES = (1e-3, 0.03, 0.4, 1, 2.5, 5.9, 6.1, 19, 21, 150, 3e3, 1e5)
CASES = [
    *REALS.items(),
    *(("gamma", (shape, 1.5)) for shape in SHAPES),
    *(("log_gamma", (shape, 2)) for shape in (1e-3, 7, 1e5)),
    *(
        ("beta", pair)
        for pair in [(1e-3, 1e-3), (1e-3, 1e5), (0.4, 30), (1e5, 0.4), (300, 30), (1e5, 1e5)]
    ),
    *(("standard_t", (df,)) for df in (0.3, 99, 101, 1e5)),
    *(("f", pair) for pair in [(1e-3, 5), (30, 0.6), (199, 201), (1e3, 1e3)]),
    *(("f", pair) for pair in [(1e-3, 1e5), (0.01, 1e5), (3, 1e5), (1e5, 0.6), (1e5, 1e5)]),
    *(("noncentral_f", triple) for triple in [(0.01, 1e5, 2), (1e5, 3, 5)]),
    *(
        ("truncated_normal", (0, 1, *ends))
        for ends in [(3, math.inf), (-math.inf, -100), (0.5, 0.501)]
    ),
    *(("wald", (1, scale)) for scale in (1e-3, 1e5)),
    *(("vonmises", (0, kappa)) for kappa in (1e-3, 15, 1e5)),
    ("noncentral_chisquare", (0.01, 2)),
    ("noncentral_chisquare", (3, 300)),
]
# These are transforms of fixed noise, whose digits a rounded value in a tail has lost.
DIRECT = {"uniform", "power", "triangular", "weibull", "lognormal"}


def slopes(name, parameters, dtype, count, device="cpu"):
    given = [
        torch.full((count,), value, dtype=dtype, device=device, requires_grad=True)
        for value in parameters
    ]
    values = getattr(wt, name)(wt.key(1), *given)
    return (
        values.detach(),
        [one.detach() for one in given],
        torch.autograd.grad(values.sum(), given),
    )


@pytest.mark.parametrize(("name", "parameters"), CASES, ids=str)
@pytest.mark.parametrize("dtype", TOLERANCES, ids=str)
def test_against_mpmath(name, parameters, dtype):
    values, given, gradients = slopes(name, parameters, dtype, 2000)
    order = [k for k in values.argsort().tolist() if 1e-30 < abs(values[k]) != 1]
    for share in (0.1, 0.45, 0.9) if name in DIRECT else (0, 0.1, 0.45, 0.9, 1):
        k = order[round(share * (len(order) - 1))]
        point = [one[k].item() for one in given]
        wanted = exact.derivatives(name, values[k].item(), point + [1] * (name == "weibull"))
        got = [one[k].item() for one in gradients]
        np.testing.assert_allclose(got, wanted[: len(got)], rtol=TOLERANCES[dtype], atol=1e-30)


@pytest.mark.parametrize("dtype", [*TOLERANCES, torch.bfloat16], ids=str)
@pytest.mark.parametrize("name", REALS)
def test_finite_wherever_the_value_is_and_the_same_on_every_device(cpu_or_cuda, name, dtype):
    reach = 300 if dtype == torch.float64 else 35
    drawn = []
    for device in {"cpu", cpu_or_cuda}:
        exponents = np.random.default_rng(1).uniform(-1, 1, (len(REALS[name]), 3000)) ** 5 * reach
        sizes = 10**exponents
        sizes = np.sort(sizes, 0) if name in ("uniform", "triangular") else sizes
        given = [torch.tensor(row, dtype=dtype, device=device, requires_grad=True) for row in sizes]
        values = getattr(wt, name)(
            wt.key(2), *given, dtype=torch.promote_types(dtype, torch.float32)
        )
        gradients = torch.stack(torch.autograd.grad(values, given, torch.ones_like(values)))
        assert values.isfinite().sum() > 500
        assert not gradients[:, values.isfinite()].isnan().any()
        assert dtype == torch.bfloat16 or gradients[:, values.isfinite()].isfinite().all()
        drawn.append(gradients.cpu())
    torch.testing.assert_close(drawn[0], drawn[-1], rtol=0, atol=0, equal_nan=True)


def test_the_expansion_for_huge_shapes_joins_the_continued_fraction():
    below, above = (
        slopes("beta", (a, 3e7), torch.float64, 50)[2] for a in (1e7, 1e7 * (1 + 1e-13))
    )
    torch.testing.assert_close(below, above, rtol=3e-10, atol=0)


def test_dirichlet_moves_each_part_as_a_beta_value():
    alpha = torch.tensor([1e-3, 0.7, 2.0, 40.0], dtype=torch.float64)
    for seed in range(4):
        x = wt.dirichlet(wt.key(seed), alpha)
        jacobian = torch.func.jacrev(lambda a, s=seed: wt.dirichlet(wt.key(s), a))(alpha)
        for j in (x > 0).nonzero().flatten().tolist():
            own = exact.derivatives(
                "beta", x[j].item(), [alpha[j].item(), (alpha.sum() - alpha[j]).item()]
            )[0]
            torch.testing.assert_close(
                jacobian[:, j], own * (torch.eye(4)[j] - x) / (1 - x[j]), rtol=1e-10, atol=1e-290
            )


def test_normal_vectors_against_pytorch_s_cholesky(cpu_or_cuda):
    """The pivots may come in any order, and a tiny change of the matrix may change that."""
    key = wt.key(1, device=cpu_or_cuda)
    mean = torch.ones(2, 3, dtype=torch.float64, device=cpu_or_cuda, requires_grad=True)
    cov = torch.tensor(COV, dtype=torch.float64, device=cpu_or_cuda, requires_grad=True)
    weights = wt.normal(key, size=(4, 2, 3), dtype=torch.float64)
    x = wt.multivariate_normal(key, mean, cov, size=(4, 2))
    by_mean, by_cov = torch.autograd.grad(x, (mean, cov), weights)
    torch.testing.assert_close(by_mean, weights.sum(0))

    def by_pytorch(order):
        factor = torch.linalg.cholesky(cov[order][:, order])
        noise = ((x - mean)[..., order] @ factor.inverse().T).detach()
        return torch.autograd.grad(noise @ factor.T, cov, weights[..., order])[0]

    wanted = [by_pytorch(list(order)) for order in itertools.permutations(range(3))]
    assert sum(torch.allclose(by_cov, one, rtol=1e-10, atol=0) for one in wanted) == 1


def test_covariances_are_factored_alike_on_every_device(cpu_or_cuda):
    rng = np.random.default_rng(1)
    points = np.linspace(0, 1, 70)
    kernel = np.exp(-((points[:, None] - points) ** 2) / 0.1)
    tall, full = rng.normal(size=(9, 3)), rng.normal(size=(150, 150))
    for cov in (
        np.array(COV),
        tall @ tall.T,
        full @ full.T,
        kernel,
        kernel.astype("f4"),
        np.diag([1, 0, -1e-17]),
    ):
        mean = rng.normal(size=len(cov))
        for dtype in ("float32", "float64"):
            wanted = expected(
                "multivariate_normal", mean, cov, size=5, dtype=dtype, seed=4, stream=0
            )
            tensors = [torch.tensor(array, device=cpu_or_cuda) for array in (mean, cov)]
            assert np.array_equal(
                wt.multivariate_normal(wt.key(4), *tensors, size=5, dtype=dtype).cpu(), wanted
            )


def test_sums_over_broadcast_axes_are_right_and_the_same_on_every_device(cpu_or_cuda):
    gradients = []
    for device in ("cpu", cpu_or_cuda):
        key = wt.key(1, device=device)
        weights = wt.normal(wt.key(2, device=device), size=(3001, 37, 3))
        shape, scale, cov = (
            torch.tensor(v, device=device, requires_grad=True) for v in ([[0.5]] * 37, 2.0, COV)
        )
        alpha = torch.tensor([0.5, 1, 2], device=device, requires_grad=True)
        values = [
            wt.gamma(key, shape, scale, size=weights.shape),
            wt.dirichlet(key, alpha, (3001, 37)),
            wt.multivariate_normal(key, [0, 0, 0], cov, (3001, 37)),
        ]
        gradients.append(
            [
                one.cpu()
                for one in torch.autograd.grad(values, (shape, scale, alpha, cov), [weights] * 3)
            ]
        )
    each = slopes("gamma", (0.5, 2.0), torch.float32, weights.numel())[2]
    terms = [(one.reshape(weights.shape) * weights.cpu()).double() for one in each]
    torch.testing.assert_close(gradients[0][0], terms[0].sum((0, 2))[:, None].float())
    torch.testing.assert_close(gradients[0][1], terms[1].sum().float())
    torch.testing.assert_close(gradients[0], gradients[1], rtol=0, atol=0)


def test_forward_mode_and_higher_derivatives():
    key, x = wt.key(1), torch.tensor([0.5, 2.0], dtype=torch.float64)

    def draw(a):
        return wt.dropout(key, wt.gamma(key, a, a, size=(3, 2)), 0.3)

    torch.testing.assert_close(torch.func.jacfwd(draw)(x), torch.func.jacrev(draw)(x))
    noise = wt.normal(key, size=(3, 2), dtype=torch.float64)
    ours = torch.func.hessian(lambda s: wt.normal(key, 1.0, s, size=(3, 2)).sin().sum())(x)
    torch.testing.assert_close(ours, torch.func.hessian(lambda s: (1 + s * noise).sin().sum())(x))
    with pytest.raises(NotImplementedError, match="no such derivative of gamma_by_shape"):
        torch.autograd.functional.hessian(lambda a: wt.gamma(key, a).sum(), x)
