"""The manual's C++, OpenCL C and Python are compiled against an installation, and run."""

import importlib.util
import re
import sys

import pytest
from support import ROOT, device_named
from tools import CXX, NVCC, PAGES, blocks, call

HEAD = """#include <warpdice/warpdice.hpp>
#include <cstdio>
namespace wd = warpdice;
const wd::Device device = wd::Device::cpu();
wd::Generator rng(wd::Seed{1});
"""
ON_A_GPU = """wd::Buffer<float> memory(wd::Device::cuda(), 8), shapes(wd::Device::cuda(), 8);
rng.fill(shapes, wd::Uniform{.low = 1, .high = 2});
float* my_pointer = memory.data(); std::size_t count = 8; CUstream_st* my_stream = nullptr;"""

# What each block takes for granted.
GIVEN = {
    "distributions_1": "std::vector<double> mean{0, 1}, cov{1, 0, 0, 1}, rows(8);"
    "std::vector<int> deck(52);",
    "distributions_2": "std::vector<double> points(32); unsigned replica = 1, first_index = 5;",
    "opencl_1": "_cl_command_queue* my_queue = nullptr; _cl_mem* my_cl_mem = nullptr;",
    "porting_1": ON_A_GPU,
    "porting_2": "unsigned m = 4, batch = 2; std::vector<double> dl(8, 1), d(8, 4), du(dl), x(dl);",
    "random_1": ON_A_GPU,
    "random_3": "wd::Seed seed{1}; float out[4]; unsigned i = 3;",
    "tridiagonal_1": "std::vector<double> lower(256000, 1), diag(256000, 4), upper(lower),"
    "rhs(lower), x(lower);",
}
NEED_A_GPU = {"porting_1", "random_1"}
# examples/in_opencl_kernel.cpp does the same with a real queue.
ONLY_COMPILED = {"opencl_1"}
CPP = {name: code for name, code in blocks("cpp").items() if "__global__" not in code}
CUDA = {name: code for name, code in blocks("cpp").items() if name not in CPP}


def need(backend):
    if not device_named(backend)["available"]:
        pytest.skip(f"{backend} is not available")


def function_of(name, code):
    # Its includes are empty by then, but must exist.
    return f"void {name}() {{ {GIVEN.get(name, '')}\n{{\n{code}}}}}\n"


def program_of(functions):
    calls = "".join(
        f'if (std::string_view(argv[1]) == "{name}") {{ {name}(); std::puts("done"); }}\n'
        for name in functions
    )
    return HEAD + "".join(functions.values()) + f"int main(int, char** argv) {{\n{calls}}}\n"


def function_with_kernel(name, code):
    kernel, launch = code.split("\n}\n")
    given = "const unsigned blocks = 2, threads = 64;"
    return f"{kernel}\n}}\nvoid {name}() {{ {given} {launch} wd::Device::cuda().synchronize(); }}\n"


def function_with_opencl(name, code):
    arguments = "__global float* out, __global uint* states, ulong seed, ulong stream"
    source = f"__kernel void manual({arguments}) {{\n{code}}}"
    return f'void {name}() {{ build(R"({source})"); }}\n'


@pytest.fixture(scope="module")
def program(flags, tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    functions = {name: function_of(name, code) for name, code in CPP.items()}
    (folder / "manual.cpp").write_text(program_of(functions))
    call(CXX, "-std=c++20", "manual.cpp", *flags, "-o", "manual", cwd=folder)
    return folder / "manual"


@pytest.mark.parametrize("name", sorted(CPP.keys() - ONLY_COMPILED))
def test_cpp(name, program, tmp_path):
    if name in NEED_A_GPU:
        need("cuda")
    assert call(program, name, cwd=tmp_path) == "done\n"


@pytest.mark.skipif(not NVCC, reason="no CUDA toolkit")
@pytest.mark.parametrize("name", CUDA)
def test_cuda(name, flags, tmp_path):
    (tmp_path / "manual.cu").write_text(program_of({name: function_with_kernel(name, CUDA[name])}))
    call(NVCC, "-std=c++20", "-ccbin", CXX, "manual.cu", *flags, "-o", "manual", cwd=tmp_path)
    need("cuda")
    assert call(tmp_path / "manual", name) == "done\n"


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
    functions = {name: function_with_opencl(name, code) for name, code in blocks("c").items()}
    (tmp_path / "manual.cpp").write_text(build + program_of(functions))
    call(CXX, "-std=c++20", "manual.cpp", *flags, "-lOpenCL", "-o", "manual", cwd=tmp_path)
    assert [call(tmp_path / "manual", name) for name in functions] == ["done\n"] * 2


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


def anchors_of(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([\w./-]*)#?([\w-]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors_of(target), anchor
