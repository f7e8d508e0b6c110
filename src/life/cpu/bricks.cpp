// The step of one brick in SIMD. A register is some of a layer's rows.
#include "life/cpu/kernels.hpp"
#include "life/cpu/lanes.hpp"

namespace warpdice::life::cpu::WARPDICE_ISA {
namespace {

/// The rows of a brick and those around it, from -1 in y and z.
struct Gathered {
  static constexpr unsigned kSide = kBrickSide + 2;
  std::uint32_t west[kSide][kSide], own[kSide][kSide], east[kSide][kSide];

  WARPDICE_FUNCTION explicit Gathered(const Surroundings& around) {
    for (unsigned layer = 0; layer < around.layers + 2; ++layer) {
      const int z = static_cast<int>(layer) - 1;
      for (unsigned y = 0; y < kBrickSide; y += kLanes) {
        const auto load = [&](unsigned way) { return load_bits(around.word_at(way, 0, z) + y); };
        put(layer, y + 1, around.row_of(load(0), load(1), load(2)));
      }
      put(layer, 0, around.row_at(-1, z));
      put(layer, around.rows + 1, around.row_at(static_cast<int>(around.rows), z));
      if (around.rows < kBrickSide) {
        put(layer, kSide - 1, Row<std::uint32_t>{});
      }
    }
  }

  template <class T>
  WARPDICE_FUNCTION void put(unsigned layer, unsigned row, const Row<T>& cells) {
    simd::store_vector(&west[layer][row], cells.west);
    simd::store_vector(&own[layer][row], cells.own);
    simd::store_vector(&east[layer][row], cells.east);
  }

  template <class Neighbours>
  [[nodiscard]] WARPDICE_FUNCTION auto layer_at(unsigned layer, unsigned y) const {
    const auto row = [&](unsigned k) {
      return Neighbours::row(
          Row<Lanes>{{load_bits(&west[layer][k])}, {load_bits(&own[layer][k])}, {load_bits(&east[layer][k])}});
    };
    return Neighbours::layer(row(y), row(y + 1), row(y + 2));
  }
};

template <class Neighbours>
__attribute__((flatten)) void step_one(const RuleTerms& rule, const BrickStep& step, std::uint64_t entry) {
  const Key key = step.active[entry];
  const std::size_t brick_size = std::size_t{planes_for(rule.states)} * kBrickWords;
  const std::uint32_t* bricks[kDirections];
  WARPDICE_UNROLL
  for (unsigned direction = 0; direction < kDirections; ++direction) {
    bricks[direction] = step.from + step.table.number_of(step.lattice.neighbour(key, direction)) * brick_size;
  }
  const Surroundings around(step.lattice, key, bricks);
  const Gathered rows(around);
  const std::uint32_t* const from = bricks[kItself];
  std::uint32_t* const to = step.to + (from - step.from);
  Shadow living;
  std::uint32_t any = 0;
  for (unsigned y = 0; y < around.rows; y += kLanes) {
    Bits inside{};
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      inside[lane] = around.inside(y + lane);
    }
    Pending<Neighbours> pending{{}, rows.layer_at<Neighbours>(0, y).for_after};
    pending.add(rows.layer_at<Neighbours>(1, y));
    // Of all planes, of the living, and a bit for each layer in which they changed.
    Bits changed{};
    Bits changed_living{};
    Bits changed_layers{};
    for (unsigned z = 0; z < around.layers; ++z) {
      auto layer = rows.layer_at<Neighbours>(z + 2, y);
      const auto old = [&](unsigned plane) {
        return Lanes{load_bits(from + plane * kBrickWords + z * kBrickSide + y)};
      };
      apply_rule(rule, old(0), pending.total(layer), old, [&](unsigned plane, Lanes words) {
        const Bits differing = (words.bits & inside) ^ old(plane).bits;
        simd::store_vector(to + plane * kBrickWords + z * kBrickSide + y, words.bits & inside);
        changed |= differing;
        if (plane == 0) {
          changed_living |= differing;
          changed_layers |= simd::as_vector_of<std::uint32_t>(differing != 0) & (1U << z);
        }
      });
      pending.add(layer);
    }
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      any |= changed[lane];
      living.x |= changed_living[lane];
      living.z |= changed_layers[lane];
    }
    living.y |= static_cast<std::uint32_t>(simd::lane_bits(changed_living != 0)) << y;
  }
  step.changes[entry] = step.lattice.change_of(key, living, any != 0);
}

}  // namespace

void step_brick(const KernelRule& rule, const BrickStep& step, std::uint64_t entry) {
  with_neighbours(rule.neighbourhood,
                  [&]<class Neighbours>(Neighbours, const char*) { step_one<Neighbours>(rule.terms, step, entry); });
}

// It is compiled here, for each instruction set, so that it can use the population count instruction.
void summarize_brick(const Summarize& job, std::uint64_t item, Tally& own) { job(item, own, nullptr); }

}  // namespace warpdice::life::cpu::WARPDICE_ISA
