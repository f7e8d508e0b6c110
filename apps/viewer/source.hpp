// The world of any frame of a show. Automata do not run backwards, so a run goes back by stepping on from a checkpoint.
#pragma once

#include <map>

#include "show.hpp"

namespace warpdice::viewer {

/// It is not thread-safe.
class Source {
 public:
  Source(Show show, std::size_t checkpoint_bytes) : show_(std::move(show)), max_bytes_(checkpoint_bytes) {}

  /// Steps to a frame. It gives up and returns nothing if `is_wanted` turns false meanwhile.
  std::optional<life::World> world(std::size_t number, const std::function<bool()>& is_wanted);

  [[nodiscard]] std::size_t checkpoint_bytes() const { return bytes_; }

 private:
  /// The run, at the nearest known frame that is not past `number`.
  life::Life& run_before(std::size_t number);
  [[nodiscard]] std::size_t number_of(const life::Life& run) const { return run.generation() - show_.start.generation; }
  void keep(std::size_t number, const life::World& world, std::size_t goal);

  Show show_;
  std::size_t max_bytes_;
  std::optional<Device> device_;
  std::optional<life::Life> run_;
  std::map<std::size_t, life::World> checkpoints_;
  std::size_t bytes_ = 0;
};

}  // namespace warpdice::viewer
