// The compensated sweep, with a job in each lane of a register. This file is compiled once for each instruction set.
#include "tridiagonal/cpu/reader.hpp"

namespace warpdice::tridiagonal::cpu::WARPDICE_ISA {
namespace {

constexpr unsigned kSweepLanes = kLanes<double>;

/// The open sweep and the ring's read a strip alike.
template <class T, unsigned Reach>
struct RowsInF64 {
  using Scalar = double;
  enum { kPartRows = 1, kIsCompensated = 0 };
  WARPDICE_TRIDIAGONAL_LANE_NAMES(T, Reach)
#include "tridiagonal/portable/rows.inc"
};

template <class Family>
__attribute__((noinline)) void read_rows(Reader<Family, 1>& reader, Rows rows) {
  reader.read(rows);
}

/// The workspace holds the pivots of a segment, and then the checkpoints.
template <class Family>
WARPDICE_FUNCTION typename Family::Sweep sweep_in(const Strip& strip, const typename Family::Source& source,
                                                  uint64_t segment_parts) {
  auto* const pivots = static_cast<typename Family::Pivot*>(strip.arrays.workspace);
  auto* const checkpoints = reinterpret_cast<typename Family::Value*>(pivots + segment_parts * Family::kPartRows);
  return {&source, strip.rows, strip.arrays.x == strip.arrays.rhs, checkpoints, 1, segment_parts, pivots};
}

template <class T, unsigned Reach, bool IsRing>
struct Compensated {
  using Scalar = double;
  enum { kPartRows = kSweepPartRows, kIsCompensated = 1, kKeepsPivots = 1 };
  static constexpr bool kIsRing = IsRing;
  WARPDICE_TRIDIAGONAL_LANE_NAMES(T, Reach)

  // clang-format off
#include "tridiagonal/portable/rows.inc"  // NOLINT(readability-duplicate-include)
#include "tridiagonal/portable/scaling.inc"
#include "tridiagonal/portable/numbers.inc"
#include "tridiagonal/portable/pivoting.inc"
  // clang-format on

  using Given = RowsInF64<T, Reach>;
  using Array = Values<Given, 1>;

  struct Source {
    const Strip& strip;
    Reader<Given, 1>& reader;
  };

  /// The rows of a part are one run, or in a ring two: the even positions ascend, and the odd ones descend.
  struct Run {
    Rows rows;
    /// The first row's place in the part, and the step to the next row's.
    unsigned place, step;
  };

  WARPDICE_FORMULA Run run_of(uint64_t first, uint64_t rows, unsigned number) {
    const uint64_t left = first < rows ? rows - first : 0;
    const unsigned count = left < kPartRows ? static_cast<unsigned>(left) : unsigned{kPartRows};
    return !kIsRing      ? Run{{first, count}, 0, 1}
           : number == 0 ? Run{{first / 2, (count + 1) / 2}, 0, 2}
                         : Run{{rows - first / 2 - count / 2, count / 2}, count / 2 * 2 - 1, 0U - 2};
  }

  WARPDICE_FORMULA void read_part(const Source* source, uint64_t first, Entries* rows) {
    for (unsigned k = 0; k < kPartRows && first + kPartRows > source->strip.rows; ++k) {
      rows[k] = blank_row();
    }
    for (unsigned number = 0; number < (kIsRing ? 2 : 1); ++number) {
      const Run run = run_of(first, source->strip.rows, number);
      if (run.rows.count > 0) {
        read_rows(source->reader, run.rows);
      }
      for (unsigned k = 0; k < run.rows.count; ++k) {
        const auto given = source->reader.row(k);
        Entries& row = rows[run.place + k * run.step];
        WARPDICE_UNROLL
        for (unsigned d = 0; d < kDiagonals; ++d) {
          row.at[d] = given.at[d];
        }
        row.rhs = given.rhs;
      }
    }
  }

  WARPDICE_FORMULA void write_part(const Source* source, uint64_t first, const Value* x, Mask writes) {
    const typename Array::template MoverOf<> side(source->strip.side);
    for (unsigned number = 0; number < (kIsRing ? 2 : 1); ++number) {
      const Run run = run_of(first, source->strip.rows, number);
      Array unknowns;
      for (unsigned k = 0; k < run.rows.count; ++k) {
        unknowns.set(k, 0, x[run.place + k * run.step]);
      }
      side.store(unknowns.blocks, run.rows, lanes_of<double>(!writes), source->strip.arrays.x);
    }
  }

#include "tridiagonal/portable/sweep.inc"

  static void solve_strip(const Strip& strip, bool may_pivot, uint64_t segment_parts, unsigned char* statuses) {
    Reader<Given, 1> reader(strip);
    const Source source{strip, reader};
    const Sweep sweep = sweep_in<Compensated>(strip, source, segment_parts);
    const Code codes = solve(&sweep, may_pivot);
    for (unsigned lane = 0; lane < kSweepLanes; ++lane) {
      statuses[lane] = static_cast<unsigned char>(codes[lane]);
    }
  }
};

/// One open tridiagonal system is faster without lanes, which would only repeat it.
template <class T>
struct CompensatedAlone {
  using Scalar = double;
  enum { kPartRows = kSweepPartRows, kKeepsPivots = 1 };
  static constexpr bool kIsRing = false;
  WARPDICE_TRIDIAGONAL_SCALAR_NAMES(T, 1, 1)
  WARPDICE_FORMULA Real fused(Real a, Real b, Real c) { return __builtin_fma(a, b, c); }
#include "tridiagonal/portable/compensated.inc"

  static void solve_strip(const Strip& strip, bool may_pivot, uint64_t segment_parts, unsigned char* statuses) {
    const Source source{strip.jobs, &strip.arrays, {strip.matrix.first[0], strip.side.first[0], 0, 0}};
    const Sweep sweep = sweep_in<CompensatedAlone>(strip, source, segment_parts);
    *statuses = static_cast<unsigned char>(solve(&sweep, may_pivot));
  }
};

template <class Family>
SweepKernel sweep_kernel_of() {
  return {std::same_as<typename Family::Real, double> ? 1 : kSweepLanes,
          Family::kPartRows * sizeof(typename Family::Pivot),
          Family::kCheckpointValues * sizeof(typename Family::Value), Family::solve_strip};
}

}  // namespace

SweepKernel sweep_kernel(const Work& work, uint64_t jobs) {
  const bool is_wide = work.jobs.reach == 2;
  return work.type.with([&]<class T>(T /*type*/) {
    if (work.jobs.periodic != 0) {
      return is_wide ? sweep_kernel_of<Compensated<T, 2, true>>() : sweep_kernel_of<Compensated<T, 1, true>>();
    }
    return is_wide    ? sweep_kernel_of<Compensated<T, 2, false>>()
           : jobs > 1 ? sweep_kernel_of<Compensated<T, 1, false>>()
                      : sweep_kernel_of<CompensatedAlone<T>>();
  });
}

}  // namespace warpdice::tridiagonal::cpu::WARPDICE_ISA
