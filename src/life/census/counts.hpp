// What some soups have left. Counts add up in any order, which makes a census the same however it is shared out.
#pragma once

#include <unordered_map>

#include "warpdice/life/census.hpp"

namespace warpdice::life {

inline void add_to(Sightings& all, const Sightings& more) {
  all.count += more.count;
  if (!all.first || (more.first && more.first->value < all.first->value)) {
    all.first = more.first;
  }
}

struct Counts {
  std::uint64_t soups = 0;
  std::uint64_t extinct = 0;
  Sightings growing, unsettled;
  /// By their codes.
  std::unordered_map<std::string, CountedObject> objects;

  void add(const Object& object, const Sightings& sightings) {
    auto found = objects.find(object.code);
    if (found == objects.end()) {
      found = objects.emplace(object.code, CountedObject{object, {}}).first;
    }
    add_to(found->second.sightings, sightings);
  }

  void add(const Counts& more) {
    soups += more.soups;
    extinct += more.extinct;
    add_to(growing, more.growing);
    add_to(unsettled, more.unsettled);
    for (const auto& [code, counted] : more.objects) {
      add(counted.object, counted.sightings);
    }
  }
};

}  // namespace warpdice::life
