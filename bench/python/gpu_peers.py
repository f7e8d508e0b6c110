"""Print PyTorch's and CuPy's values a second on the first GPU, one job a line, for warpdice-bench.

Arguments: the group of jobs (fills or strings), the number of values, and the number of rounds.
"""

import importlib
import importlib.util
import statistics
import sys
from collections.abc import Callable, Iterator
from functools import partial
from types import ModuleType

Work = Callable[[], object]
Jobs = Iterator[tuple[str, list[Work]]]
Peer = tuple[str, str, Callable[[ModuleType, int], Jobs], Callable[[ModuleType, Work], float]]


def torch_seconds(torch: ModuleType, work: Work) -> float:
    """Time the work between two events, behind an untimed run, as warpdice-bench does."""
    start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    work()
    start.record()
    work()
    stop.record()
    stop.synchronize()
    return float(start.elapsed_time(stop)) / 1e3


def cupy_seconds(cupy: ModuleType, work: Work) -> float:
    """Do the same with CuPy's events."""
    start, stop = cupy.cuda.Event(), cupy.cuda.Event()
    work()
    start.record()
    work()
    stop.record()
    stop.synchronize()
    return float(cupy.cuda.get_elapsed_time(start, stop)) / 1e3


def torch_jobs(torch: ModuleType, count: int) -> Jobs:
    """Yield each job with the ways to do it."""
    for name, dtype in (("f32", torch.float32), ("f64", torch.float64)):
        values = torch.empty(count, device="cuda", dtype=dtype)
        yield f"uniform {name}", [values.uniform_]
        yield f"normal {name}", [values.normal_]
        yield f"exponential {name}", [values.exponential_]
        for shape in (2, 0.3):
            values.fill_(shape)
            # The kernel under torch.distributions.Gamma, without its scaling and clamping passes.
            gamma = torch._standard_gamma  # noqa: SLF001
            ways: list[Work] = [partial(gamma, values), partial(gamma, values[:1].expand(count))]
            yield f"gamma({shape}) {name}", ways
    fifty, probabilities = (torch.full((count,), value, device="cuda") for value in (50.0, 0.3))
    yield "poisson(50)", [partial(torch.poisson, fifty)]
    yield "binomial(50, 0.3)", [partial(torch.binomial, fifty, probabilities)]
    integers = torch.empty(count, device="cuda", dtype=torch.int32)
    yield "integers(1000) i32", [partial(integers.random_, 1000)]
    yield "permutation i32", [partial(torch.randperm, count, out=integers)]


def torch_strings(torch: ModuleType, count: int) -> Jobs:
    """Yield the job of printable bytes with the ways to do it."""
    text = torch.empty(count, device="cuda", dtype=torch.uint8)
    yield (
        "bytes",
        [partial(torch.randint, 33, 127, (count,), out=text), partial(text.random_, 33, 127)],
    )


def cupy_jobs(cupy: ModuleType, count: int) -> Jobs:
    """Yield each job with the ways to do it: every bit generator, and the older interface."""
    engines = (cupy.random.XORWOW, cupy.random.Philox4x3210, cupy.random.MRG32k3a)
    sources = [cupy.random.Generator(engine(1)) for engine in engines]
    sources.append(cupy.random.RandomState(1))
    yield "beta(2, 3) f64", [partial(source.beta, 2.0, 3.0, size=count) for source in sources]


def main() -> None:
    """Run each job of each peer that is installed, and count the fastest way to do it."""
    count, rounds = int(sys.argv[2]), int(sys.argv[3])
    groups: dict[str, list[Peer]] = {
        "fills": [
            ("PyTorch", "torch", torch_jobs, torch_seconds),
            ("CuPy", "cupy", cupy_jobs, cupy_seconds),
        ],
        "strings": [("PyTorch", "torch", torch_strings, torch_seconds)],
    }
    for peer, name, jobs, seconds in groups[sys.argv[1]]:
        if importlib.util.find_spec(name) is None:
            continue
        module = importlib.import_module(name)
        for job, ways in jobs(module, count):
            times = [statistics.median(seconds(module, way) for _ in range(rounds)) for way in ways]
            print(count / min(times), peer, job, flush=True)


if __name__ == "__main__":
    main()
