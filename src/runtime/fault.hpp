// A bad value that a kernel found in an array, kept until the host can throw.
#pragma once

#include <cstdint>

namespace warpdice::runtime {

struct Fault {
  /// Throws the exception that explains the fault. A kernel only stores this pointer.
  void (*raise)(const Fault&);
  /// For `raise` to read as it likes.
  const void* context;
  std::uint32_t flags;
  std::uint64_t index;
  double values[4];
};

}  // namespace warpdice::runtime
