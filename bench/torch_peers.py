"""Print PyTorch's values a second on the first GPU, one job a line. warpdice-bench runs this.

Arguments: the number of values, and the number of rounds.
"""

import importlib.util
import statistics
import sys
from collections.abc import Callable
from functools import partial

if importlib.util.find_spec("torch") is None:
    sys.exit(1)

import torch


def median_seconds(work: Callable[[], object], rounds: int) -> float:
    """Time the work between two events, each time behind an untimed run, as warpdice-bench does."""
    seconds = []
    for _ in range(rounds):
        start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        work()
        start.record()
        work()
        stop.record()
        stop.synchronize()
        seconds.append(float(start.elapsed_time(stop)) / 1e3)
    return statistics.median(seconds)


def main() -> None:
    """Run each job, and count the fastest way to do it."""
    count, rounds = int(sys.argv[1]), int(sys.argv[2])

    def report(job: str, *ways: Callable[[], object]) -> None:
        print(max(count / median_seconds(way, rounds) for way in ways), job)

    for name, dtype in (("f32", torch.float32), ("f64", torch.float64)):
        values = torch.empty(count, device="cuda", dtype=dtype)
        report(f"uniform {name}", values.uniform_)
        report(f"normal {name}", values.normal_)
        report(f"exponential {name}", values.exponential_)
        for shape in (2, 0.3):
            values.fill_(shape)
            # The kernel under torch.distributions.Gamma, without its scaling and clamping passes.
            gamma = torch._standard_gamma  # noqa: SLF001
            one_shape = values[:1].expand(count)
            report(f"gamma({shape}) {name}", partial(gamma, values), partial(gamma, one_shape))


if __name__ == "__main__":
    main()
