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
  void* room;
};

template <class T>
struct Work {
  Device device;
  Jobs jobs;
  /// Without the room, which a back end takes from the workspace.
  ArraysOf<T> arrays;
  /// Of one side.
  uint64_t systems;
  Method method;
  /// Whether a job that fails is an error.
  bool throws;
  /// From cpu::factor, or null.
  const T* factors;
};

/// Grows the buffer if it must. Its contents are then lost.
void* reserve(Buffer<std::byte>& buffer, const Device& device, std::size_t bytes);

/// Such as "is singular".
std::string_view complaint_of(Status failure);

/// For a kernel to complete with the status as `flags` and its place as `index`.
runtime::Fault blank_fault(uint64_t systems, uint64_t jobs);

constexpr uint64_t pieces_of(uint64_t whole, uint64_t piece) { return (whole + piece - 1) / piece; }

}  // namespace warpdice::tridiagonal
