#include "plan/passes/overwrites.hpp"

#include <map>

namespace warpdice::plan {
namespace {

/// Returns the touches that the hints name, without those whose storage the statement also touches in another way. A
/// transposed view of a read, for one, would be overwritten before it is read.
std::vector<Touch> unshared(std::span<const Touch> touches) {
  std::map<Index, std::optional<Touch>> by_storage;
  for (const Touch& touch : touches) {
    std::optional<Touch>& first = by_storage.try_emplace(touch.storage, touch).first->second;
    const bool is_usable = first && touch.is_hinted && touch.is_certain && touch.range == Range{0, first->range.end} &&
                           touch.writes == first->writes;
    if (!is_usable) {
      first.reset();
    }
  }
  std::vector<Touch> kept;
  for (const auto& [storage, touch] : by_storage) {
    if (touch) {
      kept.push_back(*touch);
    }
  }
  return kept;
}

}  // namespace

Lists<Overwrite> overwrites_of(const Listing& listing, const Usage& usage, std::span<const Index> owners) {
  const std::vector<bool> is_input = usage.touched_by(0);
  const std::vector<bool> is_output = usage.touched_by(listing.step_count());
  const auto bytes_of = [&](const Touch& touch) { return usage.storages[touch.storage].bytes; };
  Lists<Overwrite> overwrites;
  for (Index step = 0; step < listing.step_count(); ++step) {
    if (std::ranges::any_of(usage.touches[step], &Touch::is_hinted)) {
      std::vector<Touch> touches = unshared(usage.touches[step]);
      // A storage of an outer body lives through every trip.
      std::erase_if(touches, [&](const Touch& touch) {
        return owners[touch.storage] != listing.steps[step].parent ||
               (touch.writes ? is_input : is_output)[touch.storage];
      });
      std::ranges::sort(touches, {}, [&](const Touch& touch) { return std::pair(bytes_of(touch), touch.storage); });
      const auto result = std::ranges::find_if(touches, &Touch::writes);
      for (const Touch& read : touches) {
        if (result != touches.end() && !read.writes && result->range.end <= read.range.end &&
            bytes_of(*result) <= bytes_of(read)) {
          overwrites.add({read.storage, result->storage});
        }
      }
    }
    overwrites.end_list();
  }
  return overwrites;
}

}  // namespace warpdice::plan
