// The trace of allocations and launches that set_trace turns on.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace warpdice::runtime {

/// Check this first, so that a line is only formatted when someone reads it.
bool tracing();
void trace(std::string_view line);

/// Keep count of the bytes held in a kind of memory, such as "cuda:0", and trace them with their peak.
void note_allocation(const std::string& memory, std::size_t bytes);
void note_release(const std::string& memory, std::size_t bytes);

}  // namespace warpdice::runtime
