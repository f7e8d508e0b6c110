"""The wheels in dist/, in empty environments. scripts/slow-checks builds them, and runs this."""

import re
import zipfile

import pytest
from installed import APART, check_package, run_python
from support import ROOT
from tools import call

(VERSION,) = re.findall(r'"([\d.]+)"', (ROOT / "include/warpdice/version.hpp").read_text())


def wheel_for(python):
    tag = "cp311-cp311" if python == "3.11" else "cp312-abi3"
    return ROOT / f"dist/warpdice-{VERSION}-{tag}-manylinux_2_28_x86_64.whl"


def install(folder, python, *requirements):
    """A virtual environment, which has none of conda's libraries beside it."""
    call(
        "micromamba",
        "create",
        "-y",
        "-c",
        "conda-forge",
        "-p",
        folder / "base",
        f"python={python}",
        "uv",
    )
    call(folder / "base/bin/python", "-m", "venv", folder / "venv", env=APART)
    call(folder / "base/bin/uv", "pip", "install", "-p", folder / "venv", *requirements, env=APART)
    return folder / "venv"


@pytest.mark.parametrize("python", ["3.11", "3.12", "3.14"])
def test_the_main_job_needs_only_numpy(python, tmp_path):
    venv = install(tmp_path, python, wheel_for(python))
    installed = {path.name.split("-")[0] for path in venv.glob("lib/*/site-packages/*.dist-info")}
    assert installed - {"pip", "setuptools"} == {"numpy", "warpdice"}
    check_package(venv)
    job = "sample gamma --shape 2 --scale 1.25 -n 1e7 --seed 1 -o gamma.npy"
    call(venv / "bin/warpdice", *job.split(), cwd=venv, env=APART)
    code = """import numpy, warpdice
print(numpy.array_equal(numpy.load("gamma.npy"), warpdice.Generator(1).gamma(2, 1.25, 10**7)))"""
    assert run_python(venv, code) == "True\n"


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    """With the extras, and with what the tests of the package and the command need."""
    wheel = f"{wheel_for('3.12')}[nvrtc,torch]"
    tools = ("pytest", "scipy", "pillow", "nvidia-cuda-cuobjdump")
    return install(tmp_path_factory.mktemp("full"), "3.12", wheel, *tools)


@pytest.mark.parametrize("python", ["3.11", "3.12"])
def test_it_has_code_for_every_gpu(python, full, tmp_path):
    (tool,) = full.glob("lib/*/site-packages/nvidia/*/bin/cuobjdump")
    with zipfile.ZipFile(wheel_for(python)) as wheel:
        (name,) = (name for name in wheel.namelist() if re.search(r"_core\..*so$", name))
        core = wheel.extract(name, tmp_path)

    def architectures(option):
        return set(re.findall(r"sm_(\d+)", call(tool, option, core)))

    assert architectures("--list-elf") == {"75", "80", "90", "100", "120"}
    assert architectures("--list-ptx") == {"75"}


def test_nvrtc_of_the_extra_is_on_its_search_path(full):
    (core,) = full.glob("lib/*/site-packages/warpdice/_core.*so")
    (path,) = re.findall(r"R(?:UN)?PATH.*\[(.*)\]", call("readelf", "-d", core))
    assert all(folder.startswith("$ORIGIN") for folder in path.split(":"))
    folders = [core.parent / folder.replace("$ORIGIN", ".") for folder in path.split(":")]
    assert any((folder / "libnvrtc.so.13").exists() for folder in folders)


@pytest.mark.parametrize("order", ["torch, warpdice", "warpdice, torch"])
def test_it_shares_one_openmp_with_pytorch(order, full):
    code = f"""import os, {order}
for _ in range(20):
    x = warpdice.Generator(1).normal(size=10**6)
    assert abs(torch.from_numpy(x).exp().log().sum() - x.sum()) < 1e-6
import warpdice.torch as wt
assert (wt.normal(wt.key(1), size=10**6, dtype=torch.float64).numpy() == x).all()
if os.fork() == 0:
    os._exit(int(warpdice.Generator(1).normal(size=10**6)[-1] != x[-1]))
assert os.wait()[1] == 0
print(len({{line.split()[-1] for line in open("/proc/self/maps") if "libgomp" in line}}))"""
    assert run_python(full, code) == "1\n"


def test_the_tests_of_the_package_and_the_command_pass(full):
    # PoCL and the frameworks' compilers would take many minutes, and show nothing about the wheel.
    environment = APART | {
        "WARPDICE_BIN": str(full / "bin"),
        "PYTHONPATH": str(ROOT / "tests/command"),
        "OCL_ICD_VENDORS": str(full / "include"),
    }
    for folder in ("python", "command"):
        options = ("-q", "-p", "no:cacheprovider", f"--ignore={ROOT}/tests/python/frameworks")
        call(
            full / "bin/python", "-m", "pytest", *options, ROOT / "tests" / folder, env=environment
        )


def test_the_viewer_draws_pictures(full, tmp_path):
    scene = "view --size 16 --soup 0.3 --seed 1 --png scene.png"
    call(full / "bin/warpdice", *scene.split(), cwd=tmp_path, env=APART)
    assert (tmp_path / "scene.png").read_bytes().startswith(b"\x89PNG")
