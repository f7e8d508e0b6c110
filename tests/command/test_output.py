"""A file appears complete or not at all, and no output destroys or exposes other data."""

import json
import os
import resource
import shutil
import signal
import subprocess

import pytest
from support import BIN, ROOT, command, output, refusal, run

NORMAL = "sample normal --seed 1 --device cpu"
SOUP = "life --size 8 --soup 0.3 --seed 1"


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


def shell(script, folder):
    environment = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}"}
    return subprocess.run(
        ["bash", "-o", "pipefail", "-c", script],
        cwd=folder,
        env=environment,
        capture_output=True,
        timeout=120,
    )


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture
def inputs(tmp_path):
    examples = ROOT / "examples"
    shutil.copy(examples / "spline.csv", tmp_path / "a.csv")
    shutil.copy(examples / "buffers.csv", tmp_path / "b.csv")
    shutil.copy(examples / "smoothing.json", tmp_path / "program.txt")
    shutil.copy(examples / "pricing/asian.json", tmp_path / "job.svg")
    shutil.copy(examples / "life/glider-4555.rle3", tmp_path / "p.rle3")
    run("bits --seed 1 -n 0 --save-state s", cwd=tmp_path)
    (tmp_path / "link.csv").symlink_to("a.csv")
    (tmp_path / "hard.csv").hardlink_to(tmp_path / "a.csv")
    (tmp_path / "dangling.csv").symlink_to("x.csv")
    (tmp_path / "here").symlink_to(".")
    return tmp_path


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("tridiag a.csv -o a.csv", "would replace the input"),
        ("tridiag a.csv -o link.csv", "would replace the input"),
        ("tridiag a.csv -o hard.csv", "would replace the input"),
        ("tridiag - -o a.csv < a.csv", "would replace the input"),
        ("tridiag a.csv >> a.csv", "standard output"),
        ("pack b.csv -o here/b.csv", "would replace the input"),
        ("plan program.txt -o ./program.txt", "would replace the input"),
        ("price job.svg --plot job.svg", "would replace the input"),
        ("bits --state s -n 1 -o s --format bin", "would replace --state"),
        ("bits --state s -n 1 -o x.bin --save-state /dev/fd/3 3>>s", "would replace --state"),
        ("bits -n 1 -o x.bin --save-state ./x.bin", "must differ"),
        ("bits -n 1 --save-state -", "would mix"),
        ("sample normal -n 9 --plot x.svg -o here/x.svg --format csv", "must differ"),
        (f"{SOUP} --steps 1 --stats x.csv -o ./x.csv", "must differ"),
        (f"{SOUP} --steps 1 --stats x.csv -o dangling.csv", "must differ"),
        (f"{SOUP} --steps 1 --stats -o /dev/fd/3 3>&1", "must differ"),
        (f"{SOUP} --steps 1 --stats -o b.csv >> b.csv", "must differ"),
        (f"{SOUP} --steps 1 --stats --format rle3", "must differ"),
        (f"{SOUP} --steps 1 --stats x.csv -o /dev/fd/3 3>&-", "not open"),
        ("life p.rle3 --steps 1 -o p.rle3 --format vox", "another format"),
        ("life p.rle3 --steps 1 --record p.rle3 --force", "another format"),
    ],
)
def test_no_output_replaces_an_input_or_another_output(inputs, line, words):
    before = files_in(inputs)
    done = shell(f"warpdice {line}", inputs)
    assert (done.returncode, done.stdout) == (2, b"")
    assert words in done.stderr.decode()
    assert files_in(inputs) == before


def test_a_pattern_is_updated_in_its_own_format(inputs):
    expected = output("life p.rle3 --steps 5 -o -", cwd=inputs)
    run("life p.rle3 --steps 5 -o ./p.rle3 --stats /dev/null --record /dev/null", cwd=inputs)
    assert (inputs / "p.rle3").read_bytes() == expected


@pytest.mark.parametrize(
    "line",
    [
        "bits --state s -n 3e6 --offset 3 --save-state s",
        "bits --engine warp --seed 1 -n 3.2e6 --save-state s",
        "bits --engine mt19937 --seed 1 -n 3e6 --save-state s",
        "sample normal -n 1e6 --seed 1 -o - --plot x.svg",
        f"{SOUP} --steps 3e4 --stats -o x.rle3 --plot x.svg",
    ],
)
def test_a_closed_pipe_changes_no_other_output(inputs, line):
    before = files_in(inputs)
    assert shell(f"warpdice {line} | head -c 9", inputs).returncode == 0
    after = files_in(inputs)
    assert after != before
    (inputs / "s").write_bytes(before["s"])
    run(line, cwd=inputs)
    assert files_in(inputs) == after


def test_a_closed_pipe_ends_a_huge_job_that_it_can_skip(inputs):
    script = f"warpdice {SOUP} --steps 1e15 --stats | head -c 9 && "
    script += "warpdice bits --state s --save-state s -n 1e18 | head -c 9"
    assert shell(script, inputs).returncode == 0
    assert output("bits --state s -n 4", cwd=inputs) == output("bits --seed 1 --offset 1e18 -n 4")


def test_a_closed_pipe_hides_no_failure(tmp_path):
    (tmp_path / "a.csv").write_text("lower,diag,upper,rhs\n" + "0,0,0,1\n" * 100000)
    assert shell("warpdice tridiag a.csv | head -c 9", tmp_path).returncode == 1


def test_json_has_null_for_an_unknown_without_a_value():
    done = run("tridiag - --json", input=b"lower,diag,upper,rhs\n0,0,0,1\n", status=1)
    assert json.loads(done.stdout)["values"] == [None]


@pytest.mark.parametrize("closed", ["2>&-", "<&- 2>&-", ">&- 2>&-"])
@pytest.mark.parametrize("target", ["-o x.bin", "-o /dev/fd/3 --format bin 3>x.bin"])
def test_messages_never_land_in_the_data(tmp_path, closed, target):
    assert (
        shell(f"warpdice sample normal -n 4 --verbose {target} {closed}", tmp_path).returncode == 0
    )
    assert (tmp_path / "x.bin").stat().st_size == 32


def test_a_closed_standard_output_is_an_error(tmp_path):
    assert shell(f"warpdice {NORMAL} -n 4 >&-", tmp_path).returncode == 1


@pytest.mark.parametrize(
    "target", ["/dev/fd/3 3>>log", "/proc/self/fd/3 3>>log", "/dev/stderr 2>>log", "link >>log"]
)
def test_an_open_descriptor_is_appended_to(tmp_path, target):
    (tmp_path / "log").write_bytes(b"old\n")
    (tmp_path / "link").symlink_to("/dev/stdout")
    assert shell(f"warpdice {NORMAL} -n 2 --format csv -o {target}", tmp_path).returncode == 0
    assert (tmp_path / "log").read_bytes() == b"old\n" + output(f"{NORMAL} -n 2")


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1", "/dev/fd/3 3>&1"])
@pytest.mark.parametrize(
    "line",
    [
        f"{SOUP} --steps 1 -o",
        f"{SOUP} --steps 1 --stats",
        f"{NORMAL} -n 99 --check -o",
        f"plan {ROOT}/examples/smoothing.json --json -o",
    ],
)
def test_every_name_of_standard_output_is_like_a_dash(tmp_path, line, name):
    assert shell(f"warpdice {line} {name}", tmp_path).stdout == output(line, "-")
