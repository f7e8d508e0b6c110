"""Print the input values a second of tensor operations on the first GPU, for warpdice-bench.

Arguments: the number of values of the largest jobs, and the number of rounds.
"""

import importlib
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

torch = importlib.import_module("torch")
warpdice = importlib.import_module("warpdice")
wt = importlib.import_module("warpdice.torch")

Work = Callable[[], object]
COUNT, ROUNDS = int(sys.argv[1]), int(sys.argv[2])


def seconds(work: Work) -> float:
    """Time one call and the wait for it, behind an untimed one."""
    work()
    torch.cuda.synchronize()
    start = time.perf_counter()
    work()
    torch.cuda.synchronize()
    return time.perf_counter() - start


def race(job: str, values: int, ours: Work, **peers: Work) -> None:
    """Print the median rate of each contender. They take turns."""
    works = {job: ours} | {f"{job}: {peer}": work for peer, work in peers.items()}
    times = [[seconds(work) for work in works.values()] for _ in range(ROUNDS)]
    for name, own in zip(works, zip(*times, strict=True), strict=True):
        print(values / statistics.median(own), name, flush=True)


def elementwise(key: Any) -> None:
    """Race against a copy that moves as many bytes."""
    for name, dtype in (("bf16", torch.bfloat16), ("f32", torch.float32)):
        x = torch.randn(COUNT, device="cuda", dtype=dtype)
        theirs = partial(torch.nn.functional.dropout, x, 0.1)
        race(
            f"dropout {name}", COUNT, partial(wt.dropout, key, x, 0.1), copy=x.clone, PyTorch=theirs
        )
    halves = torch.empty(COUNT * 3 // 2, device="cuda", dtype=torch.bfloat16)
    for name, dtype in (("bf16", torch.bfloat16), ("f16", torch.float16)):
        ours = partial(wt.stochastic_round, key, x, dtype)
        race(f"stochastic_round f32 to {name}", COUNT, ours, copy=halves.clone)


def sampled(logits: Any, draws: int = 1) -> Any:
    """Draw as PyTorch's users do."""
    return torch.multinomial(torch.softmax(logits, -1), draws, replacement=draws > 1)


def categorical(key: Any) -> None:
    """Race draws from logits, and by weights."""
    for rows, columns in ((1, 131072), (256, 131072), (COUNT // 256, 64)):
        logits = torch.randn(rows, columns, device="cuda")
        ours = partial(wt.categorical, key, logits=logits)
        race(
            f"logits f32, {rows} x {columns}",
            logits.numel(),
            ours,
            PyTorch=partial(sampled, logits),
        )
    count = COUNT // 64
    logits = torch.randn(count, device="cuda")
    ours = partial(wt.categorical, key, logits=logits, size=count)
    race(
        f"logits f32, {count} draws from as many",
        count,
        ours,
        PyTorch=partial(sampled, logits, count),
    )
    p = torch.softmax(logits, 0)
    for wanted, replace in ((count, True), (1000, False)):
        ours = partial(warpdice.Generator(1).choice, count, wanted, replace, p)
        job = (
            f"choice of {wanted} by {count} weights, {'with' if replace else 'without'} replacement"
        )
        race(job, count, ours, PyTorch=partial(torch.multinomial, p, wanted, replace))


if __name__ == "__main__":
    elementwise(wt.key(1, device="cuda"))
    categorical(wt.key(1, device="cuda"))
