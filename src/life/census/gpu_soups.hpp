// Batches of soups in a GPU's arenas. What they leave goes to the host, which takes it apart.
#pragma once

#include <cstdint>

#include "life/census/arena.hpp"
#include "life/rule_table.hpp"
#include "warpdice/life.hpp"

namespace warpdice::life {

/// A soup that did not die in the arena.
struct Survivor {
  /// Its index in the batch.
  std::uint32_t soup;
  /// Its range in the list of cells, which are from arena_cell() and in any order. It is empty where there was no room.
  std::uint32_t first_cell;
  std::uint16_t cells;
  std::uint16_t generations;
  ArenaEnding ending;
};

/// The pointers are to the device's memory.
struct SoupBatch {
  Seed seed;
  std::uint64_t first_stream;
  std::uint32_t soups;
  double density;
  Point size;
  /// From symmetric_draws(), or null.
  const std::uint32_t* draws;
  unsigned max_generations;

  /// The numbers of survivors and of cells. The second may pass `max_cells`.
  unsigned long long* counts;
  Survivor* survivors;
  std::uint32_t* cells;
  std::uint32_t max_cells;
};

/// Queues the batch on the device's stream.
void launch_soups(const Device& device, const KernelRule& rule, const SoupBatch& batch);

}  // namespace warpdice::life
