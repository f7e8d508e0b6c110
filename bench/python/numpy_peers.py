"""Print the seconds of jobs from Python, ours and then the peer's, for warpdice-bench.

Arguments: the number of rounds, and the bits by which to shrink the large jobs. Each line has the
seconds, the contender and the job, and the job ends with its number of values.
"""

import importlib
import importlib.util
import itertools
import os
import statistics
import sys
import time
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

Work = Callable[[], object]
# The job, its values, the peer's name, our way and the peer's.
Job = tuple[str, int, str, Work, Work]

SMALL_CALLS = 2000
# The arguments of each distribution of single values. The last is the one that may change.
SCALARS: dict[str, tuple[float, ...]] = {
    "beta": (2.0, 3.0),
    "binomial": (20, 0.3),
    "chisquare": (5.0,),
    "exponential": (2.0,),
    "f": (5.0, 9.0),
    "gamma": (2.0, 1.5),
    "geometric": (0.3,),
    "gumbel": (1.0, 2.0),
    "hypergeometric": (60, 40, 20),
    "integers": (1000,),
    "laplace": (1.0, 2.0),
    "logistic": (1.0, 2.0),
    "lognormal": (1.0, 0.5),
    "logseries": (0.6,),
    "negative_binomial": (5, 0.3),
    "noncentral_chisquare": (3.0, 2.0),
    "noncentral_f": (5.0, 9.0, 2.0),
    "normal": (1.0, 2.0),
    "pareto": (3.0,),
    "poisson": (5.0,),
    "power": (3.0,),
    "random": (),
    "rayleigh": (2.0,),
    "standard_cauchy": (),
    "standard_exponential": (),
    "standard_gamma": (2.0,),
    "standard_normal": (),
    "standard_t": (5.0,),
    "triangular": (0.0, 1.0, 3.0),
    "uniform": (1.0, 2.0),
    "vonmises": (0.0, 4.0),
    "wald": (1.0, 2.0),
    "weibull": (2.0,),
    "zipf": (2.0,),
}


def report(job: Job, rounds: int, calls: int = 1, wait: Work = lambda: None) -> None:
    """Medians after a warm-up, with the contenders taking turns."""
    name, values, peer, *ways = job
    seconds: list[list[float]] = [[], []]
    for _ in range(rounds + 1):
        for work, times in zip(ways, seconds, strict=True):
            start = time.perf_counter()
            work()
            wait()
            times.append((time.perf_counter() - start) / calls)
    for contender, times in zip(("warpdice", peer), seconds, strict=True):
        print(statistics.median(times[1:]), contender, name, values, flush=True)


def loop(rng: Any, method: str, first: str, second: str) -> Work:
    """As a user's loop, which looks the method up in each call."""
    timer = timeit.Timer(f"rng.{method}({first}); rng.{method}({second})", globals={"rng": rng})
    return lambda: timer.timeit(SMALL_CALLS // 2)


def small_jobs(ours: Any, theirs: Any) -> Iterator[Job]:
    """Repeated parameters let warpdice draw ahead, so each job also runs with changing ones."""
    for (method, given), count in itertools.product(SCALARS.items(), (1, 10)):
        size = [f"size={count}"] * (count > 1)
        first = ", ".join([*map(str, given), *size])
        seconds = {"": first}
        if given:
            last = given[-1] + 1 if isinstance(given[-1], int) else given[-1] * 1.01
            seconds[", changing"] = ", ".join([*map(str, (*given[:-1], last)), *size])
        for remark, second in seconds.items():
            ways = loop(ours, method, first, second), loop(theirs, method, first, second)
            yield f"{method}, {count} a call{remark}", count, "NumPy", *ways


def covariances(np: Any, dims: int) -> list[Any]:
    roots = np.random.default_rng(1).normal(size=(2, dims, dims))
    return [root @ root.T / dims + np.eye(dims) for root in roots]


def large_jobs(wd: Any, np: Any, shrink: int) -> Iterator[Job]:
    ours, theirs = wd.Generator(1, threads=1), np.random.default_rng(1)
    many, dims = 10**6 >> shrink, 1000 >> shrink // 2
    p = theirs.dirichlet(np.ones(many))
    mean, covs = np.zeros(dims), covariances(np, dims)
    turns = {id(rng): itertools.cycle(covs) for rng in (ours, theirs)}
    ones, mixed = np.ones(many // 100), theirs.uniform(0.1, 4.1, many // 100)
    calls: dict[str, Callable[[Any], Any]] = {
        "choice by weights, one": lambda rng: rng.choice(many, p=p),
        "choice by weights, as many": lambda rng: rng.choice(many, many, p=p),
        "choice by weights, without replacement": lambda rng: rng.choice(many, dims, False, p),
        "choice without replacement": lambda rng: rng.choice(10**9, many, False),
        "dirichlet, 20 long rows of ones": lambda rng: rng.dirichlet(ones, 20),
        "dirichlet, 20 long rows": lambda rng: rng.dirichlet(mixed, 20),
        "dirichlet, one long row": lambda rng: rng.dirichlet(mixed),
        "normal vector, the same covariance": lambda rng: rng.multivariate_normal(
            mean, covs[0], method="cholesky"
        ),
        "normal vector, a new covariance": lambda rng: rng.multivariate_normal(
            mean, next(turns[id(rng)]), method="cholesky"
        ),
        "normal vectors, as many as dimensions": lambda rng: rng.multivariate_normal(
            mean, covs[0], dims, method="cholesky"
        ),
    }
    for name, call in calls.items():
        yield name, np.size(call(ours)), "NumPy", lambda c=call: c(ours), lambda c=call: c(theirs)  # type: ignore[misc]
    if importlib.util.find_spec("scipy"):
        qmc = importlib.import_module("scipy.stats").qmc
        for points, width in ((2**16 >> shrink, 32), (2**20 >> shrink, 2), (2**12 >> shrink, 1000)):
            yield (
                f"scrambled Sobol, {width} dimensions",
                points * width,
                "SciPy",
                lambda n=points, d=width: wd.sobol(n, d, seed=1, threads=1),  # type: ignore[misc]
                lambda n=points, d=width: qmc.Sobol(d, seed=1).random(n),  # type: ignore[misc]
            )


def line_jobs(wd: Any, np: Any) -> Iterator[Job]:
    """One system, beside SciPy's thinnest wrappers of LAPACK."""
    lapack = importlib.import_module("scipy.linalg").lapack
    for rows in (100, 1000):
        lower, diag, upper, rhs = np.random.default_rng(1).random((4, rows))
        diag += 3
        names = {"wd": wd, "lapack": lapack, "a": lower[1:], "b": diag, "c": upper[:-1], "rhs": rhs}
        names["factors"] = wd.Factors(lower, diag, upper, threads=1)
        names |= zip(
            ("dl", "d", "du", "du2", "ipiv"),
            lapack.dgttrf(lower[1:], diag, upper[:-1]),
            strict=False,
        )
        for job, peer, *calls in (
            ("factored", "dgttrs", "factors.solve(rhs)", "dl, d, du, du2, ipiv, rhs"),
            ("plain", "dgtsv", "wd.solve_tridiagonal(a, b, c, rhs, threads=1)", "a, b, c, rhs"),
        ):
            ours, theirs = (
                partial(timeit.Timer(call, globals=names).timeit, SMALL_CALLS)
                for call in (calls[0], f"lapack.{peer}({calls[1]})")
            )
            yield f"tridiagonal, {job}, {rows} rows", rows, peer, ours, theirs


def shared_matrix_jobs(wd: Any, torch: Any, shrink: int) -> Iterator[Job]:
    """A matrix that all systems share, beside the same one as three whole arrays."""
    for dtype in (torch.float32, torch.float64):
        rhs = torch.rand(2**16 >> shrink, 256, device="cuda", dtype=dtype)
        arrays = [torch.full_like(rhs, number) for number in (-1, 4, -1)]
        for job, solve in (
            ("three numbers", partial(wd.solve_tridiagonal, -1.0, 4.0, -1.0, rhs)),
            ("three lines", partial(wd.solve_tridiagonal, *(array[0] for array in arrays), rhs)),
            ("factors of one matrix", partial(wd.Factors(*(a[0] for a in arrays)).solve, rhs)),
        ):
            name = f"cuda tridiagonal f{8 * dtype.itemsize}, {job}"
            yield name, rhs.numel(), "arrays", solve, partial(wd.solve_tridiagonal, *arrays, rhs)


def gpu_jobs(wd: Any, np: Any, torch: Any, shrink: int) -> Iterator[Job]:
    rng, side, rows, dims = wd.Generator(1, "cuda"), 4096 >> shrink // 2, 2**16 >> shrink, 512
    dirichlet = torch._sample_dirichlet  # noqa: SLF001 (the kernel under torch.distributions)
    mixed = torch.rand(side, side, device="cuda") * 4 + 0.1
    ones = torch.ones(side, device="cuda")
    for name, alpha in (("ones", ones), ("one alpha", mixed[0]), ("an alpha for each", mixed)):
        yield (
            f"cuda dirichlet f32, {name}",
            side * side,
            "PyTorch",
            lambda a=alpha: rng.dirichlet(a, side, "float32"),  # type: ignore[misc]
            lambda a=alpha: dirichlet(a.expand(side, side)),  # type: ignore[misc]
        )
    mean, cov = np.zeros(dims), covariances(np, dims)[0]
    for dtype in (torch.float32, torch.float64):
        factor = torch.tensor(np.linalg.cholesky(cov).T, device="cuda", dtype=dtype)
        yield (
            f"cuda normal vectors f{8 * dtype.itemsize}",
            rows * dims,
            "PyTorch",
            lambda t=dtype: rng.multivariate_normal(mean, cov, rows, dtype=t),  # type: ignore[misc]
            lambda f=factor: torch.randn(rows, dims, device="cuda", dtype=f.dtype) @ f,  # type: ignore[misc]
        )


def main(rounds: int, shrink: int) -> None:
    # NumPy's linear algebra gets one core, as warpdice does.
    os.environ.update(OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    sys.path.insert(0, str(Path(__file__).parents[1] / "python"))
    np, wd = importlib.import_module("numpy"), importlib.import_module("warpdice")
    for job in small_jobs(wd.Generator(1), np.random.default_rng(1)):
        report(job, rounds, SMALL_CALLS)
    for job in line_jobs(wd, np) if importlib.util.find_spec("scipy") else ():
        report(job, rounds, SMALL_CALLS)
    for job in large_jobs(wd, np, shrink):
        report(job, rounds)
    if "cuda:0" in wd.devices() and importlib.util.find_spec("torch"):
        torch = importlib.import_module("torch")
        for job in gpu_jobs(wd, np, torch, shrink):
            report(job, rounds, wait=torch.cuda.synchronize)
        for job in shared_matrix_jobs(wd, torch, shrink):
            report(job, 10 * rounds)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
