// Turns the caller's layouts into jobs, and checks them.
#pragma once

#include <optional>

#include "tridiagonal/jobs.hpp"

namespace warpdice::tridiagonal {

/// Throws unless the layouts agree.
Jobs jobs_of(const Layout& matrices, bool periodic, const Sides& sides);

/// The number of elements that rhs and x must have.
uint64_t side_extent(const Jobs& jobs);

/// The number of elements that each diagonal must have.
uint64_t matrix_extent(const Jobs& jobs);

/// Whether the strides nest, so that no two unknowns share an element. With a shift, nor do they share one with an
/// array of the same strides that starts so many elements away.
bool sides_are_apart(const Jobs& jobs, std::optional<uint64_t> shift = std::nullopt);

/// Whether each element of a diagonal is where one of the sides' would be.
bool has_strides_of_sides(const Jobs& jobs);

}  // namespace warpdice::tridiagonal
