// What sharing arrays with other libraries takes of CUDA.
#pragma once

#include <cstddef>
#include <cstdint>

#include "io/dtype.hpp"
#include "warpdice/device.hpp"

namespace warpdice::python::cuda {

/// From a pool, in the order of the device's stream.
void* allocate(const Device& device, std::size_t bytes);

/// In the order of the default stream. Memory that others have seen may be in use in any stream, and waits for all.
void release(const Device& device, void* data, bool was_shared) noexcept;

/// What the device's stream gets from now on waits for what the default stream has got so far.
void follow_default_stream(const Device& device);

/// Index i of the target reads index clamp(i - lag, 0, last) of the source.
struct Axis {
  std::int64_t size, last, lag, stride;
};

/// Lays a strided array out in a row, broadcast and converted.
struct Gather {
  static constexpr unsigned kMostAxes = 16;

  const void* source;
  io::Dtype source_type;
  /// f32, f64 or i64.
  void* target;
  io::Dtype target_type;
  std::uint64_t count;
  unsigned rank;
  Axis axes[kMostAxes];
};

void gather(const Device& device, const Gather& work);

}  // namespace warpdice::python::cuda
