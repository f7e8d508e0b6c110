// The SIMD kernels of Thomas's algorithm and the tridiagonal scan. This file is compiled once for each instruction set.
#include "tridiagonal/cpu/reader.hpp"

namespace warpdice::tridiagonal::cpu::WARPDICE_ISA {
namespace {

constexpr unsigned kRegisters = kLineRegisters;

template <class T>
struct Simd {
  using Scalar = ComponentOf<T>;
  enum { kPartRows = 2, kIsCompensated = 0 };
  WARPDICE_TRIDIAGONAL_LANE_NAMES(T, 1)
#include "tridiagonal/portable/plain.inc"

  WARPDICE_FORMULA Row as_row(const Entries& row) { return {row.at[0], row.at[1], row.at[2], row.rhs}; }
};

/// The factors of a row are its lower entry over the pivot, the pivot's inverse, and its upper entry over the pivot.
template <class T, bool IsFactored>
Outcome thomas(const Strip& strip) {
  using S = Simd<T>;
  constexpr LaneSet kAllLanes = (1U << strip_lanes(kTypeOf<T>)) - 1;
  auto* const kept = static_cast<typename S::Pivot(*)[kRegisters]>(strip.arrays.workspace);
  typename S::Carried carried[kRegisters]{};
  const auto eliminate = [&](uint64_t number, unsigned part, const typename S::Entries& row) WARPDICE_VISITOR {
    if constexpr (IsFactored) {
      carried[part].row = {row.at[2], S::minus_times(S::times(row.rhs, row.at[1]), row.at[0], carried[part].row.rhs)};
    } else {
      S::advance(&carried[part], S::as_row(row));
    }
    kept[number][part].upper = carried[part].row.upper;
    kept[number][part].rhs = carried[part].row.rhs;
  };
  LaneSet untrusted = 0;
  // Batches that need pivoting usually show it in their first rows.
  go_down<S, kRegisters>(strip, eliminate, [&](Rows rows) WARPDICE_VISITOR {
    if ((rows.first & (rows.first - 1)) == 0 || rows.first + rows.count == strip.rows) {
      typename S::Real probes[kRegisters];
      WARPDICE_UNROLL
      for (unsigned part = 0; part < kRegisters; ++part) {
        probes[part] = S::carried_probe(carried[part]);
      }
      untrusted = failing<typename S::Scalar>(probes);
    }
    return untrusted != kAllLanes;
  });
  if (untrusted == kAllLanes) {
    return {untrusted, 0};
  }
  typename S::Value next[kRegisters]{};
  const auto substitute = [&](uint64_t number, unsigned part)
                              WARPDICE_VISITOR { return next[part] = S::substituted(kept[number][part], next[part]); };
  return {untrusted, go_up<S, kRegisters>(strip, untrusted, substitute)};
}

template <class T>
void factor(const Strip& strip, uint64_t line) {
  using S = Simd<T>;
  using Array = Values<S, kRegisters>;
  const typename Array::template MoverOf<> out(strip.side);
  typename S::Carried carried[kRegisters]{};
  Array factors[3];
  uint64_t first = 0;
  const auto eliminate = [&](uint64_t number, unsigned part, const typename S::Entries& row) WARPDICE_VISITOR {
    const typename S::Value reciprocal = S::factor_row(&carried[part], S::as_row(row));
    const auto k = static_cast<unsigned>(number - first);
    factors[0].set(k, part, S::times(row.at[0], reciprocal));
    factors[1].set(k, part,
                   S::value_of(S::probed(real_part(reciprocal), carried[part].error), imaginary_part(reciprocal)));
    factors[2].set(k, part, carried[part].row.upper);
  };
  go_down<S, kRegisters, false>(strip, eliminate, [&](Rows rows) WARPDICE_VISITOR {
    for (unsigned k = 0; k < 3; ++k) {
      out.store(factors[k].blocks, rows, 0, static_cast<T*>(strip.arrays.x) + k * line);
    }
    first += rows.count;
    return true;
  });
}

/// Leaves a link for each row but the last, if there are `links`.
template <class T>
__attribute__((noinline)) void join_rows(const Strip& strip, typename Simd<T>::Run* whole,
                                         typename Simd<T>::Link (*links)[kRegisters]) {
  using S = Simd<T>;
  typename S::Run runs[kRegisters]{};
  const auto extend = [&](uint64_t number, unsigned part, const typename S::Entries& row) WARPDICE_VISITOR {
    if (number == 0) {
      runs[part] = S::run_of_row(S::as_row(row));
    } else {
      typename S::Link link;
      runs[part] = S::extended(runs[part], S::as_row(row), &link);
      if (links != nullptr) {
        links[number - 1][part] = link;
      }
    }
  };
  go_down<S, kRegisters>(strip, extend, kGoOn);
  WARPDICE_UNROLL
  for (unsigned part = 0; part < kRegisters; ++part) {
    whole[part] = runs[part];
  }
}

template <class T>
void reduce(const Strip& strip, typename Scan<T>::Node* const* nodes) {
  using Scalar = ComponentOf<T>;
  typename Simd<T>::Run runs[kRegisters];
  join_rows<T>(strip, runs, nullptr);
  for (unsigned lane = 0; lane < strip_lanes(kTypeOf<T>); ++lane) {
    copy_from_lane<Scalar>(runs[lane / kLanes<Scalar>], lane % kLanes<Scalar>, nodes[lane]->run);
  }
}

template <class T>
LaneSet expand(const Strip& strip, const typename Scan<T>::Node* const* nodes, bool /*writes*/) {
  using S = Simd<T>;
  using Scalar = ComponentOf<T>;
  typename S::Link links[kTileRows][kRegisters];
  typename S::Run runs[kRegisters];
  join_rows<T>(strip, runs, links);
  typename S::Edge left[kRegisters]{};
  typename S::Edge right[kRegisters]{};
  LaneSet failed = 0;
  for (unsigned lane = 0; lane < strip_lanes(kTypeOf<T>); ++lane) {
    copy_to_lane<Scalar>(nodes[lane]->ends.left, lane % kLanes<Scalar>, left[lane / kLanes<Scalar>]);
    copy_to_lane<Scalar>(nodes[lane]->ends.right, lane % kLanes<Scalar>, right[lane / kLanes<Scalar>]);
    failed |= nodes[lane]->ends.statuses == kSolved ? 0 : 1U << lane;
  }
  return ~failed & go_up<S, kRegisters>(strip, failed, [&](uint64_t number, unsigned part) WARPDICE_VISITOR {
    if (number + 1 < strip.rows) {
      right[part] = S::between(links[number][part], left[part], right[part]);
    }
    return right[part].before;
  });
}

}  // namespace

ThomasKernels thomas_kernels(ElementType type) {
  return type.with([]<class T>(T /*type*/) -> ThomasKernels { return {thomas<T, false>, factor<T>, thomas<T, true>}; });
}

template <class T>
ScanKernels<Scan<T>> scan_kernels() {
  return {strip_lanes(kTypeOf<T>), reduce<T>, expand<T>};
}

template ScanKernels<Scan<float>> scan_kernels<float>();
template ScanKernels<Scan<double>> scan_kernels<double>();
template ScanKernels<Scan<std::complex<float>>> scan_kernels<std::complex<float>>();
template ScanKernels<Scan<std::complex<double>>> scan_kernels<std::complex<double>>();

}  // namespace warpdice::tridiagonal::cpu::WARPDICE_ISA
