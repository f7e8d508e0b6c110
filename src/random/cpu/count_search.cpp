// Counts of a small mean, by a search of their edges.
#include "random/cpu/picks.hpp"

namespace warpdice::random::cpu::WARPDICE_ISA {
namespace {

#if defined(__AVX2__)

/// A binary search in every lane.
class EdgeSearch {
 public:
  explicit EdgeSearch(const CountEdges& edges) {
    for (unsigned count = 1; count < kLeaves; ++count) {
      tree_[(kLeaves + count) >> (__builtin_ctz(count) + 1)] = edges.start[count];
    }
    for (std::size_t pair = 0; pair < kLeaves / 2; ++pair) {
      left_starts_[pair] = edges.start[2 * pair];
    }
  }

  /// Turns the upper halves of `count` words, rounded up to whole batches, into counts in their place.
  void run(std::uint32_t* __restrict uppers, unsigned count) const {
    for (unsigned first = 0; first < count; first += kParts * kLanes<std::uint32_t>) {
      Words words[kParts];
      Words nodes[kParts];
      WARPDICE_UNROLL
      for (unsigned k = 0; k < kParts; ++k) {
        words[k] = load_vector<std::uint32_t>(uppers + first + k * kLanes<std::uint32_t>);
        nodes[k] = Words{} + 1;
      }
      descend<0>(words, nodes);
      WARPDICE_UNROLL
      for (unsigned k = 0; k < kParts; ++k) {
        const Words edge = edges_at<kLastLevel>(nodes[k]);
        const Words start = words[k] >= edge ? edge : look_up<kLeaves / 2>(left_starts_, nodes[k]);
        const Words left = nodes[k] + nodes[k] - kLeaves;
        const Words found = words[k] >= edge ? left + 1 : left;
        store_vector(uppers + first + k * kLanes<std::uint32_t>,
                     words[k] - start < CountEdges::kClearance ? Words{} + CountEdges::kUndecided : found);
      }
    }
  }

 private:
  static constexpr unsigned kLastLevel = CountEdges::kLevels - 1;
  static constexpr unsigned kLeaves = 1U << CountEdges::kLevels;
  /// Registers searched side by side, since each level waits for the one before.
  static constexpr unsigned kParts = 4;

  template <unsigned Level>
  [[nodiscard]] WARPDICE_FUNCTION Words edges_at(Words nodes) const {
    constexpr unsigned kNodes = 1U << Level;
    if constexpr (Level == 0) {
      return Words{} + tree_[1];
    } else if constexpr (kNodes < kLanes<std::uint32_t>) {
      return look_up<kLanes<std::uint32_t>>(tree_, nodes);
    } else {
      return look_up<kNodes>(tree_ + kNodes, nodes);
    }
  }

  /// Moves each word's node down from this level to the last.
  template <unsigned Level>
  WARPDICE_FUNCTION void descend(const Words* words, Words* nodes) const {
    if constexpr (Level < kLastLevel) {
      WARPDICE_UNROLL
      for (unsigned k = 0; k < kParts; ++k) {
        const Words left = nodes[k] + nodes[k];
        nodes[k] = words[k] >= edges_at<Level>(nodes[k]) ? left + 1 : left;
      }
      descend<Level + 1>(words, nodes);
    }
  }

  /// Node k has the children 2k and 2k + 1, and the root is node 1.
  alignas(64) std::uint32_t tree_[kLeaves] = {};
  /// For each node of the last level, the start of the count to its left.
  alignas(64) std::uint32_t left_starts_[kLeaves / 2];
};

#else

/// Narrow registers have no look-up, so each word starts from a guide table (Chen and Asau, 1974), and seldom moves on.
class EdgeSearch {
 public:
  explicit EdgeSearch(const CountEdges& edges) : edges_(edges) {
    std::uint32_t count = 0;
    for (std::uint32_t cell = 0; cell < sizeof guide_; ++cell) {
      count = count_from(count, cell << kShift);
      guide_[cell] = static_cast<std::uint8_t>(count);
    }
  }

  /// Turns the upper halves of `count` words into counts in their place.
  void run(std::uint32_t* __restrict uppers, unsigned count) const {
    for (std::size_t k = 0; k < count; ++k) {
      const std::uint32_t found = count_from(guide_[uppers[k] >> kShift], uppers[k]);
      uppers[k] = uppers[k] - edges_.start[found] < CountEdges::kClearance ? CountEdges::kUndecided : found;
    }
  }

 private:
  static constexpr unsigned kShift = 24;

  [[nodiscard]] std::uint32_t count_from(std::uint32_t count, std::uint32_t upper) const {
    while (count < CountEdges::kUndecided && upper >= edges_.start[count + 1]) {
      ++count;
    }
    return count;
  }

  const CountEdges& edges_;
  std::uint8_t guide_[1U << (32 - kShift)];
};

#endif

/// Returns whether any count is undecided.
template <class T>
bool store_searched(CountOrigin from, const std::uint32_t* counts, unsigned count, char* __restrict out) {
  const auto origin = static_cast<T>(from.origin);
  const auto downwards = static_cast<T>(from.downwards);
  std::uint32_t carries = 0;
  for (std::size_t k = 0; k < count; ++k) {
    const auto value = static_cast<T>(origin + ((counts[k] ^ downwards) - downwards));
    __builtin_memcpy(out + k * sizeof value, &value, sizeof value);
    carries |= counts[k] + 1;
  }
  return carries > CountEdges::kUndecided;
}

}  // namespace

void fill_from_edges(const ChunkJob& job, detail::DrawKind kind,
                     std::uint64_t (*settle_one)(const ChunkJob& job, std::uint64_t index)) {
  const BlockRange range{detail::sub_draw_key<double>(job.seed, kind, 0, 0), job.stream,
                         detail::high_half(job.chunk.first_index / 4)};
  const EdgeSearch search(*job.search);
  alignas(64) std::uint32_t words[kPickTileSize];
  for_each_tile(job.chunk, 4, kPickTileSize, [&](Tile tile) {
    consecutive_blocks(range, tile.first_block, tile.blocks, words);
    search.run(words, tile.skipped + tile.count);
    const std::uint32_t* const counts = words + tile.skipped;
    bool any_undecided = false;
    with_width(job.width, [&]<class T>(T) {
      any_undecided = store_searched<T>(job.search->origin, counts, tile.count,
                                        static_cast<char*>(job.out) + tile.place * sizeof(T));
    });
    for (unsigned k = 0; any_undecided && k < tile.count; ++k) {
      if (counts[k] == CountEdges::kUndecided) {
        const std::uint64_t value = settle_one(job, job.chunk.first_index + tile.place + k);
        store_integers(job, tile.place + k, &value, 1);
      }
    }
  });
}

}  // namespace warpdice::random::cpu::WARPDICE_ISA
