"""The manual's code, in every language, is compiled against an installation, and run."""

import importlib.util
import re
import shutil
import sys

import pytest
from support import ROOT, device_named
from tools import CXX, NVCC, blocks, call, pkg_config, run_fortran

HEAD = """#include <warpdice/warpdice.hpp>
#include <cstdio>
#include <vector>
namespace wd = warpdice;
"""
# What CUDA's and OpenCL's own headers would declare.
HANDLES = """using cudaStream_t = CUstream_st*;
using cl_command_queue = _cl_command_queue*;
using cl_mem = _cl_mem*;
"""
INCLUDE = re.compile(r"^#include .*\n", re.M)
CPP = {name: code for name, code in blocks("cpp").items() if "__global__" not in code}
CUDA = {name: code for name, code in blocks("cpp").items() if name not in CPP}
C = {name: code for name, code in blocks("c").items() if "int main(" in code}
OPENCL = {name: code for name, code in blocks("c").items() if name not in C}


def need(backend):
    if not device_named(backend)["available"]:
        pytest.skip(f"{backend} is not available")


def with_run_function(code):
    """A block is a program, functions that are only compiled, or statements."""
    if "int main() {" in code:
        return code.replace("int main() {", "void run() {")
    return (
        f"{code}void run() {{}}" if re.search(r"^void ", code, re.M) else f"void run() {{\n{code}}}"
    )


def program_of(examples, head=HEAD):
    """One program for all blocks, since the headers take most of the time."""
    includes = "".join(INCLUDE.findall("".join(examples.values())))
    parts = "".join(
        f"namespace {name} {{\n{with_run_function(INCLUDE.sub('', code))}\n}}\n"
        for name, code in examples.items()
    )
    calls = "".join(
        f'if (std::string_view(argv[1]) == "{name}") {{ {name}::run(); std::puts("done"); }}\n'
        for name in examples
    )
    return f"{includes}{head}{parts}int main(int, char** argv) {{\n{calls}}}\n"


@pytest.fixture(scope="module")
def program(flags, tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    (folder / "manual.cpp").write_text(program_of(CPP, HEAD + HANDLES))
    call(CXX, "-std=c++20", "manual.cpp", *flags, "-o", "manual", cwd=folder)
    return folder / "manual"


@pytest.mark.parametrize("name", CPP)
def test_cpp(name, program, tmp_path):
    if "Device::cuda(" in CPP[name]:
        need("cuda")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    assert call(program, name, cwd=tmp_path).endswith("done\n")


@pytest.mark.skipif(not NVCC, reason="no CUDA toolkit")
def test_cuda(flags, tmp_path):
    (tmp_path / "manual.cu").write_text(program_of(CUDA))
    call(NVCC, "-std=c++20", "-ccbin", CXX, "manual.cu", *flags, "-o", "manual", cwd=tmp_path)
    need("cuda")
    for name in CUDA:
        assert call(tmp_path / "manual", name).endswith("done\n")


@pytest.mark.parametrize("name", C)
def test_c(name, prefix, tmp_path):
    (tmp_path / "program.c").write_text(C[name])
    flags = pkg_config(prefix, "--cflags", "--libs", "warpdice_c")
    call("cc", "-std=c99", "-Wall", "-Werror", "program.c", *flags, cwd=tmp_path)
    call(tmp_path / "a.out")


@pytest.mark.skipif(shutil.which("gfortran") is None, reason="no gfortran")
@pytest.mark.parametrize("name", blocks("fortran"))
def test_fortran(name, prefix, tmp_path):
    (tmp_path / "program.f90").write_text(blocks("fortran")[name])
    assert run_fortran(prefix, tmp_path / "program.f90", tmp_path).split()


def statement_for_opencl(code):
    arguments = "__global float* out, __global uint* states, ulong seed, ulong stream"
    return f'build(R"(__kernel void manual({arguments}) {{\n{code}}})");\n'


def test_opencl(flags, tmp_path):
    need("opencl")
    build = """#define CL_TARGET_OPENCL_VERSION 120
    #include <CL/cl.h>
    #include <warpdice/opencl.hpp>
    void build(const char* own) {
      cl_platform_id platform; cl_device_id device;
      clGetPlatformIDs(1, &platform, nullptr);
      clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
      cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
      const std::string whole = std::string(warpdice::opencl::kernel_header()) + own;
      const char* text = whole.c_str();
      cl_program program = clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
      if (clBuildProgram(program, 1, &device, "", nullptr, nullptr) != CL_SUCCESS) std::exit(1);
    }
    """
    functions = {name: statement_for_opencl(code) for name, code in OPENCL.items()}
    (tmp_path / "manual.cpp").write_text(program_of(functions, HEAD + build))
    call(CXX, "-std=c++20", "manual.cpp", *flags, "-lOpenCL", "-o", "manual", cwd=tmp_path)
    assert {call(tmp_path / "manual", name) for name in functions} == {"done\n"}


@pytest.mark.parametrize("name", blocks("python"))
def test_python(name):
    code = blocks("python")[name]
    for module in re.findall(r"^import (\w+)", code, re.M):
        if importlib.util.find_spec(module) is None:
            pytest.skip(f"no {module}")
    if '"cuda")' in code:
        need("cuda")
    assert call(sys.executable, "-W", "error", "-c", code + "print('done')", cwd=ROOT).endswith(
        "done\n"
    )
