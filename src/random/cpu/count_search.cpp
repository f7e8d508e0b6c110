// Counts of a small mean, by a binary search of their edges in every lane.
#include "random/cpu/picks.hpp"

namespace warpdice::random::cpu::WARPDICE_ISA {
namespace {

constexpr std::uint32_t kFirstLeaf = 1U << CountEdges::kLevels;

#if defined(__AVX2__)

/// Registers searched side by side, since each level waits for the one before.
constexpr unsigned kSearchParts = 4;
constexpr unsigned kLastLevel = CountEdges::kLevels - 1;

template <unsigned Level>
WARPDICE_FUNCTION Words edges_at(const CountEdges& edges, Words nodes) {
  constexpr unsigned kNodes = 1U << Level;
  if constexpr (Level == 0) {
    return Words{} + edges.node[1];
  } else if constexpr (kNodes < kLanes<std::uint32_t>) {
    return look_up<kLanes<std::uint32_t>>(edges.node, nodes);
  } else {
    return look_up<kNodes>(edges.node + kNodes, nodes);
  }
}

/// Moves each word's node down from this level to the last.
template <unsigned Level>
WARPDICE_FUNCTION void descend(const CountEdges& edges, const Words* words, Words* nodes) {
  if constexpr (Level < kLastLevel) {
    WARPDICE_UNROLL
    for (unsigned k = 0; k < kSearchParts; ++k) {
      const Words left = nodes[k] + nodes[k];
      nodes[k] = words[k] >= edges_at<Level>(edges, nodes[k]) ? left + 1 : left;
    }
    descend<Level + 1>(edges, words, nodes);
  }
}

/// Turns the upper halves of `count` words, rounded up to whole batches, into counts in their place.
void search_edges(const CountEdges& edges, std::uint32_t* __restrict uppers, unsigned count) {
  for (unsigned first = 0; first < count; first += kSearchParts * kLanes<std::uint32_t>) {
    Words words[kSearchParts];
    Words nodes[kSearchParts];
    WARPDICE_UNROLL
    for (unsigned k = 0; k < kSearchParts; ++k) {
      words[k] = load_vector<std::uint32_t>(uppers + first + k * kLanes<std::uint32_t>);
      nodes[k] = Words{} + 1;
    }
    descend<0>(edges, words, nodes);
    WARPDICE_UNROLL
    for (unsigned k = 0; k < kSearchParts; ++k) {
      const Words edge = edges_at<kLastLevel>(edges, nodes[k]);
      const Words below = words[k] >= edge ? edge : look_up<1U << kLastLevel>(edges.before, nodes[k]);
      const Words left = nodes[k] + nodes[k] - kFirstLeaf;
      const Words found = words[k] >= edge ? left + 1 : left;
      store_vector(uppers + first + k * kLanes<std::uint32_t>,
                   words[k] - below < CountEdges::kClearance ? Words{} + CountEdges::kUndecided : found);
    }
  }
}

#else

void search_edges(const CountEdges& edges, std::uint32_t* __restrict words, unsigned count) {
  for (unsigned k = 0; k < count; ++k) {
    std::uint32_t node = 1;
    WARPDICE_UNROLL
    for (unsigned level = 0; level < CountEdges::kLevels; ++level) {
      node += node + (words[k] >= edges.node[node] ? 1 : 0);
    }
    // The nearest edge below is where the search last went right. Node 0 stands in if it never did.
    const bool is_near = words[k] - edges.node[node >> (__builtin_ctz(node) + 1)] < CountEdges::kClearance;
    words[k] = is_near ? CountEdges::kUndecided : node - kFirstLeaf;
  }
}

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
  alignas(64) std::uint32_t words[kPickTileSize];
  for_each_tile(job.chunk, 4, kPickTileSize, [&](Tile tile) {
    consecutive_blocks(range, tile.first_block, tile.blocks, words);
    search_edges(*job.search, words, tile.skipped + tile.count);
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
