#include "plan/layout.hpp"

#include <tuple>

#include "plan/pack/pack.hpp"
#include "plan/passes/liveness.hpp"

namespace warpdice::plan {
namespace {

/// The live bytes at each time. Entry 0 is for time -1, when only the inputs are there.
std::vector<Bytes> loads_of(std::span<const Request> lives) {
  std::vector<Bytes> loads(1);
  for (const Request& life : lives) {
    loads.resize(std::max(loads.size(), static_cast<std::size_t>(life.upper + 2)));
    loads[static_cast<std::size_t>(life.lower + 1)] += life.size;
    loads[static_cast<std::size_t>(life.upper + 1)] -= life.size;
  }
  std::partial_sum(loads.begin(), loads.end(), loads.begin());
  return loads;
}

/// Lives that hand one place on from each to the next make a chain, which the packer gets as one buffer.
class Chains {
 public:
  Chains(const Lifetimes& lifetimes, std::optional<Bytes> only_above)
      : buffers_(lifetimes.lives), head_of_(buffers_.size()), loads_(loads_of(buffers_)) {
    std::iota(head_of_.begin(), head_of_.end(), 0);
    for (const auto& [read, result] : lifetimes.overwrites) {
      const Request& life = lifetimes.lives[result];
      Bytes& load = loads_[static_cast<std::size_t>(life.lower + 1)];
      if (only_above && load <= *only_above) {
        continue;
      }
      load -= life.size;
      Request& chain = buffers_[head_of_[result] = head_of_[read]];
      if (life.size < chain.size && chain.upper < life.upper) {
        chain.gaps.push_back({chain.upper, life.upper, 0, life.size});
      }
      chain.upper = life.upper;
      chain.alignment = std::max(chain.alignment, life.alignment);
      buffers_[result] = {};
    }
  }

  [[nodiscard]] const std::vector<Request>& buffers() const { return buffers_; }
  [[nodiscard]] Index head_of(Index life) const { return head_of_[life]; }

  /// A result that takes the place of a read at the peak adds no bytes to it, and is left out.
  [[nodiscard]] Layout::Peak peak_of(const Lifetimes& lifetimes, std::size_t storages) const {
    const auto highest = std::ranges::max_element(loads_);
    Layout::Peak peak{*highest, highest - loads_.begin() - 1};
    const auto note = [&](Index life, Index storage) {
      const Request& own = lifetimes.lives[life];
      if (own.size > 0 && own.lower + (head_of_[life] == life ? 0 : 1) <= peak.time && peak.time < own.upper) {
        peak.storages.push_back(storage);
      }
    };
    for (Index storage = 0; storage < storages; ++storage) {
      note(storage, storage);
    }
    for (const Lifetimes::Birth& birth : lifetimes.births) {
      if (birth.life != birth.storage) {
        note(birth.life, birth.storage);
      }
    }
    return peak;
  }

 private:
  std::vector<Request> buffers_;
  std::vector<Index> head_of_;
  std::vector<Bytes> loads_;
};

/// The packer breaks ties by the order of its buffers. So it gets them in the order of their lives, and not in that in
/// which the arrays were declared.
Packing packed_by_life(std::span<const Request> buffers, std::optional<Bytes> capacity, Effort& effort) {
  std::vector<Index> numbers(buffers.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  std::ranges::sort(numbers, {}, [&](Index k) {
    return std::tuple(buffers[k].lower, buffers[k].upper, buffers[k].size, buffers[k].alignment, k);
  });
  std::vector<Request> sorted(buffers.size());
  std::ranges::transform(numbers, sorted.begin(), [&](Index k) { return buffers[k]; });
  Packing packing = pack_with(sorted, capacity, effort);
  const std::vector<Bytes> offsets = packing.offsets;
  for (Index k = 0; k < numbers.size(); ++k) {
    packing.offsets[numbers[k]] = offsets[k];
  }
  return packing;
}

void add_moves(const Listing& listing, const Usage& usage, std::span<const Lifetimes::Birth> births,
               std::span<const Layout::Place> places, Layout& layout) {
  const auto roots_in = Lists<Index>::sorted_into(usage.storages.size(), [&](const auto& put) {
    for (Index array = 0; array < listing.arrays.size(); ++array) {
      if (listing.arrays[array].root == array) {
        put(usage.locations[listing.arrays[array].storage].storage, array);
      }
    }
  });
  std::vector<Index> positions(listing.loops.size());
  auto birth = births.begin();
  for (std::int64_t time = 0; const Index step : flattened(listing, layout.schedule)) {
    const Index loop = listing.steps[listing.steps[step].parent].loop;
    for (; birth != births.end() && birth->time == time; ++birth) {
      for (const Index root : roots_in[birth->storage]) {
        Layout::Place place = places[birth->life];
        place.offset += usage.locations[listing.arrays[root].storage].shift;
        layout.moves[{loop, positions[loop]}].push_back({root, place});
      }
    }
    ++positions[loop];
    ++time;
  }
}

}  // namespace

Layout layout_of(const Listing& listing, const Usage& usage, Schedule schedule, const LayoutOptions& options) {
  const Lifetimes lifetimes = lifetimes_of(listing, usage, schedule);
  const Chains chains(lifetimes, options.overwrites_all ? std::nullopt : std::optional(schedule.peak));
  auto [offsets, bytes] = usage.end_to_end();
  if (options.packing != nullptr) {
    Packing packed = packed_by_life(chains.buffers(), options.capacity, *options.packing);
    offsets = std::move(packed.offsets);
    bytes = packed.height;
  }
  std::vector<Layout::Place> places;
  places.reserve(lifetimes.lives.size());
  for (Index life = 0; life < lifetimes.lives.size(); ++life) {
    places.push_back({offsets[chains.head_of(life)], lifetimes.lives[life].lower, lifetimes.lives[life].upper});
  }
  Layout layout{.schedule = std::move(schedule),
                .removed = usage.removed(),
                .peak = chains.peak_of(lifetimes, usage.storages.size()),
                .bytes = bytes};
  // Callers look for an output in its place after the run.
  const std::vector<bool> is_output = usage.touched_by(listing.step_count());
  std::vector<Index> shown(usage.storages.size());
  std::iota(shown.begin(), shown.end(), 0);
  for (const Lifetimes::Birth& birth : lifetimes.births) {
    shown[birth.storage] = is_output[birth.storage] ? birth.life : birth.storage;
  }
  for (const auto& [storage, shift] : usage.locations) {
    layout.places.emplace_back(places[shown[storage]]).offset += shift;
    layout.alignment = std::max(layout.alignment, usage.storages[storage].alignment);
  }
  if (!lifetimes.births.empty()) {
    add_moves(listing, usage, lifetimes.births, places, layout);
  }
  return layout;
}

}  // namespace warpdice::plan
