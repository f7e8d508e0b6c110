#include "plan/passes/liveness.hpp"

#include <utility>

namespace warpdice::plan {
namespace {

class LifetimeFinder {
 public:
  LifetimeFinder(const Listing& listing, const Usage& usage, const Schedule& schedule)
      : listing_(listing),
        usage_(usage),
        order_(flattened(listing, schedule)),
        owners_(owners_of(listing, usage)),
        overwrites_(overwrites_of(listing, usage, owners_)),
        spans_(listing.steps.size()),
        runs_(listing.steps.size()),
        life_of_(usage.storages.size()) {
    found_.lives.resize(usage.storages.size());
    std::iota(life_of_.begin(), life_of_.end(), 0);
    for (auto time = static_cast<std::int64_t>(order_.size()); time-- > 0;) {
      const Index step = order_[static_cast<std::size_t>(time)];
      spans_[step] = {time, std::max(spans_[step].upper, time + 1)};
      std::int64_t& end_of_loop = spans_[listing.steps[step].parent].upper;
      end_of_loop = std::max(end_of_loop, spans_[step].upper);
      ++runs_[step];
    }
  }

  Lifetimes find() && {
    std::ranges::for_each(usage_.touches[0], [&](const Touch& touch) { extend(touch.storage, {-1, 0}); });
    std::int64_t time = 0;
    for (const Index step : order_) {
      visit(step, time++);
    }
    for (const Touch& touch : usage_.touches[listing_.step_count()]) {
      extend(touch.storage, {time - 1, time});
    }
    for (const auto& [when, pair] : hints_) {
      const bool is_taken = !found_.overwrites.empty() && found_.overwrites.back().result == pair.result;
      if (!is_taken && found_.lives[pair.read].upper == when + 1 && found_.lives[pair.result].lower == when) {
        found_.overwrites.push_back(pair);
      }
    }
    return std::move(found_);
  }

 private:
  struct Interval {
    std::int64_t lower = 0;
    std::int64_t upper = 0;
  };

  void visit(Index step, std::int64_t time) {
    for (const Touch& touch : usage_.touches[step]) {
      if (touch.writes && runs_[step] > 1) {
        start_life(touch.storage, time);
      }
      const Index outermost = listing_.lifted(step, owners_[touch.storage]);
      extend(touch.storage,
             listing_.steps[outermost].kind == Kind::loop ? spans_[outermost] : Interval{time, time + 1});
    }
    for (const Overwrite& pair : overwrites_[step]) {
      hints_.emplace_back(time, Overwrite{life_of_[pair.read], life_of_[pair.result]});
    }
  }

  void start_life(Index storage, std::int64_t time) {
    const Request& last = found_.lives[life_of_[storage]];
    if (last.lower == time && last.upper > time) {
      return;  // The statement writes two slices of it.
    }
    if (last.lower < last.upper) {
      life_of_[storage] = static_cast<Index>(found_.lives.size());
      found_.lives.emplace_back();
    }
    found_.births.push_back({time, storage, life_of_[storage]});
  }

  void extend(Index storage, Interval times) {
    Request& life = found_.lives[life_of_[storage]];
    const bool is_first = life.lower == life.upper;
    life.lower = is_first ? times.lower : std::min(life.lower, times.lower);
    life.upper = is_first ? times.upper : std::max(life.upper, times.upper);
    life.size = usage_.storages[storage].bytes;
    life.alignment = usage_.storages[storage].alignment;
  }

  const Listing& listing_;
  const Usage& usage_;
  std::vector<Index> order_, owners_;
  Lists<Overwrite> overwrites_;
  /// For each step: its times, with those of its body, and how often it is in the order.
  std::vector<Interval> spans_;
  std::vector<Index> runs_;
  /// For each storage, its latest life.
  std::vector<Index> life_of_;
  std::vector<std::pair<std::int64_t, Overwrite>> hints_;
  Lifetimes found_;
};

}  // namespace

Lifetimes lifetimes_of(const Listing& listing, const Usage& usage, const Schedule& schedule) {
  return LifetimeFinder(listing, usage, schedule).find();
}

}  // namespace warpdice::plan
