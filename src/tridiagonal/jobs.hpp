// Checked work, as the back ends get it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "runtime/fault.hpp"
#include "warpdice/kernel/detail/config.hpp"
#include "warpdice/tridiagonal.hpp"

namespace warpdice::tridiagonal {

using std::uint32_t;
using std::uint64_t;

#include "tridiagonal/portable/jobs.inc"

inline constexpr std::string_view kOperation = "tridiagonal";

template <class T>
struct ArraysOf {
  const T *lower, *diag, *upper, *rhs;
  T* x;
  unsigned char* status;
  void* workspace;
};

template <class T>
struct Work {
  Device device;
  Jobs jobs;
  /// The back end sets the workspace.
  ArraysOf<T> arrays;
  /// The number of matrices, which is the number of jobs for each right-hand side.
  uint64_t systems;
  Method method;
  /// Whether a job that fails is an error.
  bool throws;
  /// From cpu::factor, or null.
  const T* factors;
};

/// Returns memory of at least this size on the device, and grows the buffer if it must. Its contents are then lost.
void* reserve(Buffer<std::byte>& buffer, const Device& device, std::size_t bytes);

/// Completes the sentence "system 3 ...", as in "is singular".
std::string_view describe_failure(Status failure);

/// The fault of a failed job. A kernel completes it with the status as `flags`, and the job's number as `index`.
runtime::Fault blank_fault(uint64_t systems, uint64_t jobs);

constexpr uint64_t divide_up(uint64_t total, uint64_t piece) { return (total + piece - 1) / piece; }

/// The parts that the compensated sweep cuts a job into. It takes in a few rows of padding after the last.
constexpr uint64_t sweep_parts(const Jobs& jobs) {
  return jobs.periodic != 0 ? divide_up(jobs.rows + 2, kRingRows) : divide_up(jobs.rows + 1, kOpenRows);
}

/// The bytes of checkpoints that one such sweep needs, with segments of so many parts.
constexpr uint64_t sweep_bytes(const Jobs& jobs, uint64_t segment_parts) {
  const uint64_t checkpoints = segment_parts + divide_up(sweep_parts(jobs), segment_parts) - 1;
  return checkpoints * (jobs.periodic != 0 ? kRingCheckpointReals : kOpenCheckpointReals) * sizeof(double);
}

}  // namespace warpdice::tridiagonal
