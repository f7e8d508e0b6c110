// The sparse algorithm. A brick has two copies, which swap their roles each generation. One that did not change in its
// last step has the same cells in both, and so can be left alone.
//
// When the table is full, all starts afresh from the bricks that are not empty. That both grows it and sweeps it.
#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "life/steppers/stepper.hpp"
#include "runtime/fail.hpp"

namespace warpdice::life {
namespace {

Lattice lattice_of(const Space& space) {
  const auto axis = [&](std::int64_t size, std::uint32_t side) {
    const bool is_bounded = space.boundary != Boundary::unbounded;
    const auto end = static_cast<std::uint32_t>(kReach + (is_bounded ? size : kReach));
    return Axis{.first = is_bounded ? static_cast<std::uint32_t>(kReach) / side : 0,
                .last = (end - 1) / side,
                .side = side,
                .last_side = (end - 1) % side + 1,
                .wraps = space.boundary == Boundary::torus};
  };
  return {axis(space.size.x, kBrickWidth), axis(space.size.y, kBrickSide), axis(space.size.z, kBrickSide)};
}

/// Under a planar rule no cell affects another layer, so a torus of the layers that have cells serves for the whole
/// axis. That saves stepping the empty layers of each brick, and the bricks above and below.
Axis layers_around(const Box& cells) {
  const auto low = static_cast<std::uint32_t>(kReach + cells.low.z);
  const auto high = static_cast<std::uint32_t>(kReach + cells.high.z);
  return {.first = low / kBrickSide,
          .last = high / kBrickSide,
          .side = kBrickSide,
          .last_side = high % kBrickSide + 1,
          .wraps = true};
}

std::uint64_t bricks_in(const Lattice& lattice) {
  const auto along = [](const Axis& axis) { return std::uint64_t{axis.last} - axis.first + 1; };
  return along(lattice.x) * along(lattice.y) * along(lattice.z);
}

/// The table and the lists. Each list has one more place, for what overflows.
struct Index {
  std::uint32_t capacity;
  Buffer<Key> slots;
  Buffer<std::uint32_t> numbers;
  Buffer<std::uint32_t> rounds;
  Buffer<Key> keys;
  Buffer<Key> stepped;
  Buffer<Key> active;
  Buffer<std::uint8_t> changes;
  std::uint32_t bricks = 0;
  std::uint32_t active_count = 0;
  std::uint32_t round = 0;

  Index(Processor& processor, std::uint32_t room)
      : capacity(room),
        slots(zeros<Key>(processor, 2 * std::bit_ceil(std::size_t{room}))),
        numbers(processor.device(), slots.size()),
        rounds(zeros<std::uint32_t>(processor, slots.size())),
        keys(processor.device(), room + 1),
        stepped(processor.device(), room + 1),
        active(processor.device(), room + 1),
        changes(processor.device(), room + 1) {}

  BrickTable table() {
    return {slots.data(), numbers.data(), rounds.data(), static_cast<unsigned>(std::countr_zero(slots.size())),
            keys.data(),  capacity};
  }
};

class Sparse : public Stepper {
 public:
  Sparse(Processor& processor, const Rule& rule, const Space& space, const CellView& start)
      : processor_(processor),
        rule_(rule),
        lattice_(lattice_of(space)),
        planes_(planes_for(rule.states())),
        is_unbounded_(space.boundary == Boundary::unbounded),
        fills_space_(rule.birth() % 2 == 1),
        from_(processor.device(), 0),
        to_(processor.device(), 0) {
    if (rule.is_planar() && !fills_space_) {
      lattice_.z = layers_around(summarize(processor, start, false).bounds.value_or(Box{}));
    }
    restart(start);
  }

  void step(std::uint64_t /*generations_ahead*/) override {
    if (is_at_edge_) {
      fail_at_edge();
    }
    if (!is_ready_) {
      restart(cells());
    }
    Index& index = *index_;
    processor_.step(rule_, BrickStep{index.table(), lattice_, from_.data(), to_.data(), index.active.data(),
                                     index.changes.data(), index.active_count});
    std::swap(from_, to_);
    std::swap(index.active, index.stepped);
    // A table that has overflowed still has all the cells. So a restart that fails for memory loses nothing.
    is_ready_ = activate(index, index.stepped.data(), index.active_count) && index.round != ~0U;
  }

  CellView cells() override {
    return {.words = from_.data(), .bricks = index_->bricks, .planes = planes_, .keys = index_->keys.data()};
  }

  double activity() override { return index_->active_count; }

 private:
  /// Returns false if the table has overflowed.
  bool activate(Index& index, const Key* stepped, std::uint64_t count) {
    const Tally tally = processor_.run(Activate{index.table(), lattice_, index.bricks, ++index.round, stepped,
                                                index.changes.data(), count, index.active.data()});
    is_at_edge_ = is_unbounded_ && tally.sum[0] > 0;
    if (tally.next[0] > index.capacity - index.bricks) {
      return false;
    }
    index.bricks += tally.next[0];
    index.active_count = tally.next[1];
    return true;
  }

  /// Builds an index with a quarter of its capacity to spare, so that restarts are rare.
  std::unique_ptr<Index> index_for(const Occupied& occupied) {
    constexpr std::uint64_t kMinBricks = 256;
    const std::uint64_t all = bricks_in(lattice_);
    for (std::uint64_t room = fills_space_ ? all : std::max(occupied.count * 3 / 2, kMinBricks);; room *= 2) {
      room = std::min(room, all);
      require_room(processor_, static_cast<double>(room) * (2.0 * planes_ * kBrickWords * sizeof(std::uint32_t) + 64),
                   fmt::format("the sparse algorithm, for {} bricks,", room));
      auto index = std::make_unique<Index>(processor_, static_cast<std::uint32_t>(room));
      index->bricks = static_cast<std::uint32_t>(occupied.count);
      processor_.run(EnterBricks{index->table(), lattice_, occupied.cells, occupied.list.data(), occupied.count,
                                 index->stepped.data(), index->changes.data()});
      const bool fits =
          fills_space_ ? activate(*index, nullptr, all) : activate(*index, index->stepped.data(), occupied.count);
      if (fits && (room == all || index->bricks <= room / 4 * 3)) {
        return index;
      }
    }
  }

  void restart(const CellView& start) {
    to_ = Buffer<std::uint32_t>(processor_.device(), 0);
    const Occupied occupied(processor_, start);
    std::unique_ptr<Index> index = index_for(occupied);
    const std::size_t words = (index->capacity + std::size_t{1}) * planes_ * kBrickWords;
    Buffer<std::uint32_t> copied = zeros<std::uint32_t>(processor_, words);
    occupied.copy_to(processor_,
                     {.words = copied.data(), .bricks = occupied.count, .planes = planes_, .keys = index->keys.data()});
    from_ = std::move(copied);
    index_ = std::move(index);
    to_ = zeros<std::uint32_t>(processor_, words);
    is_ready_ = true;
  }

  Processor& processor_;
  KernelRule rule_;
  Lattice lattice_;
  unsigned planes_;
  bool is_unbounded_;
  /// With birth on 0, an empty brick does not stay so.
  bool fills_space_;
  std::unique_ptr<Index> index_;
  Buffer<std::uint32_t> from_;
  Buffer<std::uint32_t> to_;
  bool is_ready_ = false;
  bool is_at_edge_ = false;
};

}  // namespace

std::unique_ptr<Stepper> sparse_stepper(Processor& processor, const Rule& rule, const Space& space,
                                        const CellView& start) {
  return std::make_unique<Sparse>(processor, rule, space, start);
}

}  // namespace warpdice::life
