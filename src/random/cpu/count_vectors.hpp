// Rows of counts on the CPU.
#pragma once

#include "random/request.hpp"
#include "warpdice/device.hpp"

namespace warpdice::random::cpu {

void fill_count_vectors(const Device& device, const CountVectorRequest& request);

}  // namespace warpdice::random::cpu
