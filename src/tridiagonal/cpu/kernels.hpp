// The CPU's SIMD kernels. Each works on a strip: up to a cache line's worth of lanes, each with its own run of rows.
#pragma once

#include "runtime/cpu/isa.hpp"
#include "tridiagonal/formulas.hpp"

namespace warpdice::tridiagonal::cpu {

inline constexpr unsigned kMaxLanes = 16;

/// The lanes of the tridiagonal kernels without pivoting. The others have one register of f64.
constexpr unsigned strip_lanes(ElementType type) { return 64 / type.component_bytes(); }

/// A scan eliminates a tile of so many rows serially, and then joins tiles in pairs. Longer tiles would let rounding
/// errors add up. A last tile that would be too short for a run joins the one before.
inline constexpr unsigned kTileRows = 128;
inline constexpr unsigned kMaxTileRows = kTileRows + 1;

/// A set of lanes, with a bit for each.
using LaneSet = uint32_t;

inline constexpr uint64_t kUneven = ~uint64_t{0};

/// Where the lanes' rows are in an array. Lanes that are not needed repeat the one before.
struct Spread {
  uint64_t first[kMaxLanes];
  uint64_t row_stride;
  /// The elements from each lane to the next, or kUneven if that varies.
  uint64_t lane_step;
};

struct Strip {
  const Jobs* jobs;
  Arrays arrays;
  Spread matrix, side;
  uint64_t rows;
  /// The lanes that hold their job's first row, and its last.
  LaneSet starts, ends;
  /// The low bits of each lane's first row in its job.
  uint32_t first_row[kMaxLanes];
  bool prefetches;
};

struct Outcome {
  /// These lanes were not written.
  LaneSet untrusted;
  LaneSet overflowed;
};

/// The tridiagonal and the pentadiagonal scan for one number at a time, which joins the tiles.
template <class T>
struct Scan {
  using Scalar = ComponentOf<T>;
  enum { kPartRows = 2 };
  WARPDICE_TRIDIAGONAL_SCALAR_NAMES(T, 1, 1)
#include "tridiagonal/portable/scan.inc"
};

template <class T>
struct BandScan {
  using Scalar = double;
  enum { kPartRows = 3 };
  WARPDICE_TRIDIAGONAL_SCALAR_NAMES(T, 2, 1)
#include "tridiagonal/portable/band.inc"
};

/// A scan's two passes over a tile, with a node for each lane.
template <class Family>
struct ScanKernels {
  unsigned lanes;
  void (*reduce)(const Strip&, typename Family::Node* const* nodes);
  /// Returns the lanes whose unknowns overflow or fail the family's checks. It writes no lane whose node has failed.
  LaneSet (*expand)(const Strip&, const typename Family::Node* const* nodes, bool writes);
};

struct ThomasKernels {
  /// The workspace holds two lines of elements for each row.
  Outcome (*solve)(const Strip&);

  /// Writes three lines of `line` factors for each row to x, which `side` spreads. They turn NaN where Thomas cannot be
  /// trusted.
  void (*factor)(const Strip&, uint64_t line);

  /// Solves as `solve` does, but reads those factors in place of the three diagonals.
  Outcome (*substitute)(const Strip&);
};

struct LuKernels {
  unsigned lanes;
  /// A strip's workspace, and the factors of one matrix, for each row and for a few more.
  std::size_t row_bytes, record_bytes;
  Outcome (*solve)(const Strip&);

  /// Factors the first matrix, with pivoting only if it must. Returns the status that a solve with the factors has.
  uint32_t (*factor)(const Work&, void* factors);

  Outcome (*substitute)(const Strip&, const void* factors);

  /// For one job, without SIMD. Returns whether its unknowns are finite.
  bool (*substitute_one)(const Work&, Place, const void* factors, void* workspace);
};

struct SweepKernel {
  unsigned lanes;
  /// The workspace for one part of a segment, and for one checkpoint.
  std::size_t part_bytes, checkpoint_bytes;
  /// Runs the compensated sweep on whole jobs, and gives each lane's status. It does not fill a failed job with NaN.
  void (*solve)(const Strip&, bool may_pivot, uint64_t segment_parts, unsigned char* statuses);
};

inline constexpr unsigned kSweepPartRows = 8;

WARPDICE_IN_EACH_ISA(ThomasKernels thomas_kernels(ElementType type);)
WARPDICE_IN_EACH_ISA(template <class T> ScanKernels<Scan<T>> scan_kernels();)
WARPDICE_IN_EACH_ISA(template <class T> ScanKernels<BandScan<T>> band_scan_kernels();)
WARPDICE_IN_EACH_ISA(LuKernels lu_kernels(const Work& work);)
WARPDICE_IN_EACH_ISA(SweepKernel sweep_kernel(const Work& work, uint64_t jobs);)

}  // namespace warpdice::tridiagonal::cpu
