// Turns the caller's layouts into jobs, and checks them.
#pragma once

#include <optional>

#include "tridiagonal/jobs.hpp"

namespace warpdice::tridiagonal {

/// Throws unless the layouts agree. The caller sets the flags.
Jobs jobs_of(const Layout& matrices, const Sides& sides, uint32_t reach);

/// The layout without the repeats that strides of 0 make. Place::distinct numbers its systems.
Layout distinct_matrices(Layout matrices);

/// The number of elements that rhs and x must have.
uint64_t side_extent(const Jobs& jobs);

/// The number of elements that the jobs read in Arrays::diagonal[d].
uint64_t diagonal_extent(const Jobs& jobs, uint32_t d);

/// Whether the strides nest, so that no two unknowns share an element. With a shift, nor do they share one with an
/// array of the same strides that starts so many elements away.
bool sides_are_apart(const Jobs& jobs, std::optional<uint64_t> shift = std::nullopt);

/// Whether each element of a diagonal is where one of the sides' would be.
bool has_strides_of_sides(const Jobs& jobs);

}  // namespace warpdice::tridiagonal
