"""Draws inside a kernel of Numba's CUDA target, with the bits of the bulk fill."""

import numpy as np
import warpdice
from numba import cuda

# Numba calls a C++ function that writes its result through the first argument, and returns 0.
SOURCE = """
extern "C" __device__ int gamma_draw(double* result, unsigned long long seed,
                                     unsigned long long index, double shape) {
  warpdice::kernel::Generator rng(warpdice::Seed{seed}, warpdice::Stream{0}, index);
  *result = rng.draw(warpdice::kernel::Gamma<double>(shape));
  return 0;
}
"""
SEED, COUNT = 42, 100_000

# The headers find each other, so a full path needs no setting of Numba's.
include = f'#include "{warpdice.get_include()}/warpdice/kernel/samplers.hpp"'
gamma_draw = cuda.declare_device("gamma_draw", "float64(uint64, uint64, float64)")


@cuda.jit(link=[cuda.CUSource(include + SOURCE)])
def draw_gamma(seed, shapes, out):
    i = cuda.grid(1)
    if i < out.size:
        out[i] = gamma_draw(seed, i, shapes[i])


shapes = np.linspace(0.1, 10, COUNT)
values = cuda.device_array_like(shapes)
draw_gamma.forall(COUNT)(np.uint64(SEED), cuda.to_device(shapes), values)

on_cpu = warpdice.Generator(SEED).gamma(shapes)
print(
    "the kernel's values are those of the CPU:", values.copy_to_host().tobytes() == on_cpu.tobytes()
)
