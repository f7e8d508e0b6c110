"""Threads, Ctrl-C and child processes."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
import warpdice as wd

CALL = {
    "spots": [100],
    "volatilities": [0.2],
    "dates": {"maturity": 1, "count": 500},
    "contract": {"type": "asian", "strike": 100},
}
GRID = {
    "spot": 100,
    "maturity": 1,
    "alpha": 2,
    "nu": 0.6,
    "beta": 0.5,
    "strikes": [100],
    "grid": {"x": 1000, "y": 1000, "times": 10**6},
}


def hard_buffers():
    rng = np.random.default_rng(1)
    starts = rng.integers(0, 300, 3000)
    return [
        {
            "lower": start,
            "upper": start + rng.integers(1, 60),
            "size": rng.integers(1, 999),
            "alignment": 64,
        }
        for start in starts
    ]


# Each would take hours.
ENDLESS = {
    "life": lambda: wd.Life.soup(128, 0.3, "4/4/5/M", seed=1).step(10**12),
    "paths": lambda: wd.price(CALL, paths=2**36),
    "pde": lambda: wd.price(GRID),
    "pack": lambda: wd.pack(hard_buffers(), time_limit=1e4),
}


@pytest.mark.parametrize("job", ENDLESS)
def test_ctrl_c_from_another_thread_ends_a_long_call(job):
    """That thread runs only if the call has let go of the GIL."""
    timer = threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT))
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        ENDLESS[job]()
    timer.join()
    assert wd.price(CALL, paths=64, seed=1).price > 0


def test_ctrl_c_ends_a_fill_and_gives_its_draws_back():
    out = np.zeros(2**28, np.int32)

    def interrupt():
        while not out[:1000].any():
            pass
        os.kill(os.getpid(), signal.SIGINT)

    rng, watcher = wd.Generator(1, threads=1), threading.Thread(target=interrupt)
    watcher.start()
    with pytest.raises(KeyboardInterrupt):
        rng.negative_binomial(100, 0.5, out=out)
    watcher.join()
    assert not out[-1000:].any()
    assert rng.offset == 0


def test_threads_that_share_a_generator_get_different_draws():
    rng = wd.Generator(1, threads=1)
    with ThreadPoolExecutor(4) as pool:
        parts = list(pool.map(rng.random, [5000] * 200))
    assert np.array_equal(np.sort(np.concatenate(parts)), np.sort(wd.Generator(1).random(10**6)))


def total(rng):
    return rng.gamma(2, size=2**20).sum()


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_children_work_after_the_parent_has_used_its_threads(method):
    children = wd.Generator(1, threads=2).spawn(3)
    expected = [total(child.to("cpu")) for child in children]
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert pool.map_async(total, children).get(timeout=120) == expected


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("device", ["cuda", "opencl"], indirect=True)
def test_a_forked_child_is_told_to_use_spawn_for_a_gpu(device):
    rng = wd.Generator(1, device)
    rng.random(5)
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        with pytest.raises(wd.DeviceError, match="spawn"):
            pool.submit(total, rng).result(timeout=120)
        assert pool.submit(total, wd.Generator(1)).result(timeout=120) == total(wd.Generator(1))


def test_a_program_that_holds_things_exits_quietly(cpu_or_cuda):
    program = f"""
import warpdice as wd
held = wd.Generator(1, "{cpu_or_cuda}").random(9), wd.Life.soup(32, device="{cpu_or_cuda}")
wd.solve_tridiagonal(1, 4, 1, held[0])
wd.price({CALL}, paths=64, device="{cpu_or_cuda}")
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, b"")
