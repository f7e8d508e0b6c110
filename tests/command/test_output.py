"""A file appears whole or not at all, and a closed pipe ends the run quietly."""

import resource
import signal
import subprocess

import pytest
from support import command, output, refusal

NORMAL = "sample normal --seed 1 --device cpu"


@pytest.fixture
def old_file(tmp_path):
    path = tmp_path / "values.csv"
    path.write_text("old")
    yield path
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_the_old_file(old_file, stop):
    with subprocess.Popen(
        command(f"{NORMAL} -n 3e8 --verbose -o", old_file),
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL),
    ) as process:
        # Only three pieces are in flight, so by the fifth some are in the file.
        fills = (line for line in process.stderr if b"fill normal" in line)
        for _ in range(5):
            next(fills)
        process.send_signal(stop)
        assert process.wait(60) == -stop


def test_a_write_that_fails_half_way_leaves_the_old_file(old_file):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5_000_000, 5_000_000))

    message = refusal(f"{NORMAL} -n 1e7 -o", old_file, status=1, preexec_fn=limit_file_size)
    assert "values.csv': File too large" in message


def test_a_job_too_large_for_the_disk_is_refused_at_once(old_file):
    assert "No space left" in refusal(f"{NORMAL} -n 1e18 -o", old_file, status=1)


def test_a_full_device_is_an_error():
    assert "No space left" in refusal(f"{NORMAL} -n 1e7 --format csv -o /dev/full", status=1)


def test_a_missing_folder_is_named(tmp_path):
    assert "No such file" in refusal(f"{NORMAL} -n 1 -o", tmp_path / "no" / "x.npy", status=1)


def test_a_file_is_replaced(tmp_path):
    path = tmp_path / "with space.csv"
    path.write_text("old" * 1000)
    output(f"{NORMAL} -n 3 -o", path)
    assert path.read_bytes() == output(f"{NORMAL} -n 3")


@pytest.mark.parametrize("line", [f"{NORMAL} -n 1e18", "bits --seed 1"])
def test_a_closed_pipe_ends_the_run_quietly(line):
    with subprocess.Popen(command(line), stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert len(process.stdout.read(3_000_000)) == 3_000_000
        process.stdout.close()
        assert process.wait(60) == 0
        assert process.stderr.read() == b""
