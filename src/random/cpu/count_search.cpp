// Counts of a small mean, by a binary search of their edges in every lane.
#include "random/cpu/picks.hpp"

namespace warpdice::random::cpu::WARPDICE_ISA {
namespace {

constexpr std::uint32_t kFirstLeaf = 1U << CountEdges::kLevels;

#if defined(__AVX2__)

/// Registers searched side by side, since each level waits for the one before.
constexpr unsigned kSearchParts = 4;

/// The searches of a few registers of words.
struct EdgeSearch {
  Words word[kSearchParts], node[kSearchParts];
  /// How far each word is above the nearest edge that it reaches, or more.
  Words clearance[kSearchParts];

  template <unsigned Level>
  WARPDICE_FUNCTION void descend(const CountEdges& edges) {
    constexpr unsigned kNodes = 1U << Level;
    WARPDICE_UNROLL
    for (unsigned k = 0; k < kSearchParts; ++k) {
      Words edge = Words{} + edges.node[1];
      if constexpr (kNodes >= kLanes<std::uint32_t>) {
        edge = look_up<kNodes>(edges.node + kNodes, node[k]);
      } else if constexpr (Level > 0) {
        edge = look_up<kLanes<std::uint32_t>>(edges.node, node[k]);
      }
      const Words above = word[k] - edge;
      clearance[k] = above < clearance[k] ? above : clearance[k];
      const Words left = node[k] + node[k];
      node[k] = word[k] >= edge ? left + 1 : left;
    }
    if constexpr (Level + 1 < CountEdges::kLevels) {
      descend<Level + 1>(edges);
    }
  }
};

/// Turns the upper halves of `count` words, rounded up to whole batches, into counts in their place.
void search_edges(const CountEdges& edges, std::uint32_t* __restrict words, unsigned count) {
  for (unsigned first = 0; first < count; first += kSearchParts * kLanes<std::uint32_t>) {
    EdgeSearch search;
    WARPDICE_UNROLL
    for (unsigned k = 0; k < kSearchParts; ++k) {
      search.word[k] = load_vector<std::uint32_t>(words + first + k * kLanes<std::uint32_t>);
      search.node[k] = Words{} + 1;
      search.clearance[k] = ~Words{};
    }
    search.descend<0>(edges);
    WARPDICE_UNROLL
    for (unsigned k = 0; k < kSearchParts; ++k) {
      store_vector(words + first + k * kLanes<std::uint32_t>, search.clearance[k] < CountEdges::kClearance
                                                                  ? Words{} + CountEdges::kUndecided
                                                                  : search.node[k] - kFirstLeaf);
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
