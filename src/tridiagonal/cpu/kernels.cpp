// The SIMD kernels of Thomas's algorithm and the scan. This file is compiled once for each instruction set.
#include "tridiagonal/cpu/kernels.hpp"

#include "tridiagonal/cpu/blocks.hpp"

namespace warpdice::tridiagonal::cpu::WARPDICE_ISA {
namespace {

template <class Scalar>
struct Simd {
  using Real = Vector<Scalar>;
  enum { kPartRows = kPlainRows };

  WARPDICE_FORMULA Real fused(Real a, Real b, Real c) { return kHasFma ? vector_fma(a, b, c) : a * b + c; }
  WARPDICE_FORMULA Real quick_reciprocal(Real x) { return 1 / x; }
  WARPDICE_FORMULA Real magnitude(Real x) {
    return as_vector_of<Scalar>(as_vector_of<uint32_t>(x) & ~as_vector_of<uint32_t>(-Real{}));
  }
  /// All ones is a NaN, and setting them is quicker than a blend. A size that is NaN passes, which saves an
  /// instruction: it spoils the next pivot anyway.
  WARPDICE_FORMULA Real unless_over(Real value, Real size, Real limit) {
    return as_vector_of<Scalar>(as_vector_of<uint32_t>(value) | as_vector_of<uint32_t>(size > limit));
  }
  WARPDICE_FORMULA Real unless_negligible(Real ratio) {
    return magnitude(ratio) < kNegligible<Scalar> ? Real{} : ratio;
  }

  WARPDICE_TRIDIAGONAL_NAMES
#include "tridiagonal/portable/plain.inc"
};

/// The lanes whose probe is not 0.
template <class T>
WARPDICE_FUNCTION LaneSet failing(const Line<T>& probes) {
  LaneSet lanes = 0;
  WARPDICE_UNROLL
  for (unsigned part = 0; part < kRegisters; ++part) {
    const Vector<std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>> fails = probes[part] != 0;
    lanes |= static_cast<LaneSet>(lane_bits(fails)) << (part * kLanes<T>);
  }
  return lanes;
}

template <class T>
WARPDICE_FUNCTION void clear(LaneSet lanes, Line<T>& line) {
  WARPDICE_UNROLL
  for (unsigned part = 0; part < kRegisters; ++part) {
    decltype(line[0] != 0) bit{};
    WARPDICE_UNROLL
    for (unsigned lane = 0; lane < kLanes<T>; ++lane) {
      bit[lane] = 1 << (part * kLanes<T> + lane);
    }
    line[part] = (bit & static_cast<int>(lanes)) != 0 ? Vector<T>{} : line[part];
  }
}

/// Calls visit(row's number, register, row) down the strip, and after(rows) at the end of each block.
template <class T, bool HasRhs = true, class Visit, class After>
WARPDICE_FUNCTION void go_down(const Strip<T>& strip, const Visit& visit, const After& after) {
  const Mover<T> matrix(strip.matrix, strip.rows);
  const Mover<T> side(strip.side, strip.rows);
  Block<T> lower;
  Block<T> diag;
  Block<T> upper;
  Block<T> rhs;
  for (uint64_t block = 0, blocks = blocks_in<T>(strip.rows); block < blocks; ++block) {
    const Rows rows = rows_of_block<T>(block, strip.rows);
    if (strip.prefetches) {
      matrix.prefetch(strip.arrays.lower, rows);
      matrix.prefetch(strip.arrays.diag, rows);
      matrix.prefetch(strip.arrays.upper, rows);
    }
    if (strip.prefetches && HasRhs) {
      side.prefetch(strip.arrays.rhs, rows);
      side.prefetch(strip.arrays.x, rows);
    }
    matrix.load(strip.arrays.lower, rows, lower);
    matrix.load(strip.arrays.diag, rows, diag);
    matrix.load(strip.arrays.upper, rows, upper);
    if constexpr (HasRhs) {
      side.load(strip.arrays.rhs, rows, rhs);
    }
    if (block == 0) {
      clear<T>(strip.opens, lower.row[0]);
    }
    if (block + 1 == blocks) {
      clear<T>(strip.closes, upper.row[rows.count - 1]);
    }
    for (unsigned k = 0; k < rows.count; ++k) {
      WARPDICE_UNROLL
      for (unsigned part = 0; part < kRegisters; ++part) {
        visit(rows.first + k, part,
              {lower.row[k][part], diag.row[k][part], upper.row[k][part], HasRhs ? rhs.row[k][part] : Vector<T>{}});
      }
    }
    after(rows);
  }
}

/// Writes unknown(row's number, register) up the strip. Returns the lanes that are not finite.
template <class T, class Unknown>
WARPDICE_FUNCTION LaneSet go_up(const Strip<T>& strip, LaneSet left_out, const Unknown& unknown) {
  const Mover<T> side(strip.side, strip.rows);
  Block<T> x;
  Line<T> probes{};
  for (uint64_t block = blocks_in<T>(strip.rows); block-- > 0;) {
    const Rows rows = rows_of_block<T>(block, strip.rows);
    for (unsigned k = rows.count; k-- > 0;) {
      WARPDICE_UNROLL
      for (unsigned part = 0; part < kRegisters; ++part) {
        x.row[k][part] = unknown(rows.first + k, part);
        probes[part] = Simd<T>::probed(probes[part], x.row[k][part]);
      }
    }
    side.store(x, rows, left_out, strip.arrays.x);
  }
  return failing<T>(probes) & ~left_out;
}

#define WARPDICE_VISITOR __attribute__((always_inline))

constexpr auto kNothing = [](Rows /*rows*/) WARPDICE_VISITOR {};

template <class T, bool IsFactored>
Outcome thomas(const Strip<T>& strip) {
  using S = Simd<T>;
  struct Kept {
    Line<T> upper, rhs;
  };
  auto* const kept = static_cast<Kept*>(strip.arrays.workspace);
  typename S::Carried carried[kRegisters]{};
  const auto eliminate = [&](uint64_t number, unsigned part, typename S::Row row) WARPDICE_VISITOR {
    if constexpr (IsFactored) {
      carried[part].row.upper = row.upper;
      carried[part].row.rhs = S::eliminated_rhs(carried[part].row.rhs, row.lower, row.rhs, row.diag);
    } else {
      S::advance(&carried[part], row);
    }
    kept[number].upper[part] = carried[part].row.upper;
    kept[number].rhs[part] = carried[part].row.rhs;
  };
  go_down(strip, eliminate, kNothing);

  Line<T> probes;
  WARPDICE_UNROLL
  for (unsigned part = 0; part < kRegisters; ++part) {
    probes[part] = S::carried_probe(carried[part]);
  }
  const LaneSet untrusted = failing<T>(probes);
  Line<T> next{};
  const auto substitute = [&](uint64_t number, unsigned part) WARPDICE_VISITOR {
    return next[part] = S::substituted({kept[number].upper[part], kept[number].rhs[part]}, next[part]);
  };
  return {untrusted, go_up(strip, untrusted, substitute)};
}

template <class T>
void factor(const Strip<T>& strip, uint64_t line) {
  using S = Simd<T>;
  const Mover<T> out(strip.side, strip.rows);
  typename S::Carried carried[kRegisters]{};
  Block<T> factors[3];
  uint64_t first = 0;
  const auto eliminate = [&](uint64_t number, unsigned part, typename S::Row row) WARPDICE_VISITOR {
    const Vector<T> reciprocal = S::factor_row(&carried[part], row);
    factors[0].row[number - first][part] = row.lower;
    factors[1].row[number - first][part] = S::probed(reciprocal, carried[part].error);
    factors[2].row[number - first][part] = carried[part].row.upper;
  };
  go_down<T, false>(strip, eliminate, [&](Rows rows) WARPDICE_VISITOR {
    for (unsigned k = 0; k < 3; ++k) {
      out.store(factors[k], rows, 0, strip.arrays.x + k * line);
    }
    first += rows.count;
  });
}

/// Calls keep(row's number, register, link) for each row but the last.
template <class T, class Keep>
WARPDICE_FUNCTION void join_rows(const Strip<T>& strip, typename Simd<T>::Run (&runs)[kRegisters], const Keep& keep) {
  const auto extend = [&](uint64_t number, unsigned part, typename Simd<T>::Row row) WARPDICE_VISITOR {
    if (number == 0) {
      runs[part] = Simd<T>::run_of_row(row);
    } else {
      typename Simd<T>::Link link;
      runs[part] = Simd<T>::extended(runs[part], row, &link);
      keep(number - 1, part, link);
    }
  };
  go_down(strip, extend, kNothing);
}

template <class T>
void reduce(const Strip<T>& strip, typename Plain<T>::Node* const* nodes) {
  typename Simd<T>::Run runs[kRegisters]{};
  join_rows(strip, runs, [](uint64_t, unsigned, const typename Simd<T>::Link&) WARPDICE_VISITOR {});
  for (unsigned lane = 0; lane < kStripLanes<T>; ++lane) {
    const auto& [first, last, first_error, last_error] = runs[lane / kLanes<T>];
    const unsigned k = lane % kLanes<T>;
    nodes[lane]->run = {{first.offset[k], first.left[k], first.right[k]},
                        {last.lower[k], last.diag[k], last.upper[k], last.rhs[k]},
                        first_error[k],
                        last_error[k]};
  }
}

template <class T>
LaneSet expand(const Strip<T>& strip, const typename Plain<T>::Node* const* nodes) {
  using S = Simd<T>;
  typename S::Link links[kTileRows][kRegisters];
  typename S::Run runs[kRegisters]{};
  join_rows(strip, runs, [&](uint64_t number, unsigned part, const typename S::Link& link) WARPDICE_VISITOR {
    links[number][part] = link;
  });
  Line<T> left{};
  Line<T> right{};
  LaneSet failed = 0;
  for (unsigned lane = 0; lane < kStripLanes<T>; ++lane) {
    left[lane / kLanes<T>][lane % kLanes<T>] = nodes[lane]->ends.left.before;
    right[lane / kLanes<T>][lane % kLanes<T>] = nodes[lane]->ends.right.before;
    failed |= nodes[lane]->ends.are_solved != 0 ? 0 : 1U << lane;
  }
  return go_up(strip, failed, [&](uint64_t number, unsigned part) WARPDICE_VISITOR {
    if (number + 1 < strip.rows) {
      right[part] = S::between(links[number][part], {left[part]}, {right[part]}).before;
    }
    return right[part];
  });
}

}  // namespace

template <class T>
Kernels<T> kernels() {
  return {thomas<T, false>, factor<T>, thomas<T, true>, reduce<T>, expand<T>};
}

template Kernels<float> kernels();
template Kernels<double> kernels();

}  // namespace warpdice::tridiagonal::cpu::WARPDICE_ISA
