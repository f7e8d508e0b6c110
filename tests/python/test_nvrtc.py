"""The kernel headers under NVRTC, which needs no GPU, and the examples that use them."""

import ctypes
import re
import subprocess
import sys
from pathlib import Path

import pytest
import warpdice as wd
from support import ROOT

EXAMPLES = ("cupy", "numba")


@pytest.fixture(scope="module")
def nvrtc():
    found = sorted(Path("/usr/local/cuda").glob("lib*/libnvrtc.so.*"))
    for name in ("libnvrtc.so", *map(str, found)):
        try:
            return ctypes.CDLL(name)
        except OSError:
            continue
    pytest.skip("NVRTC is not installed")


def compiled(nvrtc, source, *options):
    """Whether it compiled, and the log."""
    program, size = ctypes.c_void_p(), ctypes.c_size_t()
    assert (
        nvrtc.nvrtcCreateProgram(ctypes.byref(program), source.encode(), b"a.cu", 0, None, None)
        == 0
    )
    given = [option.encode() for option in (f"-I{wd.get_include()}", "-arch=compute_75", *options)]
    status = nvrtc.nvrtcCompileProgram(program, len(given), (ctypes.c_char_p * len(given))(*given))
    nvrtc.nvrtcGetProgramLogSize(program, ctypes.byref(size))
    log = ctypes.create_string_buffer(size.value)
    nvrtc.nvrtcGetProgramLog(program, log)
    nvrtc.nvrtcDestroyProgram(ctypes.byref(program))
    return status == 0, log.value.decode()


def test_every_header_compiles_and_every_distribution_is_instantiated(nvrtc):
    headers = sorted(Path(wd.get_include(), "warpdice/kernel").glob("*.hpp"))
    assert len(headers) > 10
    source = "".join(f"#include <warpdice/kernel/{header.name}>\n" for header in headers)
    source += f'#include "{ROOT}/tests/flags/nvrtc.cu"\n'
    major, minor = ctypes.c_int(), ctypes.c_int()
    nvrtc.nvrtcVersion(ctypes.byref(major), ctypes.byref(minor))
    # Making code for all of it takes ten times as long.
    options = ["-fdevice-syntax-only"] if major.value >= 13 else []
    assert compiled(nvrtc, source, *options) == (True, "")


def test_the_callers_own_names_in_std_do_not_clash(nvrtc):
    source = """
        namespace std { typedef unsigned long long uint64_t; }
        #include <warpdice/kernel/samplers.hpp>
        using namespace warpdice;
        __global__ void draw(std::uint64_t seed, long long* out) {
          *out = kernel::Generator(Seed{seed}).draw(kernel::Integers<long long>(0, 6));
        }
    """
    assert compiled(nvrtc, source, "-std=c++20") == (True, "")
    assert not compiled(nvrtc, source.replace("Integers", "Integer"))[0]


@pytest.mark.parametrize("library", EXAMPLES)
def test_the_examples_kernels_compile(nvrtc, library):
    source = re.search(
        r'(?s)SOURCE = """(.*?)"""', (ROOT / f"examples/{library}_kernel.py").read_text()
    )
    assert compiled(nvrtc, "#include <warpdice/kernel/samplers.hpp>" + source[1], "-rdc=true") == (
        True,
        "",
    )


@pytest.mark.parametrize("library", EXAMPLES)
def test_the_examples_give_the_bulk_fills_bits(cuda, library):
    pytest.importorskip({"numba": "numba_cuda"}.get(library, library))
    command = [sys.executable, ROOT / f"examples/{library}_kernel.py"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout.endswith("those of the CPU: True\n"), done.stderr
