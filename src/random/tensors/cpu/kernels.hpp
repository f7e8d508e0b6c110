// The CPU's inner loops, which are compiled once for each instruction set.
//
// Nothing in those may call an inline function of the standard library: the linker could keep an AVX copy of it
// for the whole program.
#pragma once

#include "random/tensors/categorical.hpp"
#include "random/tensors/elementwise.hpp"
#include "runtime/cpu/isa.hpp"
#include "warpdice/kernel/shuffle.hpp"

namespace warpdice::tensors::cpu {

/// The most elements in a run along the fastest axis. Its buffers stay in the first-level cache.
inline constexpr uint32_t kMaxRun = 1024;

/// Does a run of elements from `at` on.
WARPDICE_IN_EACH_ISA(void transform_run(const ElementwiseJob& job, const Offsets& at, uint32_t count);)

/// Writes the running sums of a segment's weights, unless `sums` is null. `row` is the row's offset in the input.
WARPDICE_IN_EACH_ISA(Summary weigh_segment(const CategoricalJob& job, uint64_t row, uint64_t segment, uint64_t* sums);)

/// Takes each of a run of numbers through the network once, in place.
WARPDICE_IN_EACH_ISA(void apply_network(const detail::Feistel& network, bool is_inverse, uint64_t* numbers,
                                        uint32_t count);)

}  // namespace warpdice::tensors::cpu
