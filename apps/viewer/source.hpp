// The world of any frame of a show. Automata do not run backwards, so a run goes back by stepping on from a checkpoint.
#pragma once

#include <map>

#include "show.hpp"

namespace warpdice::viewer {

/// Use one in one thread at a time.
class Source {
 public:
  Source(Show show, std::size_t checkpoint_bytes) : show_(std::move(show)), most_bytes_(checkpoint_bytes) {}

  /// None if `is_wanted` turns false on a long way there.
  std::optional<life::World> world(std::size_t number, const std::function<bool()>& is_wanted);

  [[nodiscard]] std::size_t checkpoint_bytes() const { return bytes_; }

 private:
  /// The run, at the nearest known frame that is not past `number`.
  life::Life& run_before(std::size_t number);
  [[nodiscard]] std::size_t number_of(const life::Life& run) const { return run.generation() - show_.start.generation; }
  void keep(std::size_t number, const life::World& world, std::size_t goal);

  Show show_;
  std::size_t most_bytes_;
  std::optional<Device> device_;
  std::optional<life::Life> run_;
  std::map<std::size_t, life::World> checkpoints_;
  std::size_t bytes_ = 0;
};

}  // namespace warpdice::viewer
