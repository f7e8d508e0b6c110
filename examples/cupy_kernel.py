"""Draws inside a CuPy RawKernel, with the bits of the bulk fill."""

import cupy
import warpdice

SOURCE = """
#include <warpdice/kernel/samplers.hpp>

extern "C" __global__ void draw_gamma(unsigned long long seed, const float* shapes, float* out,
                                      int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) {
    warpdice::kernel::Generator rng(warpdice::Seed{seed}, warpdice::Stream{0}, i);
    out[i] = rng.draw(warpdice::kernel::Gamma<float>(shapes[i]));
  }
}
"""
SEED, COUNT, THREADS = 42, 100_000, 256

options = ("-std=c++17", f"-I{warpdice.get_include()}")
draw_gamma = cupy.RawKernel(SOURCE, "draw_gamma", options=options)

shapes = cupy.linspace(0.1, 10, COUNT, dtype="float32")
values = cupy.empty_like(shapes)
blocks = (COUNT + THREADS - 1) // THREADS
draw_gamma((blocks,), (THREADS,), (cupy.uint64(SEED), shapes, values, cupy.int32(COUNT)))

on_cpu = warpdice.Generator(SEED).gamma(shapes.get(), dtype="float32")
print("the kernel's values are those of the CPU:", values.get().tobytes() == on_cpu.tobytes())
