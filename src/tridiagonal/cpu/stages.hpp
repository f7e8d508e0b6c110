// The fast methods on the CPU. Each gives every job a status, which is kUntrusted if it declines the job.
#pragma once

#include "tridiagonal/jobs.hpp"

namespace warpdice::tridiagonal::cpu {

/// Past this, the workspace of a strip of whole jobs would leave the cache.
inline constexpr uint64_t kMaxStripRows = 1U << 15;

/// Thomas's algorithm, with a job in each lane. It factors once a matrix that many jobs share.
void thomas_in_strips(const Work& work, Workspace& workspace);

/// Thomas's algorithm without SIMD, for systems that are too long for strips.
void thomas_singly(const Work& work, Workspace& workspace);

void scan(const Work& work, Workspace& workspace);

}  // namespace warpdice::tridiagonal::cpu
