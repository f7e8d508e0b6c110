// Runs soups to their ends: first in an arena, and those that outgrow it in open space.
#pragma once

#include "life/census/counts.hpp"
#include "life/census/gpu_soups.hpp"
#include "life/objects/catalogue.hpp"

namespace warpdice::life {

/// Whether such soups start in an arena. Only those gain from a GPU.
bool fits_arena(Point soup_size);

class Searcher {
 public:
  /// Checks the options, and fills in their defaults. Without `uses_arena`, which is for tests, every soup runs in open
  /// space from its start.
  explicit Searcher(const CensusOptions& options, bool uses_arena = true);

  [[nodiscard]] const CensusOptions& options() const { return options_; }
  [[nodiscard]] Point soup_size() const { return size_; }

  /// The soups of `count` streams from `first` on. `cpu` does what a GPU leaves to the host.
  Counts search(const Device& device, const Device& cpu, std::uint64_t first, std::uint64_t count);

 private:
  class Worker;

  /// Calls work(worker, k) for each k below `count`, on the CPU's threads.
  Counts in_parallel(const Device& cpu, std::uint64_t count, const std::function<void(Worker&, std::uint64_t)>& work);
  Counts search_on_gpu(const Device& gpu, const Device& cpu, std::uint64_t first, std::uint64_t count);

  CensusOptions options_;
  Point size_;
  std::uint64_t max_population_;
  bool uses_arena_;
  unsigned arena_generations_;
  KernelRule kernel_rule_;
  std::vector<std::uint32_t> draws_;
  Catalogue catalogue_;
};

}  // namespace warpdice::life
