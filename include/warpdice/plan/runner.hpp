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
  /// A slow mode for debugging. Each statement runs with a poison value in all memory that it did not declare. Throws
  /// InvalidArgument, naming the statement, if it changes such memory, or writes the poison or a NaN that it did not
  /// read.
  checked,
};

/// Runs a plan in an arena. It can be moved but not copied.
class Runner {
 public:
  /// Allocates the arena on the device. Runs allocate nothing more.
  Runner(const Device& device, const Plan& plan, Mode mode = Mode::direct);

  /// Uses your memory as the arena. It must have the plan's arena_bytes(), and be aligned to its arena_alignment().
  Runner(Span<std::byte> arena, const Plan& plan, Mode mode = Mode::direct);

  ~Runner();
  Runner(Runner&& other) noexcept;
  Runner& operator=(Runner&& other) noexcept;

  /// The memory of an input. A run may reuse it for other arrays, and the next run throws unless it was filled again.
  template <class T>
  [[nodiscard]] Span<T> input(Array<T> array) const {
    return detail::typed<T>(find_input(array));
  }

  /// Runs the program once. It does not wait for a GPU, unless it has to look whether an overwritten input was filled
  /// again without a new call of input().
  void run();

  /// The memory of an output, after a run. It may share memory with an input, and throws once that was filled over it.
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
