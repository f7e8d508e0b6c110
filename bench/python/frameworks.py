"""Print the seconds of warpdice.torch, warpdice.jax and their peers, for warpdice-bench.

Arguments: the number of rounds, and the power of two by which the large jobs shrink. Each line has
the seconds of a call, the contender, the job and its values.
"""

import importlib
import importlib.util
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

Work = Callable[[], object]
# The name, the values, the peer, our way and the peer's.
Job = tuple[str, int, str, Work, Work]

SMALL = 1024
STEPS = 10_000


def report(
    job: Job,
    rounds: int,
    calls: int,
    wait: Callable[[object], object],
    *,
    waits_for_each: bool = False,
) -> None:
    """Medians after a warm-up, with the contenders taking turns."""
    name, values, peer, ours, theirs = job
    seconds: dict[str, list[float]] = {"warpdice": [], peer: []}
    for _ in range(rounds + 1):
        for times, work in zip(seconds.values(), (ours, theirs), strict=True):
            start = time.perf_counter()
            for call in range(calls):
                result = work()
                if waits_for_each or call == calls - 1:
                    wait(result)
            times.append((time.perf_counter() - start) / calls)
    for contender, times in seconds.items():
        print(statistics.median(times[1:]), contender, name, values, flush=True)


def small_torch_jobs(torch: Any, wt: Any) -> Iterator[Job]:
    key = wt.key(1, device="cuda")
    shapes, out = torch.full((SMALL,), 2.0, device="cuda"), torch.empty(SMALL, device="cuda")
    gamma = torch._standard_gamma
    yield (
        "normal",
        SMALL,
        "PyTorch",
        lambda: wt.normal(key, size=SMALL),
        lambda: torch.randn(SMALL, device="cuda"),
    )
    yield "normal in place", SMALL, "PyTorch", lambda: wt.normal_(key, out), out.normal_
    yield (
        "gamma of a tensor",
        SMALL,
        "PyTorch",
        lambda: wt.gamma(key, shapes),
        lambda: gamma(shapes),
    )
    yield (
        "normal of tensors",
        SMALL,
        "PyTorch",
        lambda: wt.normal(key, shapes, shapes),
        lambda: torch.normal(shapes, shapes),
    )


def plain_fill(wd: Any, torch: Any, name: str, given: tuple[float, ...], count: int) -> Work:
    """The C++ fill of a contiguous array, with its seed on the host."""
    draw, out = getattr(wd.Generator(1, "cuda"), name), torch.empty(count, device="cuda")
    return lambda: draw(*given, out=out)


FILLS = {"uniform": (), "normal": (), "gamma": (2.0,), "beta": (2.0, 3.0)}


def large_torch_jobs(wd: Any, torch: Any, wt: Any, count: int) -> Iterator[Job]:
    key = wt.key(1, device="cuda")
    for name, given in FILLS.items():
        draw = partial(getattr(wt, name), key, *given, size=count)
        yield f"torch fill, {name}", count, "fill", draw, plain_fill(wd, torch, name, given, count)
    whole = plain_fill(wd, torch, "normal", (), count)
    placed = torch.float32, key.device
    for width, columns in ((4096, 16384), (2048, 8192), (1250, 10000), (256, 1024)):
        arguments = key, None, None, [0.0, 1.0], [count // width, width], *placed
        draw = partial(torch.ops.warpdice.normal, *arguments, width, [columns, 1])
        yield f"column shard, {width} of {columns}", count, "fill", draw, whole
    for high in (4.1, 100.0):
        shapes = wt.uniform(key, 0.1, high, size=count)
        slopes = partial(torch.ops.warpdice.gamma_by_shape, key, shapes, None, [0, 1.0], [count])
        yield (
            f"gamma's gradient, shapes up to {high}",
            count,
            "PyTorch",
            partial(slopes, *placed, 0, []),
            partial(torch._standard_gamma_grad, shapes, wt.gamma(key, shapes)),
        )


def large_jax_jobs(wd: Any, torch: Any, jax: Any, wj: Any, count: int) -> Iterator[Job]:
    key = wj.key(1, device="cuda")
    for name, given in FILLS.items():
        draw = partial(jax.jit(lambda k, n=name, g=given: getattr(wj, n)(k, *g, size=count)), key)
        yield f"jax fill, {name}", count, "fill", draw, plain_fill(wd, torch, name, given, count)


def solver_jobs(jax: Any, wj: Any, systems: int) -> Iterator[Job]:
    """The gradient is that of a sum of squares, by all four arrays."""

    def jax_solve(lower: Any, diag: Any, upper: Any, rhs: Any) -> Any:
        return jax.lax.linalg.tridiagonal_solve(lower, diag, upper, rhs[..., None])[..., 0]

    def gradient_of(solve: Callable[..., Any]) -> Any:
        return jax.grad(lambda *arrays: (solve(*arrays) ** 2).sum(), (0, 1, 2, 3))

    for bits in (32, 64):
        lower, diag, upper, rhs = wj.uniform(
            wj.key(1), size=(4, systems, 256), dtype=f"float{bits}"
        )
        # JAX requires zeros in the unused places.
        arrays = lower.at[:, 0].set(0), diag + 3, upper.at[:, -1].set(0), rhs
        for job, transform in (("solve", lambda solve: solve), ("gradient", gradient_of)):
            ours, theirs = (
                partial(jax.jit(transform(solve)), *arrays)
                for solve in (wj.solve_tridiagonal, jax_solve)
            )
            yield f"jax tridiagonal f{bits}, {job}", rhs.size, "JAX", ours, theirs


def scan_jobs(jax: Any, wj: Any) -> Iterator[Job]:
    cpu = jax.devices("cpu")[0]

    def scan(module: Any, draw: Callable[[Any], Any], *, splits: bool) -> Work:
        def step(carry: Any, number: Any) -> Any:
            key, total = carry
            key, own = module.split(key) if splits else (key, module.fold_in(key, number))
            return (key, total + draw(own)), None

        def run(key: Any) -> Any:
            (_, total), _ = jax.lax.scan(step, (key, jax.numpy.zeros(16)), jax.numpy.arange(STEPS))
            return total

        return partial(jax.jit(run), jax.device_put(module.key(1), cpu))

    for how in ("fold_in", "split"):
        ours = scan(wj, lambda key: wj.normal(key, size=16), splits=how == "split")
        theirs = scan(jax.random, lambda key: jax.random.normal(key, (16,)), splits=how == "split")
        yield f"cpu scan, {how} and 16 normals", 16 * STEPS, "JAX", ours, theirs


def main(rounds: int, shrink: int) -> None:
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    sys.path.insert(0, str(Path(__file__).parents[1] / "python"))
    wd = importlib.import_module("warpdice")
    found = {
        name: (importlib.import_module(name), importlib.import_module(f"warpdice.{name}"))
        for name in ("jax", "torch")
        if importlib.util.find_spec(name) and (name == "jax" or "cuda:0" in wd.devices())
    }
    if "jax" in found:
        for job in scan_jobs(*found["jax"]):
            report(job, rounds, 1, found["jax"][0].block_until_ready)
    if "torch" not in found:
        return
    torch, count = found["torch"][0], 2 ** (28 - shrink)

    def wait(result: Any) -> None:
        getattr(result, "block_until_ready", torch.cuda.synchronize)()

    for job in small_torch_jobs(*found["torch"]):
        report((f"small, {job[0]}", *job[1:]), rounds, 1000, wait, waits_for_each=True)
        report((f"small and queued, {job[0]}", *job[1:]), rounds, 1000, wait)
    for job in large_torch_jobs(wd, *found["torch"], count):
        report(job, rounds, 30, wait)
    if "jax" not in found:
        return
    jax, wj = found["jax"]
    for job in large_jax_jobs(wd, torch, jax, wj, count):
        report(job, rounds, 30, wait)
    with jax.enable_x64(True):
        for job in solver_jobs(jax, wj, 2**16 >> shrink):
            report(job, rounds, 30, jax.block_until_ready)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
