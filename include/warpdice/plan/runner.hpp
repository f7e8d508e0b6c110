// Running a plan in its arena.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "warpdice/plan/planner.hpp"

namespace warpdice::plan {

enum class Mode : std::uint8_t {
  /// Calls each statement's action.
  direct,
  /// On CUDA, the first run records the actions' work as a graph, and every run launches that. Elsewhere it is
  /// `direct`.
  graph,
  /// Slowly: each statement runs with poison in all that it did not declare. Throws InvalidArgument, naming the
  /// statement, if it changes such memory, or writes the poison or a NaN that it did not read.
  checked,
};

/// It moves and does not copy.
class Runner {
 public:
  /// Makes the one allocation.
  Runner(const Device& device, const Plan& plan, Mode mode = Mode::direct);

  /// In your memory, of at least arena_bytes() and aligned to arena_alignment().
  Runner(Span<std::byte> arena, const Plan& plan, Mode mode = Mode::direct);

  ~Runner();
  Runner(Runner&& other) noexcept;
  Runner& operator=(Runner&& other) noexcept;

  /// Fill it before each run, since a run reuses its room.
  template <class T>
  [[nodiscard]] Span<T> input(Array<T> array) const {
    return detail::typed<T>(find_input(array));
  }

  /// Does not wait for a GPU.
  void run();

  /// After a run, and until an input is filled.
  template <class T>
  [[nodiscard]] Span<T> output(Array<T> array) const {
    return detail::typed<T>(find_output(array));
  }

 private:
  [[nodiscard]] detail::Machine& machine() const;
  [[nodiscard]] Span<std::byte> find_input(AnyArray array) const;
  [[nodiscard]] Span<std::byte> find_output(AnyArray array) const;

  std::unique_ptr<detail::Machine> machine_;
};

}  // namespace warpdice::plan
