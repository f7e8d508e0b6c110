// The fast methods on the CPU. Each gives every job a status, which is kUntrusted if it declines the job.
#pragma once

#include <vector>

#include "tridiagonal/jobs.hpp"

namespace warpdice::tridiagonal::cpu {

/// Past this, the workspace of a strip of whole jobs would leave the cache.
inline constexpr uint64_t kMaxStripRows = 1U << 15;

/// So few jobs substitute faster one by one.
inline constexpr uint64_t kMaxJobsWithoutLanes = 2;

/// Thomas's algorithm, with a job in each lane. It uses the work's factors, if there are any.
void thomas_in_strips(const Work& work, Workspace& workspace);

/// Thomas's algorithm without SIMD, for systems that are too long for strips.
void thomas_singly(const Work& work, Workspace& workspace);

void scan(const Work& work, Workspace& workspace);

/// Elimination with pivoting in plain f64, for the chosen jobs. They must be open, and fit strips.
void pivot_plainly(const Work& work, const std::vector<uint64_t>& chosen, Workspace& workspace);

/// Solves with the factors of the one matrix that all jobs share.
void substitute_with_lu(const Work& work, Workspace& workspace);

}  // namespace warpdice::tridiagonal::cpu
