"""Threads, Ctrl-C and child processes."""

import multiprocessing
import os
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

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


# Each would take from ten seconds to a minute, and touches little memory before it is stopped.
LONG = {
    "multivariate_normal": lambda rng: rng.multivariate_normal(np.zeros(2000), np.eye(2000), 10**5),
    "its factor": lambda rng: rng.multivariate_normal(np.zeros(5000), np.eye(5000) + 1),
    "dirichlet": lambda rng: rng.dirichlet(np.full(10**5, 0.5), 5000),
    "permutation": lambda rng: rng.permutation(4 * 10**8),
}


@pytest.mark.parametrize("job", LONG)
def test_ctrl_c_ends_a_fill_of_rows_and_gives_its_draws_back(job):
    rng = wd.Generator(1, threads=1)
    timer = threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT))
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        LONG[job](rng)
    timer.join()
    # A call that ran to its end would have kept its draws.
    assert rng.offset == 0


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


def test_each_thread_gets_its_own_errors(device):
    def misdirected(scale):
        rng, scales, count = wd.Generator(1, device, threads=1), np.full(1000, scale), 0
        for _ in range(200):
            try:
                rng.normal(0, scales)
                count += scale < 0
            except ValueError:
                count += scale > 0
        return count

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(misdirected, [1.0, -1.0, 2.0, -2.0])) == [0] * 4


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


def run_program(program, **environment):
    done = subprocess.run(
        [sys.executable, "-W", "ignore", "-c", program],
        capture_output=True,
        timeout=120,
        env=os.environ | environment,
    )
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout.decode().strip()


def test_a_child_forked_during_another_threads_step_does_not_hang():
    program = """
import os, threading, time, warpdice as wd
life = wd.Life.soup(64, 0.3, "4/4/5/M", seed=1)
threading.Thread(target=life.step, args=(10**12,), daemon=True).start()
time.sleep(0.3)
if os.fork() == 0:
    wd.Life.soup(32, seed=1).step(3)
    try:
        life.step(1)
    except (RuntimeError, ValueError) as error:
        print("refused:", error, flush=True)
    os._exit(0)
assert os.wait()[1] == 0
"""
    assert "fork" in run_program(program)


@pytest.mark.parametrize("device", ["opencl"], indirect=True)
def test_a_child_of_a_parent_that_only_looked_for_devices_is_refused_opencl(device):
    program = """
import os, warpdice as wd
wd.Generator(1, "auto"), wd.devices()
if os.fork() == 0:
    try:
        wd.Generator(1, "opencl").random(5)
    except wd.DeviceError as error:
        print(error, flush=True)
    os._exit(0)
assert os.wait()[1] == 0
"""
    assert "spawn" in run_program(program)


@pytest.mark.parametrize("call", ["rng.gamma(2, size=10**4)", "life.step(10**12)"])
def test_python_exits_while_a_daemon_thread_is_inside_a_call(call):
    program = f"""
import threading, time, warpdice as wd
rng, life = wd.Generator(1), wd.Life.soup(64, 0.3, "4/4/5/M", seed=1)
def work():
    while True:
        {call}
threading.Thread(target=work, daemon=True).start()
time.sleep(0.2)
"""
    for _ in range(3):
        run_program(program)


def test_the_module_needs_no_newer_openmp_than_pytorch_ships():
    """PyTorch 2.5 and 2.6 load a libgomp of their own, which stops at OpenMP 4.5."""
    module = Path(wd._core.__file__).read_bytes()  # noqa: SLF001
    needed = {tuple(map(int, found)) for found in re.findall(rb"\0G?OMP_(\d)\.(\d)", module)}
    assert max(needed) <= (4, 5)


def test_auto_passes_over_a_gpu_that_cannot_load_the_kernels(cuda):
    """These settings break NVIDIA's OpenCL too, so the job is one that has no OpenCL back end."""
    program = """
import warpdice as wd
life = wd.Life.soup(32, seed=1, device="auto")
life.step(2)
print(life.device, "cuda" in wd.Generator(1, "auto").device)
"""
    assert run_program(program, CUDA_FORCE_PTX_JIT="1", CUDA_DISABLE_PTX_JIT="1") == "cpu False"


def test_a_program_that_holds_things_exits_quietly(cpu_or_cuda):
    program = f"""
import warpdice as wd
held = wd.Generator(1, "{cpu_or_cuda}").random(9), wd.Life.soup(32, device="{cpu_or_cuda}")
wd.solve_tridiagonal(1, 4, 1, held[0])
wd.price({CALL}, paths=64, device="{cpu_or_cuda}")
"""
    run_program(program)
