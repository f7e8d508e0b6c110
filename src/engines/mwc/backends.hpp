// The back ends of `mwc`. Each gets work that has been checked, on at least one generator.
// A fill leaves the states as they are, since several threads may read one. A jump then moves them on.
#pragma once

#include <cstdint>

#include "warpdice/device.hpp"
#include "warpdice/kernel/detail/mwc_step.hpp"

namespace warpdice::engines {

using detail::MwcState;
using std::uint32_t;
using std::uint64_t;

#include "engines/mwc/jobs.inc"

namespace cpu {
void run(const Device& device, const MwcSeeding& job, std::uint32_t* states);
void run(const Device& device, const MwcJump& job, std::uint32_t* states);
void fill_mwc(const Device& device, std::uint64_t words_each, const std::uint32_t* states, std::uint32_t* out,
              std::uint64_t count);
}  // namespace cpu

namespace cuda {
void run(const Device& device, const MwcSeeding& job, std::uint32_t* states);
void run(const Device& device, const MwcJump& job, std::uint32_t* states);
void run(const Device& device, const MwcTeamFill& job, const std::uint32_t* states, std::uint32_t* out);
}  // namespace cuda

namespace opencl {
void run(const Device& device, const MwcSeeding& job, std::uint32_t* states);
void run(const Device& device, const MwcJump& job, std::uint32_t* states);
void run(const Device& device, const MwcTeamFill& job, const std::uint32_t* states, std::uint32_t* out);
}  // namespace opencl

}  // namespace warpdice::engines
