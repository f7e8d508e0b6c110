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

class PlacedStrip {
 public:
  /// A strip whose lanes hold piece_of(k), for k from `first` up to at most `end`.
  template <class PieceOf>
  PlacedStrip(const Work& work, unsigned lanes, uint64_t first, uint64_t end, uint64_t rows, const PieceOf& piece_of)
      : lanes_(lanes) {
    begin(work, rows);
    place(work, first, end, piece_of);
  }

  /// The strip of this number, when each lane holds a whole job.
  PlacedStrip(const Work& work, uint64_t number) : lanes_(strip_lanes(work.type)) {
    const Axis& axis = work.jobs.axis[0];
    const uint64_t first = number * lanes_;
    const bool is_alone = first + 1 == work.jobs.count;
    begin(work, work.jobs.rows);
    if (!is_alone && (first < axis.size ? first : first % axis.size) + lanes_ > axis.size) {
      place(work, first, work.jobs.count, [](uint64_t job) { return Piece{job, 0}; });
      return;
    }
    // Very short systems would feel the cost of placing each lane.
    const Place start = place_of(&work.jobs, first);
    const Axis along = is_alone ? Axis{} : axis;
    for (unsigned lane = 0; lane < lanes_; ++lane) {
      set(lane, moved_along(start, along, lane), 0);
    }
    strip.matrix.lane_step = along.stride.matrix;
    strip.side.lane_step = along.stride.side;
    strip.starts = strip.ends = ~LaneSet{0};
  }

  /// Factors are kept as a strip reads them: for each strip of distinct matrices, three lines a row.
  [[nodiscard]] Spread of_factors(uint64_t line) const {
    Spread spread{{}, 3 * line, 0};
    for (unsigned lane = 0; lane < lanes_; ++lane) {
      const uint64_t in_line = distinct_[lane] & (lanes_ - 1);
      spread.first[lane] = (distinct_[lane] - in_line) * 3 * strip.rows + in_line;
    }
    find_step(spread);
    return spread;
  }

  void store_statuses(Outcome outcome, uint32_t success) const {
    for (unsigned lane = 0; lane < lanes_; ++lane) {
      strip.arrays.status[status[lane]] =
          static_cast<unsigned char>((outcome.untrusted >> lane) % 2 == 1    ? uint32_t{kUntrusted}
                                     : (outcome.overflowed >> lane) % 2 == 1 ? uint32_t{kNotFinite}
                                                                             : success);
    }
  }

  Strip strip;
  /// Where each lane's status is.
  std::array<uint64_t, kMaxLanes> status;

 private:
  void begin(const Work& work, uint64_t rows) {
    // Prefetching the next strip pays when the work is not in the cache already, and when two strips fit there.
    constexpr uint64_t kRowsInCache = 1U << 16;
    constexpr uint64_t kMaxRowsAhead = 512;
    strip.jobs = &work.jobs;
    strip.arrays = work.arrays;
    strip.matrix.row_stride = work.jobs.matrix_row_stride;
    strip.side.row_stride = work.jobs.side_row_stride;
    strip.rows = rows;
    strip.starts = strip.ends = 0;
    strip.prefetches = work.jobs.count * work.jobs.rows > kRowsInCache && rows <= kMaxRowsAhead;
  }

  void set(unsigned lane, Place job, uint64_t first_row) {
    strip.matrix.first[lane] = job.matrix + first_row * strip.matrix.row_stride;
    strip.side.first[lane] = job.side + first_row * strip.side.row_stride;
    status[lane] = job.status;
    distinct_[lane] = job.distinct;
  }

  template <class PieceOf>
  void place(const Work& work, uint64_t first, uint64_t end, PieceOf piece_of) {
    strip.matrix = {{}, strip.matrix.row_stride, 0};
    strip.side = {{}, strip.side.row_stride, 0};
    for (unsigned lane = 0; lane < lanes_; ++lane) {
      const Piece piece = piece_of(std::min(first + lane, end - 1));
      set(lane, place_of(&work.jobs, piece.job), piece.first_row);
      strip.first_row[lane] = static_cast<uint32_t>(piece.first_row);
      strip.starts |= piece.first_row == 0 ? 1U << lane : 0;
      strip.ends |= piece.first_row + strip.rows == work.jobs.rows ? 1U << lane : 0;
    }
    find_step(strip.matrix);
    find_step(strip.side);
  }

  void find_step(Spread& spread) const {
    spread.lane_step = spread.first[1] - spread.first[0];
    for (unsigned lane = 2; lane < lanes_; ++lane) {
      spread.lane_step = spread.first[lane] - spread.first[lane - 1] == spread.lane_step ? spread.lane_step : kUneven;
    }
  }

  unsigned lanes_;
  std::array<uint64_t, kMaxLanes> distinct_;
};

}  // namespace warpdice::tridiagonal::cpu
