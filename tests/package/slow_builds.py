"""Ways to install that build the library anew. scripts/test-packaging runs them."""

import os
import sys

import pytest
from support import ROOT, output
from tools import blocks, call, consumer

# Python must not find the build folder's package.
APART = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


@pytest.fixture
def clone(tmp_path):
    call("git", "clone", "--quiet", ROOT, tmp_path / "clone")
    call("git", "checkout", "--quiet", "-B", "main", cwd=tmp_path / "clone")
    return tmp_path / "clone"


@pytest.fixture
def pip(tmp_path):
    call(sys.executable, "-m", "venv", tmp_path / "venv")
    return lambda *words, **options: call(tmp_path / "venv/bin/pip", *words, env=APART, **options)


def check_package(folder):
    code = "import warpdice; print(warpdice.Generator(1).gamma(2.0), warpdice.__version__)"
    value, version = call(folder / "venv/bin/python", "-c", code, env=APART, cwd=folder).split()
    assert float(value) == float(output("sample gamma --shape 2 -n 1 --seed 1"))
    (site,) = folder.glob("venv/lib/*/site-packages")
    assert (site / f"warpdice-{version}.dist-info").exists()
    assert {"py.typed", "_core.pyi"} <= {file.name for file in (site / "warpdice").iterdir()}
    code = "import warpdice; print(warpdice.get_include())"
    include = call(folder / "venv/bin/python", "-c", code, env=APART, cwd=folder).strip()
    assert (site / include / "warpdice/kernel/distributions/gamma.inc").exists()


def test_fetch_content_as_the_manual_has_it(clone, tmp_path):
    printed = consumer(tmp_path, blocks("cmake")["installing_2"], f"-DWARPDICE_URL=file://{clone}")
    assert "and cpu agree" in printed


def test_pip_from_a_folder(clone, pip, tmp_path):
    pip("install", ".", cwd=clone)
    check_package(tmp_path)


def test_pip_from_a_wheel(clone, pip, tmp_path):
    pip(
        "wheel",
        "--no-deps",
        "-w",
        tmp_path,
        "--config-settings=cmake.define.WARPDICE_CUDA=OFF",
        clone,
    )
    pip("install", *tmp_path.glob("*.whl"))
    check_package(tmp_path)


def test_pip_from_a_git_url(clone, pip, tmp_path):
    without = [f"--config-settings=cmake.define.WARPDICE_{part}=OFF" for part in ("CUDA", "OPENCL")]
    pip("install", *without, f"git+file://{clone}")
    check_package(tmp_path)
