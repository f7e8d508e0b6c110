// libFuzzer's entry. WARPDICE_FUZZ_TARGET names the target.
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "targets.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* const kTarget = std::getenv("WARPDICE_FUZZ_TARGET");
  warpdice::fuzz::feed(kTarget != nullptr ? kTarget : "", {reinterpret_cast<const char*>(data), size});
  return 0;
}
