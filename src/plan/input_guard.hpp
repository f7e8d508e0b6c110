// Refuses a run whose inputs an earlier run has overwritten, and an output that a new input has overwritten.
#pragma once

#include <functional>
#include <optional>

#include "plan/byte_set.hpp"
#include "plan/planned.hpp"
#include "warpdice/buffer.hpp"

namespace warpdice::plan {

/// An input counts as filled once it has been asked for. A caller may also keep its span, or write to an arena of their
/// own, so each run leaves witnesses in the inputs that it overwrote: a few bytes whose values the guard knows. They
/// are read only in doubt, since that waits for a GPU.
class InputGuard {
 public:
  /// With `is_private`, the caller can reach the arena only by asking for an input.
  InputGuard(const detail::Planned& planned, Span<std::byte> arena, bool is_private);

  void note_request(Index input);

  /// Throws if an input has not been filled.
  void begin_run();

  /// Queues the last work of a run in the stream of `device`.
  void leave_witnesses(const Device& device);

  /// `range_of` says where an array lies after the run.
  void end_run(const std::function<Range(Index)>& range_of);

  /// Throws if an input has been filled over the output since the run.
  void check_output(Index output, Range range) const;

 private:
  enum class State : std::uint8_t { never_filled, intact, requested, overwritten, lost_in_failed_run };

  /// Some bytes of the arena, and the offset of their expected values in `expected_`.
  struct Witness {
    Range range;
    Bytes slot;
  };

  struct Input {
    Index array;
    Range range;
    State state;
    bool is_written = false;
    /// It is an output too, so what a run leaves in it is the next run's input.
    bool is_carried = false;
    /// A pattern that is written over bytes that no longer matter.
    std::optional<Witness> marker = {};
    /// Copies of bytes that belong to an output.
    std::vector<Witness> samples = {};
  };

  void choose_witnesses(Input& input, const ByteSet& written, const ByteSet& outputs, Bytes& slots) const;
  [[nodiscard]] bool is_unchanged(const Witness& witness) const;
  [[nodiscard]] bool is_unchanged(const Input& input) const;

  const Listing& listing_;
  Span<std::byte> arena_;
  /// In the order of their addresses.
  std::vector<Input> inputs_;
  /// For each array that is an input, its place in `inputs_`.
  std::vector<Index> place_of_;
  std::optional<Buffer<std::byte>> expected_;
};

}  // namespace warpdice::plan
