// What this machine's processor is and can do.
#pragma once

#include <string>

#include "warpdice/device.hpp"

namespace warpdice::runtime::cpu {

/// The widest set that the processor, the build and the WARPDICE_ISA variable all allow.
Isa widest_isa();

std::string model_name();

/// The bytes that this process could still fill, within its own limit and those of its control groups.
/// `root` is where /proc and /sys are.
std::uint64_t free_memory(const std::string& root = "");

}  // namespace warpdice::runtime::cpu
