// The operating system's secure source of random bytes.
#pragma once

#include <cstddef>

namespace warpdice::runtime {

void system_random_bytes(void* out, std::size_t bytes);

}  // namespace warpdice::runtime
