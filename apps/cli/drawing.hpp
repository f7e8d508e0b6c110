// Makes a run's draws, piece after piece.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "choice.hpp"
#include "run.hpp"
#include "warpdice/random.hpp"
#include "warpdice/sobol.hpp"

namespace warpdice::cli {

/// Checks every set of parameters that so many draws will use, without a GPU. Returns after how many draws they repeat.
std::size_t check_parameters(const Choice& choice, std::uint64_t draws);

class Drawing {
 public:
  Drawing(const Choice& choice, const Run& run, std::size_t period, bool is_seeded, AlgorithmVersion version);

  /// Queues the next values, a whole number of draws, in the stream of `where`.
  void fill(const Device& where, void* out, std::size_t values);

 private:
  [[nodiscard]] Distribution distribution_for(std::size_t draws) const;

  const Choice& choice_;
  Device device_;
  Generator generator_;
  std::size_t period_;
  std::size_t place_ = 0;
  /// For each argument that is an array: its values, round and round, so that any piece finds its own in a row.
  std::vector<Buffer<std::byte>> arrays_;
  /// Made once, unless a parameter cycles.
  Distribution distribution_;
  std::optional<Sobol> sobol_;
  std::uint64_t next_point_;
};

}  // namespace warpdice::cli
