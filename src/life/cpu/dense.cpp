// The dense step in SIMD. A register is some words of a row. It goes down the rows of a tile, layer after layer.
#include "life/cpu/kernels.hpp"
#include "life/cpu/lanes.hpp"

namespace warpdice::life::cpu::WARPDICE_ISA {
namespace {

/// A register's place in a row, and how it meets the row's ends. Lanes past the row read the next, and are never
/// stored.
class Column {
 public:
  Column() = default;

  Column(const Slab& slab, unsigned first)
      : first_(first),
        last_((slab.width - 1) / 32),
        top_((slab.width - 1) % 32),
        words_(slab.pitch - first < kLanes ? slab.pitch - first : kLanes) {
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      const unsigned word = first + lane;
      has_west_[lane] = word > 0 ? ~0U : 0;
      has_east_[lane] = word < last_ ? ~0U : 0;
      west_wrap_[lane] = slab.wraps && word == 0 ? 1 : 0;
      east_wrap_[lane] = slab.wraps && word == last_ ? 1U << top_ : 0;
      inside_[lane] = word < last_ ? ~0U : word == last_ ? ~0U >> (31 - top_) : 0;
    }
  }

  /// Null for a row past a dead boundary.
  [[nodiscard]] WARPDICE_FUNCTION Row<Lanes> load(const std::uint32_t* row) const {
    if (row == nullptr) {
      return {Lanes::all(0), Lanes::all(0), Lanes::all(0)};
    }
    const Bits own = load_bits(row + first_);
    const Bits west = ((load_bits(row + first_ - 1) >> 31) & has_west_) | (west_wrap_ & (row[last_] >> top_));
    const Bits east = ((load_bits(row + first_ + 1) << 31) & has_east_) | (east_wrap_ & (row[0] << top_));
    return {{(own << 1) | west}, {own}, {(own >> 1) | east}};
  }

  WARPDICE_FUNCTION void store(std::uint32_t* to, Lanes words) const {
    const Bits bits = words.bits & inside_;
    if (words_ == kLanes) {
      simd::store_vector(to, bits);
      return;
    }
    WARPDICE_UNROLL
    for (unsigned lane = 0; lane < kLanes; lane += kPitchUnit) {
      if (lane < words_) {
        __builtin_memcpy(to + lane, reinterpret_cast<const char*>(&bits) + lane * sizeof *to, kPitchUnit * sizeof *to);
      }
    }
  }

  [[nodiscard]] unsigned first() const { return first_; }

 private:
  unsigned first_ = 0, last_ = 0, top_ = 0, words_ = 0;
  Bits has_west_{}, has_east_{}, west_wrap_{}, east_wrap_{}, inside_{};
};

template <class Neighbours>
class TileStep {
 public:
  TileStep(const RuleTerms& rule, const Slab& slab, Tile tile)
      : rule_(rule),
        slab_(slab),
        tile_(tile),
        rows_(slab.rows - tile.first_row < kTileRows ? slab.rows - tile.first_row : kTileRows),
        plane_size_(std::size_t{slab.pitch} * slab.rows),
        layer_size_(plane_size_ * planes_for(rule.states)) {
    for (unsigned word = tile.first_word; word < slab.pitch && word < tile.first_word + kTileWords; word += kLanes) {
      columns_[column_count_++] = Column(slab, word);
    }
  }

  void run() {
    const unsigned first = tile_.first_layer;
    take<true, false>(first > 0 ? slab_.from + (first - 1) * layer_size_ : slab_.before, 0);
    take<false, false>(slab_.from + first * layer_size_, 0);
    for (unsigned z = first; z < first + tile_.layers; ++z) {
      take<false, true>(z + 1 < slab_.layers ? slab_.from + (z + 1) * layer_size_ : slab_.after, z * layer_size_);
    }
  }

 private:
  /// Adds a layer's living cells to the sums. If Finishes, that completes the layer at `last`.
  template <bool IsFirst, bool Finishes>
  __attribute__((flatten)) void take(const std::uint32_t* living, std::size_t last) {
    // The compiler can keep local copies in registers, since no store can alias them.
    const Slab slab = slab_;
    const unsigned rows = rows_;
    const std::size_t plane_size = plane_size_;
    const std::size_t ahead = layer_size_;
    const std::size_t start = std::size_t{tile_.first_row} * slab.pitch;
    const std::uint32_t* const south = tile_.first_row > 0 ? living + start - slab.pitch
                                       : slab.wraps        ? living + plane_size - slab.pitch
                                                           : nullptr;
    const std::uint32_t* const north = tile_.first_row + rows < slab.rows
                                           ? living + start + std::size_t{rows} * slab.pitch
                                       : slab.wraps ? living
                                                    : nullptr;
    for (unsigned number = 0; number < column_count_; ++number) {
      const Column& column = columns_[number];
      auto lower = Neighbours::row(column.load(south));
      auto middle = Neighbours::row(column.load(living + start));
      std::size_t row = start;
      for (unsigned y = 0; y < rows; ++y, row += slab.pitch) {
        auto upper = Neighbours::row(column.load(y + 1 < rows ? living + row + slab.pitch : north));
        auto layer = Neighbours::layer(lower, middle, upper);
        Pending<Neighbours>& pending = pending_[number][y];
        const std::size_t at = last + row + column.first();
        __builtin_prefetch(living + row + column.first() + ahead);
        if constexpr (Finishes) {
          __builtin_prefetch(slab.to + at + ahead, 1);
          apply_rule(
              rule_, Lanes{load_bits(slab.from + at)}, pending.total(layer),
              [&](unsigned plane) { return Lanes{load_bits(slab.from + at + plane * plane_size)}; },
              [&](unsigned plane, Lanes words) { column.store(slab.to + at + plane * plane_size, words); });
        }
        if constexpr (IsFirst) {
          pending.for_next = layer.for_after;
        } else {
          pending.add(layer);
        }
        lower = middle;
        middle = upper;
      }
    }
  }

  const RuleTerms& rule_;
  const Slab& slab_;
  Tile tile_;
  unsigned rows_;
  std::size_t plane_size_, layer_size_;
  unsigned column_count_ = 0;
  Column columns_[kTileWords / kLanes];
  Pending<Neighbours> pending_[kTileWords / kLanes][kTileRows];
};

}  // namespace

void step_tile(const KernelRule& rule, const Slab& slab, Tile tile) {
  with_neighbours(rule.neighbourhood, [&]<class Neighbours>(Neighbours, const char*) {
    TileStep<Neighbours>(rule.terms, slab, tile).run();
  });
}

}  // namespace warpdice::life::cpu::WARPDICE_ISA
