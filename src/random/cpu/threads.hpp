// What the CPU's fills share, apart from their SIMD code.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "random/cpu/kernels.hpp"
#include "runtime/trace.hpp"

namespace warpdice::random::cpu {

inline int threads_for(const Device& device, std::uint64_t chunks, std::uint64_t values) {
  // Fewer values than this do not repay waking a thread.
  constexpr std::uint64_t kMinValuesEach = std::uint64_t{4} * kChunkSize;
  return static_cast<int>(
      std::clamp<std::uint64_t>(std::min(chunks, values / kMinValuesEach), 1, static_cast<unsigned>(device.threads())));
}

inline void trace_fill(const Device& device, std::string_view operation, std::uint64_t draws) {
  if (runtime::tracing()) {
    runtime::trace(fmt::format("cpu: fill {}: {} draws, {}, up to {} threads", operation, draws,
                               to_string(device.isa()), device.threads()));
  }
}

}  // namespace warpdice::random::cpu
