#include "plan/input_guard.hpp"

#include <map>
#include <span>
#include <utility>

#include "runtime/fail.hpp"

namespace warpdice::plan {
namespace {

constexpr Bytes kMarkerBytes = 32;
constexpr Bytes kSampleBytes = 16384;

/// Up to `size` bytes from the middle of a range, where padding with zeros is least likely.
Range middle_of(Range range, Bytes size) {
  const Bytes start = range.start + (range.size() - std::min(range.size(), size)) / 2;
  return {start, std::min(range.end, start + size)};
}

/// The largest part of a range that is not in the set.
Range largest_outside(Range range, const ByteSet& set) {
  std::vector<Range> gaps{range};
  for (const Range part : set.parts_of(range)) {
    gaps.back().end = part.start;
    gaps.push_back({part.end, range.end});
  }
  return std::ranges::max(gaps, {}, &Range::size);
}

}  // namespace

InputGuard::InputGuard(const detail::Planned& planned, Span<std::byte> arena, bool is_private)
    : listing_(planned.listing), arena_(arena), place_of_(listing_.arrays.size(), kNone) {
  const auto add_places = [&](ByteSet& set, Index array) {
    const Index root = listing_.arrays[array].root;
    for (const Index holder : {root, listing_.arrays[root].partner}) {
      if (holder != kNone) {
        set.add(listing_.arrays[array].range.shifted(planned.offset_of(holder)));
      }
    }
  };
  ByteSet written;
  for (const Index step : flattened(listing_, planned.layout.schedule)) {
    std::ranges::for_each(listing_.steps[step].writes, [&](Index array) { add_places(written, array); });
  }
  ByteSet outputs;
  std::map<Index, ByteSet> outputs_in_root;
  for (const Index array : listing_.outputs) {
    add_places(outputs, array);
    outputs_in_root[listing_.arrays[array].root].add(listing_.arrays[array].range);
  }
  for (const auto& [position, moves] : planned.layout.moves) {
    for (const auto& [root, place] : moves) {
      const Range range = listing_.arrays[root].range.shifted(place.offset);
      written.add(range);
      if (outputs_in_root.contains(root)) {
        outputs.add(range);
      }
    }
  }
  for (const Index array : listing_.inputs()) {
    const Declared& declared = listing_.arrays[array];
    if (declared.range.size() > 0 && std::exchange(place_of_[array], 0) == kNone) {
      inputs_.push_back({.array = array,
                         .range = Range{0, declared.range.size()}.shifted(planned.offset_of(array)),
                         .state = is_private ? State::never_filled : State::intact,
                         .is_carried = outputs_in_root[declared.root].holds(declared.range)});
    }
  }
  std::ranges::sort(inputs_, {}, [](const Input& input) { return std::pair(input.range.start, input.array); });
  Bytes slots = 0;
  for (Index place = 0; place < inputs_.size(); ++place) {
    place_of_[inputs_[place].array] = place;
    choose_witnesses(inputs_[place], written, outputs, slots);
  }
  if (slots > 0) {
    // A marker's bytes depend on their address, so that the markers of inputs that are aliases agree.
    std::vector<std::byte> patterns(slots);
    for (const Input& input : inputs_) {
      const Witness marker = input.marker.value_or(Witness());
      for (Bytes k = 0; k < marker.range.size(); ++k) {
        patterns[marker.slot + k] = static_cast<std::byte>(mixed(marker.range.start + k + 1));
      }
    }
    expected_.emplace(arena.device(), Span<const std::byte>(patterns));
  }
}

void InputGuard::choose_witnesses(Input& input, const ByteSet& written, const ByteSet& outputs, Bytes& slots) const {
  const std::vector<Range> spoilt = written.parts_of(input.range);
  input.is_written = !spoilt.empty();
  if (input.is_carried && listing_.root_of(input.array).partner == kNone) {
    return;
  }
  const auto witness_of = [&](Range range) { return Witness{range, std::exchange(slots, slots + range.size())}; };
  Range unused;
  for (const Range part : spoilt) {
    unused = std::ranges::max(unused, largest_outside(part, outputs), {}, &Range::size);
  }
  if (unused.size() > 0) {
    input.marker = witness_of(middle_of(unused, kMarkerBytes));
  }
  for (const Range part : input.is_written ? std::span(spoilt) : std::span<const Range>(&input.range, 1)) {
    for (const Range shared : outputs.parts_of(part)) {
      input.samples.push_back(witness_of(middle_of(shared, kSampleBytes)));
    }
  }
}

void InputGuard::note_request(Index input) {
  if (place_of_[input] == kNone) {
    return;
  }
  // Inputs that overlap are views of each other, and any of them may be the one that is filled.
  const Range range = inputs_[place_of_[input]].range;
  for (Index place = 0; place < inputs_.size() && inputs_[place].range.start < range.end; ++place) {
    inputs_[place].state = inputs_[place].range.meets(range) ? State::requested : inputs_[place].state;
  }
}

void InputGuard::begin_run() {
  for (const Input& input : inputs_) {
    if (input.state == State::never_filled) {
      fail("run: input {} was never filled; fill the span that input() gives", listing_.array_name(input.array));
    }
    if (input.state == State::lost_in_failed_run || (input.state == State::overwritten && is_unchanged(input))) {
      fail("run: the last run overwrote input {}; call input() and fill it again, or declare it an output to keep it",
           listing_.array_name(input.array));
    }
  }
  for (Input& input : inputs_) {
    input.state = input.is_written ? State::lost_in_failed_run : State::intact;
  }
}

void InputGuard::leave_witnesses(const Device& device) {
  if (!expected_) {
    return;
  }
  std::byte* const slots = expected_->data();
  const auto in_arena = [&](const Witness& witness) {
    return Span<std::byte>(device, arena_.data() + witness.range.start, witness.range.size());
  };
  const auto in_slot = [&](const Witness& witness) {
    return Span<std::byte>(device, slots + witness.slot, witness.range.size());
  };
  for (const Input& input : inputs_) {
    if (input.marker) {
      copy<std::byte>(in_slot(*input.marker), in_arena(*input.marker));
    }
    for (const Witness& sample : input.samples) {
      copy<std::byte>(in_arena(sample), in_slot(sample));
    }
  }
}

void InputGuard::end_run(const std::function<Range(Index)>& range_of) {
  for (Input& input : inputs_) {
    const bool holds_its_data = !input.is_written || (input.is_carried && range_of(input.array) == input.range);
    input.state = holds_its_data ? State::intact : State::overwritten;
  }
}

void InputGuard::check_output(Index output, Range range) const {
  for (const Input& input : inputs_) {
    const bool is_the_output = listing_.arrays[input.array].root == listing_.arrays[output].root &&
                               range.start - listing_.arrays[output].range.start ==
                                   input.range.start - listing_.arrays[input.array].range.start;
    const auto has_changed = [&](const Witness& sample) { return sample.range.meets(range) && !is_unchanged(sample); };
    if (input.state == State::requested && !is_the_output && std::ranges::any_of(input.samples, has_changed)) {
      fail("Runner: output {} shares memory with input {}, which was filled after the run; read the outputs first",
           listing_.array_name(output), listing_.array_name(input.array));
    }
  }
}

bool InputGuard::is_unchanged(const Witness& witness) const {
  std::vector<std::byte> now(witness.range.size());
  std::vector<std::byte> then(now.size());
  copy<std::byte>(arena_.subspan(witness.range.start, now.size()), now);
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): it exists if any witness does.
  copy<std::byte>(expected_->span().subspan(witness.slot, now.size()), then);
  return now == then;
}

bool InputGuard::is_unchanged(const Input& input) const {
  return input.marker ? is_unchanged(*input.marker)
                      : std::ranges::all_of(input.samples, [&](const Witness& sample) { return is_unchanged(sample); });
}

}  // namespace warpdice::plan
