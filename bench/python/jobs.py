"""Print the Python package's seconds for each call, and NumPy's and PyTorch's, for warpdice-bench.

Arguments: the values in a small call, the values in a large one, the rows of a square tensor,
and the number of rounds.
"""

import importlib
import importlib.util
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType

import numpy as np

Work = Callable[[], object]

SMALL_CALLS = 2000
TENSOR_CALLS = 10


def report(jobs: dict[str, Work], calls: int, rounds: int, wait: Work = lambda: None) -> None:
    """Medians after a warm-up, with the jobs taking turns, as warpdice-bench has it."""
    seconds: dict[str, list[float]] = {job: [] for job in jobs}
    for _ in range(rounds + 1):
        for job, work in jobs.items():
            start = time.perf_counter()
            for _ in range(calls):
                work()
            wait()
            seconds[job].append((time.perf_counter() - start) / calls)
    for job, times in seconds.items():
        print(statistics.median(times[1:]), job)


def tensor_jobs(wd: ModuleType, torch: ModuleType, side: int) -> dict[str, tuple[Work, list[Work]]]:
    """Our way to do each job, and PyTorch's ways."""
    rng, shape = wd.Generator(1, "cuda"), (side, side)
    out = torch.empty(shape, device="cuda")
    halves = torch.empty(shape, device="cuda", dtype=torch.bfloat16)
    row = torch.linspace(0.5, 8, side, device="cuda")
    column = row.reshape(side, 1)
    return {
        "normal f32, a new array": (
            lambda: rng.normal(size=shape, dtype="float32"),
            [lambda: torch.randn(shape, device="cuda")],
        ),
        "normal f32, loc a row and scale a column": (
            lambda: rng.normal(row, column, out=out),
            [lambda: torch.normal(row, column, out=out), lambda: torch.normal(row, column)],
        ),
        "gamma f32, a row of shapes": (
            lambda: rng.gamma(row, out=out),
            [lambda: torch._standard_gamma(row.expand(shape))],  # noqa: SLF001
        ),
        "normal bf16": (lambda: rng.normal(out=halves), [halves.normal_]),
        "normal f32, transposed": (lambda: rng.normal(out=out.T), [out.T.normal_]),
    }


def report_tensors(wd: ModuleType, torch: ModuleType, side: int, rounds: int) -> None:
    for job, (ours, theirs) in tensor_jobs(wd, torch, side).items():
        ways = {f"tensor {job}": ours}
        ways |= {f"PyTorch {way} tensor {job}": work for way, work in enumerate(theirs)}
        report(ways, TENSOR_CALLS, rounds, torch.cuda.synchronize)


def main(small: int, large: int, side: int, rounds: int) -> None:
    sys.path.insert(0, str(Path(__file__).parents[1] / "python"))
    wd = importlib.import_module("warpdice")
    ours, theirs = wd.Generator(1, threads=1), np.random.default_rng(1)
    out, shapes = np.empty(small), np.full(small, 2.0)
    on_cpu: dict[str, Work] = {
        "cpu, a new array": lambda: ours.gamma(2.0, size=small),
        "cpu, into out": lambda: ours.gamma(2.0, out=out),
        "cpu, an array of shapes": lambda: ours.gamma(shapes),
    }
    report(on_cpu, SMALL_CALLS, rounds)
    for shape in (2, 0.3):
        race: dict[str, Work] = {
            f"gamma({shape})": partial(ours.gamma, shape, size=large),
            f"NumPy gamma({shape})": partial(theirs.standard_gamma, shape, size=large),
        }
        report(race, 1, rounds)
    if "cuda:0" not in wd.devices():
        return
    gpu = wd.Generator(1, "cuda")
    on_gpu: dict[str, Work] = {"cuda, a new array": lambda: gpu.gamma(2.0, size=small)}
    if importlib.util.find_spec("torch"):
        torch = importlib.import_module("torch")
        report_tensors(wd, torch, side, rounds)
        tensor = torch.from_dlpack(gpu.random(small))
        on_gpu["cuda, into a tensor"] = lambda: gpu.gamma(2.0, out=tensor)
    report(on_gpu, SMALL_CALLS, rounds, gpu.random(1).synchronize)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
