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

/// While one lives, a bad element of an array in this thread's calls gives NaN or -1, and nothing is thrown for it.
/// That suits callers who never synchronise through this library.
class QuietFaults {
 public:
  QuietFaults();
  ~QuietFaults();
  QuietFaults(const QuietFaults&) = delete;
  QuietFaults& operator=(const QuietFaults&) = delete;

  static bool are_on();
};

/// For the CPU: throws the fault, unless this thread's are quiet.
void report(const Fault& fault);

}  // namespace warpdice::runtime
