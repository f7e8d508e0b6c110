// The kernels of band_lu.inc. This file is compiled once for each instruction set.
#include <vector>

#include "tridiagonal/cpu/reader.hpp"

namespace warpdice::tridiagonal::cpu::WARPDICE_ISA {
namespace {

/// Two registers' chains of operations overlap, unless one register's values already fill the processor.
template <class T, unsigned Reach>
constexpr unsigned kLuRegisters = kVectorBytes < 64 && Reach == 1 && std::floating_point<T> ? 2 : 1;

template <class T, unsigned Reach>
struct LuInLanes {
  using Scalar = double;
  enum { kPartRows = 1, kIsCompensated = 0 };
  WARPDICE_TRIDIAGONAL_LANE_NAMES(T, Reach)
#include "tridiagonal/cpu/band_lu.inc"

  /// An eliminated row, with its right-hand side and the random one.
  struct Kept {
    Upper upper;
    Value rhs, random;
  };
};

template <class T, unsigned Reach>
struct Lu {
  using Scalar = double;
  enum { kPartRows = 1 };
  WARPDICE_TRIDIAGONAL_SCALAR_NAMES(T, Reach, 1)
  WARPDICE_FORMULA Real fused(Real a, Real b, Real c) { return kHasFma ? __builtin_fma(a, b, c) : a * b + c; }
  // clang-format off
#include "tridiagonal/cpu/band_lu.inc"  // NOLINT(readability-duplicate-include)
#include "tridiagonal/portable/reading.inc"
  // clang-format on

  /// The factors of one matrix have one of these for each row, and kReach more.
  struct Record {
    Step step;
    Upper upper;
  };
};

template <class T, unsigned Reach>
Outcome solve_with_lu(const Strip& strip) {
  using S = LuInLanes<T, Reach>;
  using Value = typename S::Value;
  constexpr unsigned kRegisters = kLuRegisters<T, Reach>;
  auto* const kept = static_cast<typename S::Kept(*)[kRegisters]>(strip.arrays.workspace);
  typename S::Waiting waiting[kRegisters];
  std::fill_n(waiting, kRegisters, S::before_first_row());
  Value rhs[kRegisters][Reach]{};
  Value random[kRegisters][Reach]{};
  typename S::Real probes[kRegisters]{};
  const auto eliminate = [&](uint64_t number, unsigned part, const typename S::Entries& row) WARPDICE_VISITOR {
    typename S::Kept& own = kept[number][part];
    const auto step = S::template eliminate<true>(waiting[part], row, own.upper, probes[part]);
    own.rhs = S::forward(step, rhs[part], S::scaled_by(row.rhs, step.scale));
    own.random = S::forward(step, random[part], S::of_real(S::random_side(S::real(2), static_cast<uint32_t>(number))));
  };
  go_down<S, kRegisters>(strip, eliminate, kGoOn);
  for (uint64_t number = strip.rows; number < strip.rows + Reach; ++number) {
    WARPDICE_UNROLL
    for (unsigned part = 0; part < kRegisters; ++part) {
      eliminate(number, part, S::blank_row());
    }
  }

  Value later[kRegisters][2][S::kWidth]{};
  for (uint64_t number = strip.rows + Reach; number-- > Reach;) {
    WARPDICE_UNROLL
    for (unsigned part = 0; part < kRegisters; ++part) {
      typename S::Kept& own = kept[number][part];
      own.rhs = S::backward(own.upper, later[part][0], own.rhs);
      probes[part] = S::unless_ill_conditioned(probes[part], S::backward(own.upper, later[part][1], own.random));
    }
  }
  WARPDICE_UNROLL
  for (unsigned part = 0; part < kRegisters; ++part) {
    probes[part] = S::probed_value(probes[part], later[part][0][0]);
  }
  const LaneSet untrusted = failing<double>(probes);
  return {untrusted, go_up<S, kRegisters>(strip, untrusted, [&](uint64_t number, unsigned part) WARPDICE_VISITOR {
            return kept[number + Reach][part].rhs;
          })};
}

template <class T, unsigned Reach, bool MayPivot>
bool factor_once(const Work& work, typename Lu<T, Reach>::Record* records) {
  using S = Lu<T, Reach>;
  const uint64_t steps = work.jobs.rows + Reach;
  Arrays arrays = work.arrays;
  Jobs jobs = work.jobs;
  // Rows are read with a right-hand side.
  const T unused{};
  arrays.rhs = &unused;
  jobs.side_row_stride = 0;
  typename S::Waiting waiting = S::before_first_row();
  std::vector<typename S::Value> random(steps);
  typename S::Value random_waiting[Reach]{};
  double probe = 0;
  for (uint64_t k = 0; k < steps && probe == 0; ++k) {
    records[k].step =
        S::template eliminate<MayPivot>(waiting, S::read_row(&jobs, &arrays, {}, false, k), records[k].upper, probe);
    random[k] = S::forward(records[k].step, random_waiting, S::of_real(S::random_side(2, static_cast<uint32_t>(k))));
  }
  typename S::Value later[S::kWidth]{};
  for (uint64_t k = steps; k-- > Reach && probe == 0;) {
    probe = S::unless_ill_conditioned(probe, S::backward(records[k].upper, later, random[k]));
  }
  return probe == 0;
}

template <class T, unsigned Reach>
uint32_t factor_one(const Work& work, void* factors) {
  auto* const records = static_cast<typename Lu<T, Reach>::Record*>(factors);
  return factor_once<T, Reach, false>(work, records)  ? kSolved
         : factor_once<T, Reach, true>(work, records) ? kPivoted
                                                      : kUntrusted;
}

/// A row's factors, in the arithmetic of the family S. They may be real where that is complex.
template <class S, class Record>
WARPDICE_FUNCTION std::pair<typename S::Step, typename S::Upper> widened(const Record& record) {
  const auto value = [](auto own) WARPDICE_VISITOR {
    return S::value_of(S::real(real_part(own)), S::real(imaginary_part(own)));
  };
  std::pair<typename S::Step, typename S::Upper> result;
  result.first.scale = S::real(record.step.scale);
  result.first.inverse = value(record.step.inverse);
  WARPDICE_UNROLL
  for (int k = 0; k < S::kWidth; ++k) {
    result.first.swaps[k / 2] = S::in_every_lane(record.step.swaps[k / 2]);
    result.first.multiplier[k / 2] = value(record.step.multiplier[k / 2]);
    result.second.next[k] = value(record.upper.next[k]);
  }
  return result;
}

template <class Entry, class T, unsigned Reach>
Outcome substitute_in_lanes(const Strip& strip, const void* factors) {
  using S = LuInLanes<T, Reach>;
  using Array = Values<S, kLuRegisters<T, Reach>>;
  constexpr unsigned kRegisters = kLuRegisters<T, Reach>;
  const auto* const records = static_cast<const typename Lu<Entry, Reach>::Record*>(factors);
  auto* const kept = static_cast<typename S::Value(*)[kRegisters]>(strip.arrays.workspace);
  const typename Array::template MoverOf<> side(strip.side);
  typename S::Value waiting[kRegisters][Reach]{};
  const auto take = [&](uint64_t number, unsigned part, typename S::Value rhs) WARPDICE_VISITOR {
    const auto step = widened<S>(records[number]).first;
    kept[number][part] = S::forward(step, waiting[part], S::scaled_by(rhs, step.scale));
  };
  Array rhs;
  for (uint64_t block = 0, blocks = Array::Lines::count_in(strip.rows); block < blocks; ++block) {
    const Rows rows = Array::Lines::rows_of(block, strip.rows);
    if (strip.prefetches) {
      side.prefetch(strip.arrays.rhs, rows);
      side.prefetch(strip.arrays.x, rows);
    }
    side.load(strip.arrays.rhs, rows, rhs.blocks);
    for (unsigned k = 0; k < rows.count; ++k) {
      WARPDICE_UNROLL
      for (unsigned part = 0; part < kRegisters; ++part) {
        take(rows.first + k, part, rhs.at(k, part));
      }
    }
  }
  WARPDICE_UNROLL
  for (unsigned k = 0; k < Reach * kRegisters; ++k) {
    take(strip.rows + k / kRegisters, k % kRegisters, S::of_real(S::real(0)));
  }
  typename S::Value later[kRegisters][S::kWidth]{};
  return {0, go_up<S, kRegisters>(strip, 0, [&](uint64_t number, unsigned part) WARPDICE_VISITOR {
            return S::backward(widened<S>(records[number + Reach]).second, later[part], kept[number + Reach][part]);
          })};
}

template <class Entry, class T, unsigned Reach>
bool substitute_one(const Work& work, Place place, const void* factors, void* workspace) {
  using S = Lu<T, Reach>;
  const auto* const records = static_cast<const typename Lu<Entry, Reach>::Record*>(factors);
  auto* const kept = static_cast<typename S::Value*>(workspace);
  const uint64_t rows = work.jobs.rows;
  const uint64_t stride = work.jobs.side_row_stride;
  const Arrays arrays = work.arrays;
  typename S::Cursor rhs = S::on_rhs(&arrays, place.side, stride);
  typename S::Value waiting[Reach]{};
  for (uint64_t k = 0; k < rows + Reach; ++k) {
    const auto step = widened<S>(records[k]).first;
    kept[k] = S::forward(step, waiting, S::scaled_by(S::take(&rhs, !S::kIsComplex, k < rows, {}), step.scale));
  }
  typename S::Value later[S::kWidth]{};
  bool is_finite = true;
  for (uint64_t k = rows; k-- > 0;) {
    const auto x = S::backward(widened<S>(records[k + Reach]).second, later, kept[k + Reach]);
    is_finite &= S::probed_value(0, S::value_of(S::narrowed(real_part(x)), S::narrowed(imaginary_part(x)))) == 0;
    S::write_unknown(&arrays, place.side + k * stride, x);
  }
  return is_finite;
}

template <class Entry, class T, unsigned Reach>
LuKernels lu_kernels_for() {
  constexpr unsigned kRegisters = kLuRegisters<T, Reach>;
  return {kRegisters * kLanes<double>,
          kRegisters * sizeof(typename LuInLanes<T, Reach>::Kept),
          sizeof(typename Lu<Entry, Reach>::Record),
          solve_with_lu<T, Reach>,
          factor_one<Entry, Reach>,
          substitute_in_lanes<Entry, T, Reach>,
          substitute_one<Entry, T, Reach>};
}

}  // namespace

LuKernels lu_kernels(const Work& work) {
  return work.type.with([&]<class T>(T /*type*/) {
    if (work.jobs.has_real_matrix != 0) {
      return work.jobs.reach == 1 ? lu_kernels_for<ComponentOf<T>, T, 1>() : lu_kernels_for<ComponentOf<T>, T, 2>();
    }
    return work.jobs.reach == 1 ? lu_kernels_for<T, T, 1>() : lu_kernels_for<T, T, 2>();
  });
}

}  // namespace warpdice::tridiagonal::cpu::WARPDICE_ISA
