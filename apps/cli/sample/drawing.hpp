// Makes a run's draws, piece after piece.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "cli/common/run.hpp"
#include "cli/sample/choice.hpp"
#include "warpdice/random.hpp"
#include "warpdice/sobol.hpp"

namespace warpdice::cli {

/// Checks every set of parameters that so many draws will use, without a GPU. Returns after how many draws they repeat.
std::size_t check_parameters(const Choice& choice, std::uint64_t draws);

class Drawing {
 public:
  Drawing(const Choice& choice, const Run& run, std::size_t period, bool is_seeded, AlgorithmVersion version);

  /// Queues the values in the stream of `where`.
  void fill(const Device& where, void* out, Piece piece);

 private:
  [[nodiscard]] Distribution distribution_for(Piece piece) const;

  const Choice& choice_;
  const Run& run_;
  AlgorithmVersion version_;
  std::size_t period_;
  /// For each argument that is an array: its values repeated, so that those of any piece are contiguous.
  std::vector<Buffer<std::byte>> arrays_;
  /// Made once, unless a parameter cycles.
  Distribution distribution_ = Bits{};
  std::optional<Sobol> sobol_;
};

}  // namespace warpdice::cli
