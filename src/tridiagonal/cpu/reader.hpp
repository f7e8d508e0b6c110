// Reads a strip's rows, and writes its unknowns, a block at a time.
#pragma once

#include "tridiagonal/cpu/blocks.hpp"

namespace warpdice::tridiagonal::cpu::WARPDICE_ISA {

/// A block of values for a family of the portable sources.
template <class Family, unsigned Registers>
struct Values {
  static constexpr unsigned kComponents = Family::kIsComplex ? 2 : 1;
  using Lines = Block<typename Family::Scalar, Registers>;

  template <unsigned Components = kComponents>
  using MoverOf = Mover<typename Family::Component, Components, typename Family::Scalar, Registers>;

  [[nodiscard]] WARPDICE_FUNCTION typename Family::Value at(unsigned row, unsigned part) const {
    return Family::value_of(blocks[0].row[row][part], blocks[kComponents - 1].row[row][part]);
  }

  WARPDICE_FUNCTION void set(unsigned row, unsigned part, typename Family::Value value) {
    blocks[kComponents - 1].row[row][part] = imaginary_part(value);
    blocks[0].row[row][part] = real_part(value);
  }

  Lines blocks[kComponents];
};

template <class Family, unsigned Registers>
class Reader {
 public:
  using Array = Values<Family, Registers>;
  using Lines = typename Array::Lines;

  explicit WARPDICE_FUNCTION Reader(const Strip& strip) : strip_(strip), side_(strip.side) {}

  template <bool HasRhs = true>
  WARPDICE_FUNCTION void read(Rows rows) {
    if (!Family::kIsComplex || strip_.jobs->has_real_matrix == 0) {
      read_matrix<Array::kComponents>(rows);
    } else if constexpr (Family::kIsComplex) {
      read_matrix<1>(rows);
    }
    if constexpr (HasRhs) {
      if (strip_.prefetches) {
        side_.prefetch(strip_.arrays.rhs, rows);
        side_.prefetch(strip_.arrays.x, rows);
      }
      side_.load(strip_.arrays.rhs, rows, rhs_.blocks);
    }
  }

  /// Row k of those that were last read.
  template <bool HasRhs = true>
  [[nodiscard]] WARPDICE_FUNCTION typename Family::Entries row(unsigned k, unsigned part = 0) const {
    typename Family::Entries entries{};
    WARPDICE_UNROLL
    for (unsigned d = 0; d < kDiagonals; ++d) {
      entries.at[d] = diagonals_[d].at(k, part);
    }
    if constexpr (HasRhs) {
      entries.rhs = rhs_.at(k, part);
    }
    return entries;
  }

 private:
  using Scalar = typename Family::Scalar;
  static constexpr unsigned kReach = Family::kReach;
  static constexpr unsigned kDiagonals = Family::kDiagonals;
  static constexpr Spread kConstant{};

  template <unsigned Components>
  WARPDICE_FUNCTION void read_matrix(Rows rows) {
    const Jobs& jobs = *strip_.jobs;
    const bool is_at_edge = rows.first < kReach || rows.first + rows.count + kReach > strip_.rows;
    for (unsigned d = 0; d < kDiagonals; ++d) {
      const bool moves = d == kReach || jobs.has_constant_off_diagonals == 0;
      const typename Array::template MoverOf<Components> mover(moves ? strip_.matrix : kConstant);
      const void* const array = strip_.arrays.diagonal[d + 2 - kReach];
      const uint64_t shift = jobs.transposed != 0 && moves ? uint64_t{d} - kReach : 0;
      if (strip_.prefetches) {
        mover.prefetch(array, rows);
      }
      if (is_at_edge && shift != 0) {
        read_shifted_edge(mover, d, rows);
      } else {
        const auto shifted = static_cast<int64_t>(shift * strip_.matrix.row_stride * Components);
        mover.load(static_cast<const typename Family::Component*>(array) + shifted, rows, diagonals_[d].blocks);
      }
      if constexpr (Components < Array::kComponents) {
        __builtin_memset(diagonals_[d].blocks[1].row, 0, rows.count * sizeof diagonals_[d].blocks[1].row[0]);
      }
    }
    if (is_at_edge && jobs.periodic == 0) {
      clear_corners(rows);
    }
  }

  /// The lanes in which a row's entry on the diagonal d lies outside the matrix.
  [[nodiscard]] WARPDICE_FUNCTION LaneSet outside(unsigned d, uint64_t row) const {
    return row + d < kReach ? strip_.starts : row + d >= strip_.rows + kReach ? strip_.ends : 0;
  }

  /// A transposed matrix has an entry in the row of its column, which may lie outside the array. A ring has it at the
  /// other end, and an open system does not use it.
  template <class MoverOfDiagonal>
  __attribute__((noinline)) void read_shifted_edge(const MoverOfDiagonal& mover, unsigned d, Rows rows) {
    const uint64_t around = d < kReach ? strip_.jobs->rows : 0 - strip_.jobs->rows;
    for (unsigned k = 0; k < rows.count; ++k) {
      const LaneSet wraps = outside(d, rows.first + k);
      for (unsigned lane = 0; lane < Registers * kLanes<Scalar>; ++lane) {
        mover.load_one(strip_.arrays.diagonal[d + 2 - kReach],
                       rows.first + k + d - kReach + ((wraps >> lane) % 2 == 1 ? around : 0), lane, k,
                       diagonals_[d].blocks);
      }
    }
  }

  WARPDICE_FUNCTION void clear_corners(Rows rows) {
    WARPDICE_UNROLL
    for (unsigned away = 1; away <= kReach; ++away) {
      WARPDICE_UNROLL
      for (unsigned k = 0; k < kReach; ++k) {
        if (k < rows.count) {
          clear(kReach - away, rows.first, k);
          clear(kReach + away, rows.first, rows.count - 1 - k);
        }
      }
    }
  }

  WARPDICE_FUNCTION void clear(unsigned d, uint64_t first, unsigned k) {
    const LaneSet lanes = outside(d, first + k);
    for (unsigned part = 0; part < Registers && lanes != 0; ++part) {
      const auto is_outside = mask_of<Scalar>(lanes >> part * kLanes<Scalar>);
      diagonals_[d].set(k, part,
                        Family::chosen(is_outside, Family::of_real(Family::real(0)), diagonals_[d].at(k, part)));
    }
  }

  const Strip& strip_;
  typename Array::template MoverOf<> side_;
  Array diagonals_[kDiagonals];
  Array rhs_;
};

/// Calls visit(row's number, register, entries) down the strip, and after(rows) at the end of each block, as long as
/// that returns true.
template <class Family, unsigned Registers, bool HasRhs = true, class Visit, class After>
WARPDICE_FUNCTION void go_down(const Strip& strip, const Visit& visit, const After& after) {
  using Lines = typename Reader<Family, Registers>::Lines;
  Reader<Family, Registers> reader(strip);
  for (uint64_t block = 0, blocks = Lines::count_in(strip.rows); block < blocks; ++block) {
    const Rows rows = Lines::rows_of(block, strip.rows);
    reader.template read<HasRhs>(rows);
    for (unsigned k = 0; k < rows.count; ++k) {
      WARPDICE_UNROLL
      for (unsigned part = 0; part < Registers; ++part) {
        visit(rows.first + k, part, reader.template row<HasRhs>(k, part));
      }
    }
    if (!after(rows)) {
      return;
    }
  }
}

inline constexpr auto kGoOn = [](Rows /*rows*/) WARPDICE_VISITOR { return true; };

/// The lanes whose probe is not 0.
template <class Scalar, unsigned Registers>
WARPDICE_FUNCTION LaneSet failing(const Vector<Scalar> (&probes)[Registers]) {
  LaneSet lanes = 0;
  WARPDICE_UNROLL
  for (unsigned part = 0; part < Registers; ++part) {
    lanes |= lanes_of<Scalar>(probes[part] != 0) << part * kLanes<Scalar>;
  }
  return lanes;
}

/// Writes unknown(row's number, register) up the strip. Returns the lanes that are not finite.
template <class Family, unsigned Registers, class Unknown>
WARPDICE_FUNCTION LaneSet go_up(const Strip& strip, LaneSet left_out, const Unknown& unknown) {
  using Array = Values<Family, Registers>;
  const typename Array::template MoverOf<> side(strip.side);
  Array x;
  typename Family::Real probes[Registers]{};
  for (uint64_t block = Array::Lines::count_in(strip.rows); block-- > 0;) {
    const Rows rows = Array::Lines::rows_of(block, strip.rows);
    for (unsigned k = rows.count; k-- > 0;) {
      WARPDICE_UNROLL
      for (unsigned part = 0; part < Registers; ++part) {
        const typename Family::Value own = unknown(rows.first + k, part);
        x.set(k, part, own);
        probes[part] = Family::probed_value(
            probes[part], Family::value_of(Family::narrowed(real_part(own)), Family::narrowed(imaginary_part(own))));
      }
    }
    side.store(x.blocks, rows, left_out, strip.arrays.x);
  }
  return failing<typename Family::Scalar>(probes);
}

}  // namespace warpdice::tridiagonal::cpu::WARPDICE_ISA
