#include "plan/passes/copies.hpp"

#include <map>
#include <utility>

namespace warpdice::plan {
namespace {

class CopyRemover {
 public:
  CopyRemover(const Listing& listing, const Usage& written)
      : listing_(listing),
        written_(written),
        usage_{{}, written.storages, written.locations, written.is_removed},
        history_(written.storages.size()),
        is_movable_(written.storages.size()),
        effort_(kStepsForAny + kStepsForEach * listing.steps.size()) {
    std::vector<bool> is_copied(written.storages.size());
    for (Index step = 0; step < listing.step_count(); ++step) {
      for (const Touch& touch : written.touches[step]) {
        is_copied[touch.storage] = is_copied[touch.storage] || listing.steps[step].kind == Kind::copy;
      }
    }
    for (Index step = 0; step < written.touches.size(); ++step) {
      for (const Touch& touch : written.touches[step]) {
        if (is_copied[touch.storage]) {
          history_[touch.storage].emplace_hint(history_[touch.storage].end(), step, touch);
        }
      }
    }
    for (const Declared& array : listing.arrays) {
      if (array.storage != kNone) {
        is_movable_[array.storage] = array.partner == kNone && listing.storages[array.storage].arrays == 1;
      }
    }
  }

  /// From the last copy to the first, so that a chain of them ends up in its last target.
  Usage run(const CopyChoice& wants) {
    for (Index step = listing_.step_count(); step-- > 1;) {
      const std::span<const Touch> ends = written_.touches[step];
      if (listing_.steps[step].kind == Kind::copy && ends.size() == 2) {
        consider(step, at_home(ends[0]), at_home(ends[1]), wants);
      }
    }
    for (Index step = 0; step < written_.touches.size(); ++step) {
      for (const Touch& touch : written_.touches[step]) {
        if (step == listing_.step_count() || !usage_.is_removed[step]) {
          usage_.touches.add(at_home(touch));
        }
      }
      usage_.touches.end_list();
    }
    for (Index storage = 0; storage < usage_.locations.size(); ++storage) {
      usage_.locations[storage] = home_of(storage);
    }
    return std::move(usage_);
  }

 private:
  /// The budget of the pass. Once it is spent, the remaining copies stay.
  static constexpr std::uint64_t kStepsForAny = 1U << 24;
  static constexpr std::uint64_t kStepsForEach = 64;

  Usage::Location home_of(Index storage) {
    Usage::Location location{storage, 0};
    while (usage_.locations[location.storage].storage != location.storage) {
      location = {usage_.locations[location.storage].storage,
                  location.shift + usage_.locations[location.storage].shift};
    }
    return usage_.locations[storage] = location;
  }

  Touch at_home(Touch touch) {
    const Usage::Location location = home_of(touch.storage);
    touch.storage = location.storage;
    touch.range = touch.range.shifted(location.shift);
    return touch;
  }

  void consider(Index copy, const Touch& from, const Touch& to, const CopyChoice& wants) {
    if (from.storage == to.storage) {
      usage_.is_removed[copy] = from.range == to.range && wants(copy, true);
      return;
    }
    const Storage source = usage_.storages[from.storage];
    Storage& target = usage_.storages[to.storage];
    const bool fits = is_movable_[from.storage] && from.range == Range{0, listing_.storages[from.storage].bytes} &&
                      to.range.start % source.alignment == 0;
    if (!fits || !is_safe(copy, from.storage, to)) {
      return;
    }
    const bool is_harmless =
        target.bytes <= source.bytes || history_[to.storage].begin()->first <= history_[from.storage].begin()->first;
    if (!wants(copy, is_harmless)) {
      return;
    }
    usage_.is_removed[copy] = true;
    usage_.locations[from.storage] = {to.storage, to.range.start};
    target.alignment = std::max(target.alignment, source.alignment);
    effort_.spend(history_[from.storage].size());
    for (const auto& [step, touch] : std::exchange(history_[from.storage], {})) {
      history_[to.storage].emplace(step, at_home(touch));
    }
  }

  /// While the source lives, nothing else may touch its new place before the copy. After it, the two may only be read.
  bool is_safe(Index copy, Index source, const Touch& place) {
    const std::multimap<Index, Touch>& of_source = history_[source];
    const Index loop = listing_.steps[copy].parent;
    Index first = of_source.begin()->first;
    Index last = of_source.rbegin()->first;
    if (loop != 0 && (first <= loop || last >= listing_.steps[loop].end)) {
      return false;
    }
    // A loop repeats, so a touch anywhere in its body counts for the whole loop.
    first = first == 0 ? 0 : listing_.lifted(first, loop);
    last = last == listing_.step_count() ? last : listing_.steps[listing_.lifted(last, loop)].end - 1;
    const auto is_read = [&](const auto& entry) { return effort_.spend(1) && !entry.second.writes; };
    const auto leaves_it_alone = [&](const auto& entry) {
      const auto& [step, touch] = entry;
      return effort_.spend(1) && (step == copy || !touch.range.meets(place.range) ||
                                  (step > copy && !touch.writes && !of_source.contains(step)));
    };
    const std::multimap<Index, Touch>& of_target = history_[place.storage];
    return std::all_of(of_source.upper_bound(copy), of_source.end(), is_read) &&
           std::all_of(of_target.lower_bound(first), of_target.upper_bound(last), leaves_it_alone);
  }

  const Listing& listing_;
  const Usage& written_;
  Usage usage_;
  /// For each storage that a copy touches: all its touches, by step.
  std::vector<std::multimap<Index, Touch>> history_;
  std::vector<bool> is_movable_;
  Effort effort_;
};

}  // namespace

std::vector<Index> Usage::removed() const {
  std::vector<Index> steps;
  for (Index step = 0; step < is_removed.size(); ++step) {
    if (is_removed[step]) {
      steps.push_back(step);
    }
  }
  return steps;
}

std::vector<bool> Usage::touched_by(Index step) const {
  std::vector<bool> is_touched(storages.size());
  std::ranges::for_each(touches[step], [&](const Touch& touch) { is_touched[touch.storage] = true; });
  return is_touched;
}

std::pair<std::vector<Bytes>, Bytes> Usage::end_to_end() const {
  std::vector<Bytes> offsets(storages.size());
  Bytes end = 0;
  for (Index storage = 0; storage < offsets.size(); ++storage) {
    if (locations[storage].storage == storage) {
      offsets[storage] = rounded_up(end, storages[storage].alignment);
      end = offsets[storage] + storages[storage].bytes;
    }
  }
  return {offsets, end};
}

Usage usage_of(const Listing& listing, bool with_hints) {
  Usage usage{touches_of(listing, with_hints), storages_of(listing), {}, std::vector<bool>(listing.steps.size())};
  for (Index storage = 0; storage < usage.storages.size(); ++storage) {
    usage.locations.push_back({storage, 0});
  }
  return usage;
}

Usage without_copies(const Listing& listing, const Usage& written, const CopyChoice& wants) {
  return CopyRemover(listing, written).run(wants);
}

}  // namespace warpdice::plan
