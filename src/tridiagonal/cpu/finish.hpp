// The last stage of a solve on the CPU: the compensated sweep.
#pragma once

#include "runtime/cpu/isa.hpp"
#include "tridiagonal/jobs.hpp"

namespace warpdice::tridiagonal::cpu {

/// Besides sweep_bytes(), the workspace needs this for each part of a segment.
inline constexpr uint64_t kPivotBytesInPart = 576;

struct FinishOptions {
  /// The status of the jobs to solve, or kEveryJob.
  uint32_t wanted;
  bool may_pivot;
  uint64_t segment_parts;
};

/// Solves the job if it is wanted, and stores its final status.
WARPDICE_IN_EACH_ISA(template <class T>
                     void finish_job(const Work<T>& work, Place place, const FinishOptions& options, void* workspace);)

}  // namespace warpdice::tridiagonal::cpu
