#include "life/objects/separation.hpp"

#include <map>

#include "runtime/interrupt.hpp"

namespace warpdice::life {
namespace {

/// The cells of all phases are numbered in turn, and joined into sets.
class Separator {
 public:
  Separator(const Orbit& orbit, const ListStepper& stepper)
      : orbit_(orbit), stepper_(stepper), firsts_(firsts_of(orbit)), sets_(firsts_.back()) {
    for (std::size_t phase = 0; phase < orbit.phases.size(); ++phase) {
      runtime::allow_interrupt();
      join_touching(phase);
    }
    while (join_suppressors()) {
    }
  }

  std::vector<CellList> parts() {
    std::map<std::size_t, CellList> by_root;
    for (std::size_t number = 0; const PackedCell cell : orbit_.phases.front()) {
      by_root[sets_.root_of(number++)].push_back(cell);
    }
    std::vector<CellList> parts;
    std::ranges::for_each(by_root, [&](auto& entry) { parts.push_back(std::move(entry.second)); });
    return parts;
  }

 private:
  static std::vector<std::size_t> firsts_of(const Orbit& orbit) {
    std::vector<std::size_t> firsts{0};
    std::ranges::for_each(orbit.phases, [&](const CellList& phase) { firsts.push_back(firsts.back() + phase.size()); });
    return firsts;
  }

  /// The number of the cell at a site. The phase may be the one after the last.
  [[nodiscard]] std::optional<std::size_t> number_at(std::size_t phase, PackedCell site) const {
    const auto [cells, way] = orbit_.at(static_cast<std::int64_t>(phase));
    const std::optional<std::size_t> index = index_at(cells, site - packed_way(way));
    return index ? std::optional(firsts_[phase % orbit_.phases.size()] + *index) : std::nullopt;
  }

  /// Joins each cell with what its site holds next, and each living cell with its neighbours, now and next.
  void join_touching(std::size_t phase) {
    std::vector<std::pair<PackedCell, std::size_t>> beside_empty;
    for (std::size_t number = firsts_[phase]; const PackedCell cell : orbit_.phases[phase]) {
      sets_.join(number, number_at(phase + 1, site_of(cell)).value_or(number));
      for (const PackedCell offset : stepper_.offsets().first(is_alive(cell) ? stepper_.offsets().size() : 0)) {
        const PackedCell site = site_of(cell) + offset;
        const std::optional<std::size_t> now = number_at(phase, site);
        if (const std::optional<std::size_t> other = now ? now : number_at(phase + 1, site)) {
          sets_.join(number, *other);
        } else {
          beside_empty.emplace_back(site, number);
        }
      }
      ++number;
    }
    std::ranges::sort(beside_empty);
    std::vector<std::size_t> around;
    for (std::size_t k = 0; k < beside_empty.size(); ++k) {
      around.push_back(sets_.root_of(beside_empty[k].second));
      if (k + 1 == beside_empty.size() || beside_empty[k + 1].first != beside_empty[k].first) {
        if (std::ranges::count(around, around.front()) != std::ssize(around)) {
          contested_.push_back(around);
        }
        around.clear();
      }
    }
  }

  /// Joins the sets around each empty site at which one of them alone would give birth. All sites are judged before
  /// any sets are joined, so that the result does not depend on the orientation. Returns whether it joined any.
  bool join_suppressors() {
    std::vector<const std::vector<std::size_t>*> suppressed;
    for (std::vector<std::size_t>& around : contested_) {
      std::ranges::for_each(around, [&](std::size_t& number) { number = sets_.root_of(number); });
      const auto gives_birth = [&](std::size_t root) {
        return stepper_.gives_birth(static_cast<std::size_t>(std::ranges::count(around, root)));
      };
      if (std::ranges::any_of(around, gives_birth)) {
        suppressed.push_back(&around);
      }
    }
    for (const std::vector<std::size_t>* around : suppressed) {
      std::ranges::for_each(*around, [&](std::size_t number) { sets_.join(around->front(), number); });
    }
    return !suppressed.empty();
  }

  const Orbit& orbit_;
  const ListStepper& stepper_;
  /// The number of each phase's first cell, and then the number of all cells.
  std::vector<std::size_t> firsts_;
  DisjointSets sets_;
  /// For each site that stays empty between several sets, the living cells around it.
  std::vector<std::vector<std::size_t>> contested_;
};

}  // namespace

std::vector<CellList> separated(const Orbit& orbit, const ListStepper& stepper) {
  return Separator(orbit, stepper).parts();
}

}  // namespace warpdice::life
