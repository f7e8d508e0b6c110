"""What is installed works away from the checkout."""

import re
import shutil
import subprocess

import pytest
from support import BIN, ROOT, output
from tools import BUILD, CXX, NVCC, blocks, call, consumer, run_fortran

SAMPLE = "sample gamma --shape 2 -n 5 --seed 1"
FIRST_OF_EXAMPLES = "sample gamma --shape 2 --scale 1.25 -n 1 --seed 42"


def check_command(prefix):
    assert call(prefix / "bin/warpdice", *SAMPLE.split()) == output(SAMPLE).decode()
    built = {module.name for module in BIN.glob("warpdice-*.so")}
    assert {module.name for module in prefix.rglob("warpdice/*.so")} == built


def test_find_package_as_the_manual_has_it(prefix, tmp_path):
    printed = consumer(tmp_path, blocks("cmake")["installing_1"], f"-DCMAKE_PREFIX_PATH={prefix}")
    assert "and cpu agree" in printed


def test_the_c_example_by_find_package(prefix, tmp_path):
    shutil.copy(ROOT / "examples/from_c.c", tmp_path)
    (tmp_path / "CMakeLists.txt").write_text(
        """cmake_minimum_required(VERSION 3.25)
        project(app C)
        add_executable(app from_c.c)
        target_compile_options(app PRIVATE -std=c99 -pedantic -Wall -Wextra -Werror)
        find_package(warpdice REQUIRED)
        target_link_libraries(app PRIVATE warpdice::c)"""
    )
    call("cmake", "-S", tmp_path, "-B", tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    call("cmake", "--build", tmp_path / "build")
    printed = call(tmp_path / "build/app")
    assert printed.startswith("0 of 10000 rows")
    assert float(printed.split()[-1]) == float(output(FIRST_OF_EXAMPLES))


@pytest.mark.skipif(shutil.which("gfortran") is None, reason="no gfortran")
def test_fortran(prefix, tmp_path):
    printed = run_fortran(prefix, ROOT / "examples/from_fortran.f90", tmp_path)
    assert float(printed.split()[-1]) == float(output(FIRST_OF_EXAMPLES))
    assert run_fortran(prefix, ROOT / "tests/c/fortran_test.f90", tmp_path) == ""


def test_the_c_library_exports_its_header_and_nothing_else(prefix):
    (library,) = prefix.rglob("libwarpdice_c.so.1")
    exported = {
        line.split()[-1] for line in call("nm", "-D", "--defined-only", library).splitlines()
    }
    for file in ("warpdice.h", "warpdice.f90"):
        text = (prefix / "include/warpdice" / file).read_text()
        assert set(re.findall(r"^(?! *//).*?\b(warpdice_\w+)\(", text, re.M)) == exported


def test_a_missing_dependency_is_named_for_apt_and_conda(tmp_path):
    hidden = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("fmt", "CLI11")]
    done = subprocess.run(
        ["cmake", "-S", ROOT, "-B", tmp_path, "-DWARPDICE_CUDA=OFF", *hidden],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    assert "apt install libfmt-dev libcli11-dev" in done.stderr
    assert "conda install -c conda-forge fmt cli11" in done.stderr


def test_nothing_points_back_to_the_checkout(prefix):
    files = [*prefix.rglob("*.cmake"), *prefix.rglob("*.pc")]
    assert len(files) >= 3
    assert [file for file in files if str(ROOT) in file.read_text()] == []


def test_the_command_runs_and_finds_its_modules(prefix, tmp_path):
    check_command(prefix)
    if not (BIN / "warpdice-offscreen.so").exists():
        pytest.skip("there is no viewer")
    scene = "view --size 16 --soup 0.3 --seed 1 --png"
    call(prefix / "bin/warpdice", *scene.split(), tmp_path / "scene.png")
    assert (tmp_path / "scene.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.skipif(shutil.which("dpkg-deb") is None, reason="no dpkg-deb")
def test_the_deb_has_the_command_and_the_library(tmp_path):
    call(
        "cpack",
        "--config",
        BUILD / "CPackConfig.cmake",
        "-B",
        tmp_path,
        "-DCPACK_DEBIAN_COMPRESSION_TYPE=none",
    )
    (deb,) = tmp_path.glob("*.deb")
    call("dpkg-deb", "--extract", deb, tmp_path / "root")
    check_command(tmp_path / "root/usr")
    assert list((tmp_path / "root/usr").rglob("libwarpdice.a"))
    for needed in call("dpkg-deb", "--field", deb, "Depends").split(","):
        assert "installed" in call("dpkg-query", "-W", "-f=${Status}", needed.split()[0])


def test_the_kernel_headers_work_when_copied_alone(tmp_path):
    shutil.copytree(ROOT / "include/warpdice/kernel", tmp_path / "warpdice/kernel")
    headers = sorted((tmp_path / "warpdice/kernel").glob("*.hpp"))
    includes = "".join(f"#include <warpdice/kernel/{header.name}>\n" for header in headers)
    source = tmp_path / "alone.cpp"
    source.write_text(
        includes
        + """#include <cstdio>
        int main() {
          warpdice::kernel::Generator rng(warpdice::Seed{1});
          std::printf("%a", rng.draw(warpdice::kernel::Gamma<double>(2)));
        }"""
    )
    call(CXX, "-std=c++20", "-I", tmp_path, source, "-o", tmp_path / "alone")
    assert float.fromhex(call(tmp_path / "alone")) == float(output(SAMPLE).split()[0])
    if NVCC:
        call(
            NVCC,
            "-std=c++20",
            "-ccbin",
            CXX,
            "-x",
            "cu",
            "-I",
            tmp_path,
            "-c",
            source,
            cwd=tmp_path,
        )
