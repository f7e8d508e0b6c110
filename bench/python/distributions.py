"""Print values a second for each distribution beside NumPy's and CuPy's, for warpdice-bench.

Arguments: the values in a call on one core and on the GPU, the number of rounds, and the jobs, such
as "gamma(2)". Every call makes a new array of f64 or i64, and a peer counts by its fastest way.
"""

import ast
import contextlib
import importlib
import importlib.util
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

Work = Callable[[], Any]

# These take fewer parameters, and are faster where they fit.
STANDARD = {"uniform": "random", "cauchy": "standard_cauchy"}


def ways(sources: list[Any], name: str, given: list[Any], size: int) -> list[Work]:
    """The calls that work, and that draw from this distribution."""
    found: list[Work] = []
    for source in sources:
        for method in (name, STANDARD.get(name, f"standard_{name}")):
            with contextlib.suppress(AttributeError, TypeError, NotImplementedError):
                getattr(source, method)(*given, size=1)
                found.append(partial(getattr(source, method), *given, size=size))
    return found


def race(job: str, contenders: dict[str, list[Work]], rounds: int, wait: Work) -> None:
    """Medians after a warm-up, with the calls taking turns, as warpdice-bench has it."""
    seconds: dict[Work, list[float]] = {way: [] for own in contenders.values() for way in own}
    sizes = {way: way().size for way in seconds}
    for _ in range(rounds):
        for way, times in seconds.items():
            wait()
            start = time.perf_counter()
            way()
            wait()
            times.append(time.perf_counter() - start)
    for contender, own in contenders.items():
        rate = max(sizes[way] / statistics.median(seconds[way]) for way in own)
        print(rate, contender, job, flush=True)


def main(on_core: int, on_gpu: int, rounds: int, jobs: list[str]) -> None:
    sys.path.insert(0, str(Path(__file__).parents[1] / "python"))
    wd = importlib.import_module("warpdice")
    places: list[tuple[str, Any, str, list[Any], int, Work]] = [
        ("cpu", wd.Generator(1, threads=1), "NumPy", [np.random.default_rng(1)], on_core, time.time)
    ]
    if on_gpu and "cuda:0" in wd.devices() and importlib.util.find_spec("cupy"):
        cupy = importlib.import_module("cupy")
        engines = (cupy.random.XORWOW, cupy.random.Philox4x3210)
        sources = [
            *(cupy.random.Generator(make(1)) for make in engines),
            cupy.random.RandomState(1),
        ]
        wait = cupy.cuda.Device().synchronize
        places.append(("cuda", wd.Generator(1, "cuda"), "CuPy", sources, on_gpu, wait))
    for place, ours, peer, sources, values, wait in places:
        for job in jobs:
            name, _, text = job.partition("(")
            given = ast.literal_eval(f"[{text[:-1]}]".replace("inf", "1e999"))
            size = values // max((len(one) for one in given if isinstance(one, list)), default=1)
            if theirs := ways(sources, name, given, size):
                own = partial(getattr(ours, name), *given, size=size)
                race(job, {place: [own], peer: theirs}, rounds, wait)


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]), sys.argv[4:])
