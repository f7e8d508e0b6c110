"""The command that pip installs, which is inside the package's compiled module."""

import os
import signal
import subprocess
import sys

import warpdice
from support import ROOT, output

SCRIPT = f"""import sys
sys.path.append({str(ROOT / "python")!r})
import _warpdice_command
sys.exit(_warpdice_command.main())"""


def start(*words, **options):
    return subprocess.Popen(
        [sys.executable, "-c", SCRIPT, *words],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        **options,
    )


def test_it_gives_the_program_s_output_and_takes_any_file_name(tmp_path):
    job = "sample gamma --shape 2 -n 5 --seed 1"
    name = os.fsdecode(b"caf\xe9 1.csv")
    with start(*job.split(), "-o", name, cwd=tmp_path) as process:
        assert process.wait() == 0
    assert (tmp_path / name).read_bytes() == output(job)
    with start("--version") as process:
        assert process.communicate()[0].decode().strip() == f"warpdice {warpdice.__version__}"


def test_bad_usage_has_its_status_and_no_traceback():
    with start("sample", "gamma", "--shape", "-1", "-n", "1") as process:
        message = process.communicate()[1].decode()
    assert process.returncode == 2
    assert message.startswith("warpdice: gamma: shape must be")


def test_ctrl_c_ends_it():
    with start("bits", "--seed", "1") as process:
        process.stdout.read(100)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == -signal.SIGINT
        assert process.stderr.read() == b""
