"""The commands of the manual and of --help run, at a smaller size where they would take long."""

import os
import re
import shutil

import numpy as np
import pytest
from support import BIN, ROOT, device_named, output, run
from tools import blocks, call

SMALLER = {
    r"-n 1e[6-9]": "-n 1e5",
    r"--size (256|512)": "--size 64",
    r"--tolerance 0.01": "--tolerance 0.1",
    r"quality crush": "quality smallcrush",
    # Each has a test of its own, which this one is part of or would take hours for.
    r"(?m)^scripts/(test|quality).*": "",
    r"scripts/run": "warpdice",
    # Other people's programs.
    r"\| (RNG_test|dieharder).*": "| head -c 100000 | wc -c | grep 100000",
    r"--film \S+": "--frames film --resolution 32x32",
    # test_window.py drives the window.
    r"(?m)^(warpdice view (?!.*--(png|frames))[^#\n]*)": r"\1 --png window.png ",
    r"mpirun": "mpirun --oversubscribe --allow-run-as-root --mca btl self,vader --mca pml ob1",
}
NEEDS = {
    "warpdice view": (BIN / "warpdice-offscreen.so").exists,
    "warpdice-quality": (BIN / "warpdice-quality").exists,
    "mpirun": lambda: shutil.which("mpirun") and (BIN / "warpdice-mpi.so").exists(),
    "--device opencl": lambda: device_named("opencl")["available"],
}


def commands():
    listed = output("--help").decode().split("ubcommands:")[1].split("\n\n")[0]
    return re.findall(r"^  (\w+)", listed, re.M)


def check_script(script, folder):
    for words, is_there in NEEDS.items():
        if words in script and not is_there():
            pytest.skip(f"{words} cannot run here")
    (folder / "examples").symlink_to(ROOT / "examples")
    np.save(folder / "systems.npy", np.array([1.0, 4, 1, 2]).reshape(4, 1, 1) * np.ones((4, 2, 3)))
    if "view run.recording" in script:
        run("life --size 16 --soup 0.3 --seed 1 --steps 80 --record", folder / "run.recording")
    for pattern, smaller in SMALLER.items():
        script = re.sub(pattern, smaller, script)
    environment = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}"}
    assert call("bash", "-ec", f"{script}\necho done", cwd=folder, env=environment).endswith(
        "done\n"
    )


@pytest.mark.parametrize("name", blocks("sh"))
def test_the_manuals_commands(name, tmp_path):
    check_script(blocks("sh")[name], tmp_path)


@pytest.mark.parametrize("name", commands())
def test_help_has_an_example(name, tmp_path):
    (example,) = re.findall(r"Example:\n  (.*)", output(name, "--help").decode())
    assert example.startswith(f"warpdice {name}")
    check_script(example, tmp_path)


@pytest.mark.parametrize("name", blocks("json"))
def test_the_manuals_jobs(name):
    printed = output("price - --seed 1 -n 4096", input=blocks("json")[name].encode())
    assert float(printed.split()[1].split(b",")[1]) > 0


def test_the_index_lists_every_example():
    listed = set(re.findall(r"\]\(\.\./(examples/.*?)\)", (ROOT / "docs/examples.md").read_text()))
    files = (ROOT / "examples").rglob("*.*")
    assert {str(file.relative_to(ROOT)) for file in files if file.suffix != ".pyc"} == listed
