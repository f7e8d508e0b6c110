#include "plan/passes/aliases.hpp"

namespace warpdice::plan {

Bindings::Parity Bindings::sum(Parity a, Parity b) {
  if (a == Parity::unknown || b == Parity::unknown) {
    return Parity::unknown;
  }
  return a == b ? Parity::even : Parity::odd;
}

Bindings::Bindings(const Listing& listing)
    : listing_(listing), in_trip_(listing.loops.size()), in_loop_(listing.loops.size()), now_(listing.arrays.size()) {
  // Inner loops come later in the listing.
  for (Index step = listing.step_count(); step-- > 1;) {
    const Index loop = listing.steps[step].loop;
    if (loop == kNone) {
      continue;
    }
    for (const Index pair : listing.loops[loop].swaps) {
      in_trip_[loop][pair] = sum(in_trip_[loop][pair], Parity::odd);
    }
    const std::optional<std::uint64_t> trips = listing.loops[loop].trips;
    const Index outer = listing.steps[listing.steps[step].parent].loop;
    for (const auto& [pair, once] : in_trip_[loop]) {
      const Parity all =
          once != Parity::odd ? once : (!trips ? Parity::unknown : (*trips % 2 == 1 ? once : Parity::even));
      in_loop_[loop][pair] = all;
      if (outer != 0) {
        in_trip_[outer][pair] = sum(in_trip_[outer][pair], all);
      }
    }
  }
}

void Bindings::enter(Index loop) {
  Parities& saved = at_entry_.emplace_back();
  for (const auto& [pair, once] : in_trip_[listing_.steps[loop].loop]) {
    saved[pair] = now_[pair];
    now_[pair] = once == Parity::even ? now_[pair] : Parity::unknown;
  }
}

void Bindings::leave(Index loop) {
  for (const auto& [pair, all] : in_loop_[listing_.steps[loop].loop]) {
    now_[pair] = sum(at_entry_.back()[pair], all);
  }
  at_entry_.pop_back();
}

std::pair<Index, Index> Bindings::places_of(Index root) const {
  const Declared& array = listing_.arrays[root];
  const Parity parity = now_[std::min(root, array.partner)];
  if (parity == Parity::even) {
    return {array.storage, kNone};
  }
  const Index other = listing_.arrays[array.partner].storage;
  return parity == Parity::odd ? std::pair(other, kNone) : std::pair(array.storage, other);
}

Touches touches_of(const Listing& listing, bool with_hints) {
  Touches touches;
  Bindings bindings(listing);
  std::vector<bool> is_touched(listing.arrays.size());
  const auto touch = [&](const std::vector<Index>& arrays, bool writes, std::span<const Index> hinted = {}) {
    for (const Index array : arrays) {
      is_touched[listing.arrays[array].root] = true;
      const Range range = listing.arrays[array].range;
      const auto [storage, other] = bindings.places_of(listing.arrays[array].root);
      touches.add({storage, writes, other == kNone, false, range, std::ranges::binary_search(hinted, array)});
      if (other != kNone) {
        touches.add(
            {other, writes, false, listing.storages[storage].arrays + listing.storages[other].arrays == 2, range});
      }
    }
  };
  const auto touch_pair = [&](Index root) {
    for (const Index array : {root, listing.arrays[root].partner}) {
      touches.add({listing.arrays[array].storage, true, true, false, listing.arrays[array].range});
    }
  };
  // An inner loop's swaps may carry older data from one trip to the next, in either buffer.
  const auto touch_swapped = [&](Index loop) {
    std::ranges::for_each(listing.repetition_of(loop).swaps, touch_pair);
    for (const auto& [root, parity] : bindings.swaps_in_trip(loop)) {
      if (parity != Bindings::Parity::even && (is_touched[root] || is_touched[listing.arrays[root].partner])) {
        touch_pair(root);
      }
    }
  };
  const auto visit = [&](Index number) {
    const Step& step = listing.steps[number];
    const bool is_hinted = with_hints && !step.may_overwrite.empty();
    touch(step.reads, false, std::span(step.may_overwrite).first(is_hinted ? step.may_overwrite.size() : 0));
    touch(step.writes, true, std::span(&step.result, is_hinted ? 1 : 0));
    if (step.kind == Kind::loop) {
      touch_swapped(number);
    }
    touches.end_list();
  };
  walk(listing, 0, bindings, visit, [](Index) {});
  touch(listing.outputs, false);
  touches.end_list();
  return touches;
}

std::vector<Storage> storages_of(const Listing& listing) {
  std::vector<Storage> storages = listing.storages;
  for (const Declared& array : listing.arrays) {
    if (array.partner != kNone) {
      Bytes& alignment = storages[array.storage].alignment;
      alignment = std::max(alignment, listing.storages[listing.arrays[array.partner].storage].alignment);
    }
  }
  const Bytes unit = storages.empty() ? 1 : std::ranges::min(storages, {}, &Storage::alignment).alignment;
  for (Storage& storage : storages) {
    storage.bytes = rounded_up(storage.bytes, unit);
  }
  return storages;
}

}  // namespace warpdice::plan
