// Assigns jobs, or pieces of them, to the lanes of a strip.
#pragma once

#include <algorithm>
#include <array>

#include "tridiagonal/cpu/kernels.hpp"

namespace warpdice::tridiagonal::cpu {

/// The rows of a job from `first_row` on.
struct Piece {
  uint64_t job, first_row;
};

template <class T>
uint64_t line_of_factors(const Work<T>& work) {
  return std::min<uint64_t>(work.systems, kStripLanes<T>);
}

template <class T>
class PlacedStrip {
 public:
  /// A strip whose lanes hold piece_of(k), for k from `first` up to at most `end`.
  template <class PieceOf>
  PlacedStrip(const Work<T>& work, uint64_t first, uint64_t end, uint64_t rows, const PieceOf& piece_of) {
    begin(work, rows);
    place(work, first, end, piece_of);
  }

  /// The strip of this number, when each lane holds a whole job.
  PlacedStrip(const Work<T>& work, uint64_t number) {
    const Axis& axis = work.jobs.axis[0];
    const uint64_t first = number * kStripLanes<T>;
    begin(work, work.jobs.rows);
    if ((first < axis.size ? first : first % axis.size) + kStripLanes<T> > axis.size) {
      place(work, first, work.jobs.count, [](uint64_t job) { return Piece{job, 0}; });
      return;
    }
    // Very short systems would feel the cost of placing each lane.
    const Place start = place_of(&work.jobs, first);
    for (unsigned lane = 0; lane < kStripLanes<T>; ++lane) {
      set(lane, moved_along(start, axis, lane), 0);
    }
    strip.matrix.lane_step = axis.stride.matrix;
    strip.side.lane_step = axis.stride.side;
    strip.opens = strip.closes = work.jobs.periodic == 0 ? ~LaneSet{0} : 0;
  }

  /// Factors are kept as a strip reads them: for each strip of systems, three lines a row.
  [[nodiscard]] Spread<T> of_factors(const Work<T>& work) const {
    Spread<T> spread{{}, 3 * line_of_factors(work), 0};
    for (unsigned lane = 0; lane < kStripLanes<T>; ++lane) {
      const uint64_t system = status[lane] < work.systems ? status[lane] : status[lane] % work.systems;
      spread.first[lane] = system / kStripLanes<T> * spread.row_stride * work.jobs.rows + system % kStripLanes<T>;
    }
    find_step(spread);
    return spread;
  }

  Strip<T> strip;
  /// Where each lane's status is.
  std::array<uint64_t, kStripLanes<T>> status;

 private:
  void begin(const Work<T>& work, uint64_t rows) {
    // Prefetching the next strip pays when the work is not in the cache already, and when two strips fit there.
    constexpr uint64_t kRowsInCache = 1U << 16;
    constexpr uint64_t kMaxRowsAhead = 512;
    strip.arrays = work.arrays;
    strip.matrix.row_stride = work.jobs.matrix_row_stride;
    strip.side.row_stride = work.jobs.side_row_stride;
    strip.rows = rows;
    strip.opens = strip.closes = 0;
    strip.prefetches = work.jobs.count * work.jobs.rows > kRowsInCache && rows <= kMaxRowsAhead;
  }

  void set(unsigned lane, Place job, uint64_t first_row) {
    strip.matrix.first[lane] = job.matrix + first_row * strip.matrix.row_stride;
    strip.side.first[lane] = job.side + first_row * strip.side.row_stride;
    status[lane] = job.status;
  }

  template <class PieceOf>
  void place(const Work<T>& work, uint64_t first, uint64_t end, PieceOf piece_of) {
    for (unsigned lane = 0; lane < kStripLanes<T>; ++lane) {
      const Piece piece = piece_of(std::min(first + lane, end - 1));
      set(lane, place_of(&work.jobs, piece.job), piece.first_row);
      strip.opens |= work.jobs.periodic == 0 && piece.first_row == 0 ? 1U << lane : 0;
      strip.closes |= work.jobs.periodic == 0 && piece.first_row + strip.rows == work.jobs.rows ? 1U << lane : 0;
    }
    find_step(strip.matrix);
    find_step(strip.side);
  }

  static void find_step(Spread<T>& spread) {
    spread.lane_step = spread.first[1] - spread.first[0];
    for (unsigned lane = 2; lane < kStripLanes<T>; ++lane) {
      spread.lane_step = spread.first[lane] - spread.first[lane - 1] == spread.lane_step ? spread.lane_step : kUneven;
    }
  }
};

}  // namespace warpdice::tridiagonal::cpu
