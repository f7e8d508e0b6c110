#include "plan/inspector.hpp"

#include <cstring>

#include "runtime/fail.hpp"

namespace warpdice::plan {
namespace {

/// Fills the memory that a statement did not declare. It is a NaN both as f32 and as f64.
constexpr std::uint64_t kPoison = 0x7FF4DEAD7FF4DEAD;

/// These fill what it is about to overwrite. Any arithmetic changes a signalling NaN, so one that stays was not
/// written.
constexpr std::uint64_t kBlankOfF32 = 0x7FA0BEEF7FA0BEEF;
constexpr std::uint64_t kBlankOfF64 = 0x7FF4BEEF7FF4BEEF;

std::uint64_t blank_of(detail::Element element) { return element.size == sizeof(double) ? kBlankOfF64 : kBlankOfF32; }

void fill(std::span<std::byte> memory, Range range, std::uint64_t pattern) {
  for (Bytes address = range.start; address < range.end; ++address) {
    memory[address] = static_cast<std::byte>(pattern >> (address % 8 * 8));
  }
}

void transfer(std::span<const std::byte> from, std::span<std::byte> to, Range range) {
  std::ranges::copy(from.subspan(range.start, range.size()), to.subspan(range.start).begin());
}

/// The first element that is poison or NaN, and no blank.
std::optional<Bytes> first_poisoned(std::span<const std::byte> memory, Range range, detail::Element element) {
  const bool is_f64 = element.is_real && element.size == sizeof(double);
  const Bytes width = is_f64 ? sizeof(double) : sizeof(float);
  const std::uint64_t mask = is_f64 ? ~std::uint64_t{0} : 0xFFFFFFFF;
  const std::uint64_t infinity = is_f64 ? 0x7FF0000000000000 : 0x7F800000;
  for (Bytes address = rounded_up(range.start, width); address + width <= range.end; address += width) {
    std::uint64_t word = 0;
    std::memcpy(&word, &memory[address], width);
    if (element.is_real ? (word & mask >> 1) > infinity && word != (blank_of(element) & mask)
                        : word == (kPoison & mask)) {
      return (address - range.start) / element.size;
    }
  }
  return std::nullopt;
}

}  // namespace

Inspector::Inspector(const Listing& listing, Span<std::byte> arena, std::function<Range(Index)> range_of)
    : listing_(listing),
      arena_(arena),
      range_of_(std::move(range_of)),
      truth_(arena.size()),
      before_(arena.size()),
      after_(arena.size()),
      matters_(listing.arrays.size()) {
  copy<std::byte>(arena_, truth_);
  const auto note = [&](const std::vector<Index>& arrays) {
    for (const Index array : arrays) {
      const Index root = listing.arrays[array].root;
      const Index partner = listing.arrays[root].partner;
      matters_[root] = matters_[partner == kNone ? root : partner] = true;
    }
  };
  note(listing.outputs);
  std::ranges::for_each(listing.steps, note, &Step::reads);
}

void Inspector::watch(Index step, const std::function<void()>& action) {
  fill(before_, {0, before_.size()}, kPoison);
  for (const Index array : listing_.steps[step].writes) {
    fill(before_, range_of_(array), blank_of(listing_.arrays[array].element));
  }
  for (const Index array : listing_.steps[step].reads) {
    transfer(truth_, before_, range_of_(array));
  }
  copy<std::byte>(before_, arena_);
  action();
  copy<std::byte>(arena_, after_);
  check_results(step);
  check_untouched(step);
}

void Inspector::check_results(Index step) const {
  const auto spoilt_in = [&](std::span<const std::byte> memory, Index array) {
    return first_poisoned(memory, range_of_(array), listing_.arrays[array].element);
  };
  if (std::ranges::any_of(listing_.steps[step].reads,
                          [&](Index array) { return spoilt_in(before_, array).has_value(); })) {
    return;
  }
  for (const Index array : listing_.steps[step].writes) {
    if (const auto element = spoilt_in(after_, array); element && matters_[listing_.arrays[array].root]) {
      fail("run: {} wrote poison or NaN to element {} of {}, so it seems to read what it did not declare",
           listing_.step_name(step), *element, listing_.array_name(array));
    }
  }
}

void Inspector::check_untouched(Index step) {
  for (const Index array : listing_.steps[step].writes) {
    transfer(after_, truth_, range_of_(array));
    transfer(after_, before_, range_of_(array));
  }
  const auto changed = std::ranges::mismatch(before_, after_).in1;
  if (changed != before_.end()) {
    fail("run: {} changed byte {} of the arena, which is in nothing that it declared to write",
         listing_.step_name(step), changed - before_.begin());
  }
}

void Inspector::finish() { copy<std::byte>(truth_, arena_); }

}  // namespace warpdice::plan
