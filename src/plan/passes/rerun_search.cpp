// The search for the runs to add. A read always takes the latest run of its writer, so any order with added runs that
// meet their deadlines is valid, and only its peak and its cost are in question.
#include <cmath>
#include <utility>

#include "plan/passes/recompute.hpp"

namespace warpdice::plan {
namespace {

using Reruns = std::span<const std::optional<Rerun>>;

/// The last life of a local that begins before a place, or else its first.
const Life& life_before(const Profile& profile, Index local, Index place) {
  const Life* life = &profile.lives[profile.latest[local]];
  while (life->first >= place && life->earlier != kNone) {
    life = &profile.lives[life->earlier];
  }
  return *life;
}

/// Chooses what to drop at the peak of an order: the array that relieves the overflow most for its cost. To make it
/// again, each of its reads is either kept alive for longer, or is recomputed as well.
class Evictor {
 public:
  struct Eviction {
    /// The runs go before this place.
    Index site = kNone;
    Order runs = {};
    double relief = 0;
    double cost = 0;
  };

  Evictor(const Body& body, Reruns reruns, std::span<const double> costs)
      : body_(body),
        reruns_(reruns),
        costs_(costs),
        writer_(body.locals.size(), kNone),
        place_of_(body.size()),
        choices_(body.locals.size()),
        is_added_(body.size()) {
    for (Index statement = 0; statement < body.size(); ++statement) {
      for (const Use& use : body.uses[statement]) {
        writer_[use.local] = use.writes && reruns[statement] ? statement : writer_[use.local];
      }
    }
  }

  /// `noise` is how far the ratings are scattered, and `focus` is the peak's weight against all other places together.
  struct Style {
    double noise, focus;
  };

  /// Returns up to `count` evictions, the best first. If none helps by itself, it returns a random one without relief.
  std::vector<Eviction> choose(const Order& order, const Profile& profile, Bytes target, Style style, std::size_t count,
                               Random& rng, Effort& effort) {
    profile_ = &profile;
    const auto peak = static_cast<Index>(std::ranges::max_element(profile.loads) - profile.loads.begin());
    weigh(target, peak, style.focus);
    const std::vector<Idle> idle = idle_at(order, peak);
    std::vector<std::pair<double, Eviction>> best;
    visits_ = 0;
    for (const Idle& array : idle) {
      const double scatter = 1 + style.noise * rng.unit();
      const double to_beat = best.size() < count ? 0 : best.back().first / scatter;
      if (Eviction found = best_for(array, to_beat); found.relief > to_beat * found.cost) {
        const double rating = scatter * found.relief / found.cost;
        best.emplace(std::ranges::find_if(best, [&](const auto& other) { return other.first < rating; }), rating,
                     std::move(found));
        best.resize(std::min(best.size(), count));
      }
    }
    effort.spend(order.size() / 4 + idle.size() + visits_);
    std::vector<Eviction> chosen;
    std::ranges::for_each(best, [&](auto& rated) { chosen.push_back(std::move(rated.second)); });
    if (chosen.empty() && !idle.empty()) {
      // Several arrays together may pay for a read that none of them can.
      chosen.push_back(eviction_of(idle[rng.word() % idle.size()], 0));
    }
    return chosen;
  }

 private:
  static constexpr int kMaxDepth = 64;

  /// An array that is live at the peak but not used there, between its last use and the place to make it again.
  struct Idle {
    Index local, last_use, site;
  };

  /// How a read gets to the site, and what that takes away from the relief.
  struct Choice {
    std::uint64_t visit = 0;
    double penalty = 0;
    bool is_recomputed = false;
  };

  /// A byte weighs 1 where the load is above the target, and a little where it is near.
  void weigh(Bytes target, Index peak, double focus) {
    constexpr double kWeightNear = 0.05;
    const std::vector<Bytes>& loads = profile_->loads;
    const double scale = 1 / static_cast<double>(std::max<Bytes>(target, 1));
    weights_.assign(loads.size() + 1, 0);
    for (std::size_t place = 0; place < loads.size(); ++place) {
      const double share = static_cast<double>(loads[place]) * scale;
      weights_[place + 1] = weights_[place] + (loads[place] > target ? 1 : kWeightNear * share * share);
    }
    const double extra = focus * weights_.back();
    std::for_each(weights_.begin() + peak + 1, weights_.end(), [&](double& sum) { sum += extra; });
    overflow_ = loads[peak] - target;
  }

  [[nodiscard]] double weight_between(Index after, Index before) const {
    return after + 1 < before ? weights_[before] - weights_[after + 1] : 0;
  }

  [[nodiscard]] Index deadline_of(Index statement) const {
    const Index deadline = reruns_[statement].value_or(Rerun()).deadline;
    return deadline == kNone ? kNone : place_of_[deadline];
  }

  std::vector<Idle> idle_at(const Order& order, Index peak) {
    const auto end = static_cast<Index>(order.size());
    last_use_.assign(body_.locals.size(), kNone);
    next_use_.assign(body_.locals.size(), end);
    for (Index place = 0; place < end; ++place) {
      place_of_[order[place]] = place;
      for (const Use& use : body_.uses[order[place]]) {
        Index& noted = (place <= peak ? last_use_ : next_use_)[use.local];
        noted = place <= peak ? place : std::min(noted, place);
      }
    }
    std::vector<Idle> idle;
    for (const Life& life : profile_->lives) {
      if (life.first < peak && life.last > peak && writer_[life.local] != kNone && last_use_[life.local] != peak) {
        const Index site = std::min(next_use_[life.local], deadline_of(writer_[life.local]));
        if (site > peak) {
          idle.push_back({life.local, last_use_[life.local], site});
        }
      }
    }
    return idle;
  }

  /// Raises the rate of relief to cost by the method of Dinkelbach (1967). It gives up on rates below `rate`.
  Eviction best_for(const Idle& array, double rate) {
    Eviction best;
    for (int round = 0; round < 3 && gain_of(array) > rate * costs_[writer_[array.local]]; ++round) {
      Eviction found = eviction_of(array, rate);
      if (found.relief <= rate * found.cost * (1 + 1e-9)) {
        break;
      }
      rate = found.relief / found.cost;
      best = std::move(found);
    }
    return best;
  }

  /// Bytes beyond the overflow are worth little.
  [[nodiscard]] double worth_of(Index local) const {
    constexpr double kWorthBeyond = 0.25;
    const Bytes bytes = body_.locals[local].bytes;
    return static_cast<double>(std::min(bytes, overflow_)) * (1 - kWorthBeyond) +
           static_cast<double>(bytes) * kWorthBeyond;
  }

  [[nodiscard]] double gain_of(const Idle& array) const {
    return worth_of(array.local) * weight_between(array.last_use, array.site);
  }

  Eviction eviction_of(const Idle& array, double rate) {
    ++visit_;
    site_ = array.site;
    rate_ = rate;
    Eviction eviction{.site = array.site, .relief = gain_of(array)};
    price_of_run(writer_[array.local], eviction.relief, 0);
    add_run(writer_[array.local], eviction);
    std::ranges::for_each(eviction.runs, [&](Index statement) { is_added_[statement] = false; });
    return eviction;
  }

  /// The price of a run and of its reads, as if they formed a tree. Prices above `limit` are not worked out in full.
  double price_of_run(Index statement, double limit, int depth) {
    double price = rate_ * costs_[statement];
    for (const Use& use : body_.uses[statement]) {
      price += use.writes ? 0 : price_of_read(use.local, limit - price, depth);
    }
    return price;
  }

  double price_of_read(Index local, double limit, int depth) {
    Choice& choice = choices_[local];
    if (std::exchange(choice.visit, visit_) == visit_) {
      return 0;  // Another run pays for it.
    }
    ++visits_;
    choice.penalty = worth_of(local) * weight_between(life_before(*profile_, local, site_).last, site_);
    choice.is_recomputed = false;
    const Index writer = writer_[local];
    if (writer != kNone && depth < kMaxDepth && deadline_of(writer) >= site_ &&
        std::min(choice.penalty, limit) > rate_ * costs_[writer]) {
      const double price = price_of_run(writer, std::min(choice.penalty, limit), depth + 1);
      choice.is_recomputed = price < choice.penalty;
      return choice.is_recomputed ? price : choice.penalty;
    }
    return choice.penalty;
  }

  void add_run(Index statement, Eviction& eviction) {
    is_added_[statement] = true;
    for (const Use& use : body_.uses[statement]) {
      if (use.writes) {
        continue;
      }
      if (Choice& choice = choices_[use.local]; !choice.is_recomputed) {
        eviction.relief -= std::exchange(choice.penalty, 0);
      } else if (!is_added_[writer_[use.local]]) {
        add_run(writer_[use.local], eviction);
      }
    }
    eviction.runs.push_back(statement);
    eviction.cost += costs_[statement];
  }

  const Body& body_;
  Reruns reruns_;
  std::span<const double> costs_;
  /// For each local, the statement that can make it again.
  std::vector<Index> writer_;
  std::vector<Index> place_of_, last_use_, next_use_;
  std::vector<Choice> choices_;
  std::vector<bool> is_added_;
  /// For each place, the sum of the weights before it.
  std::vector<double> weights_;
  const Profile* profile_ = nullptr;
  Bytes overflow_ = 0;
  /// The eviction that is being worked out.
  std::uint64_t visit_ = 0;
  Index site_ = 0;
  double rate_ = 0;
  std::uint64_t visits_ = 0;
};

/// Evicts until the order fits and takes back what was not needed. Then it removes a few runs and repairs the order,
/// again and again (large neighbourhood search; Shaw 1998).
class RerunSearch {
 public:
  RerunSearch(const Body& body, Reruns reruns, const RecomputeOptions& options, Effort& effort)
      : body_(body),
        reruns_(reruns),
        options_(options),
        effort_(effort),
        costs_(costs_of(reruns)),
        evictor_(body, reruns, costs_) {}

  Order run(const Order& start) {
    constexpr int kStarts = 6;
    constexpr int kMaxStarts = 64;
    lowest_ = {peak_of(body_, start), start};
    std::optional<Order> best;
    for (int turn = 0; turn < (options_.is_trial ? 1 : (best ? kStarts : kMaxStarts)) && !effort_.is_spent(); ++turn) {
      order_ = start;
      if (repair(turn == 0 ? Evictor::Style{0, 0} : any_style()) && (!best || cost_of(order_) < cost_of(*best))) {
        best = order_;
      }
    }
    if (!best) {
      return lowest_.second;
    }
    return options_.is_trial ? *best : improved(std::move(*best));
  }

 private:
  /// Scaled to at most 1. Each run costs a little, so that the fewest are added among equals.
  static std::vector<double> costs_of(Reruns reruns) {
    constexpr double kMinCost = 1e-9;
    std::vector<double> costs(reruns.size());
    std::ranges::transform(reruns, costs.begin(), [](const auto& rerun) { return rerun ? rerun->cost : 0; });
    const double largest = std::ranges::max(costs);
    std::ranges::for_each(costs, [&](double& cost) { cost = (largest > 0 ? cost / largest : 0) + kMinCost; });
    return costs;
  }

  Evictor::Style any_style() {
    const double noise = rng_.unit();
    const double focus = rng_.unit();
    return {2 * noise * noise, 4 * focus * focus * focus};
  }

  /// The cost of the runs after each statement's first. The sum does not depend on their order.
  [[nodiscard]] double cost_of(const Order& order) const {
    const std::vector<Index> runs = runs_in(order);
    double cost = 0;
    for (Index statement = 0; statement < body_.size(); ++statement) {
      cost += (runs[statement] - 1) * costs_[statement];
    }
    return cost;
  }

  [[nodiscard]] std::vector<Index> runs_in(const Order& order) const {
    std::vector<Index> runs(body_.size());
    std::ranges::for_each(order, [&](Index statement) { ++runs[statement]; });
    return runs;
  }

  /// The places of the runs after each statement's first.
  [[nodiscard]] std::vector<Index> added_places() const {
    std::vector<bool> has_run(body_.size());
    std::vector<Index> places;
    for (Index place = 0; place < order_.size(); ++place) {
      places.insert(places.end(), has_run[order_[place]] ? 1 : 0, place);
      has_run[order_[place]] = true;
    }
    return places;
  }

  Order improved(Order best) {
    constexpr std::size_t kMaxRuined = 24;
    constexpr std::size_t kTriesForEach = 16;
    double least = cost_of(best);
    const std::size_t patience = kTriesForEach * (best.size() - body_.size());
    for (std::size_t failures = 0; failures < patience && best.size() > body_.size() && !effort_.is_spent();) {
      order_ = best;
      const std::vector<Index> places = added_places();
      const std::size_t count = 1 + rng_.word() % (1 + rng_.word() % kMaxRuined);
      const bool are_adjacent = rng_.word() % 2 == 0;
      for (std::size_t k = 0, next = rng_.word(); k < count; ++k, next = are_adjacent ? next + 1 : rng_.word()) {
        order_[places[next % places.size()]] = kNone;
      }
      std::erase(order_, kNone);
      const double cost = repair(any_style(), 2 * best.size() - body_.size() + kMaxRuined) ? cost_of(order_) : HUGE_VAL;
      failures = cost < least ? 0 : failures + 1;
      if (cost <= least) {
        least = cost;
        best = order_;
      }
    }
    return best;
  }

  /// Brings the profile up to date, after removing the runs whose results nothing reads. Returns the peak.
  Bytes refresh() {
    std::vector<Index> runs = runs_in(order_);
    std::vector<bool> is_wanted(body_.locals.size());
    for (Index local = 0; local < body_.locals.size(); ++local) {
      is_wanted[local] = body_.locals[local].stays;
    }
    std::vector<Index> left = runs;
    for (auto place = static_cast<Index>(order_.size()); place-- > 0;) {
      const Index statement = order_[place];
      const std::span<const Use> uses = body_.uses[statement];
      const bool is_first = --left[statement] == 0;
      if (runs[statement] > 1 && (options_.may_reorder || !is_first) &&
          std::ranges::none_of(uses, [&](const Use& use) { return use.writes && is_wanted[use.local]; })) {
        --runs[statement];
        order_[place] = kNone;
        continue;
      }
      std::ranges::for_each(uses, [&](const Use& use) { is_wanted[use.local] = !use.writes || !reruns_[statement]; });
    }
    std::erase(order_, kNone);
    profile_ = profile_of(body_, order_);
    effort_.spend(order_.size());
    return std::ranges::max(profile_.loads);
  }

  bool repair(Evictor::Style style, std::size_t max_size = ~std::size_t{0}) {
    constexpr int kMaxBlindEvictions = 8;
    constexpr std::size_t kStatementsForEach = 2048;
    int blind = 0;
    // Equal peaks may take an eviction each, but a peak that only moves around never falls.
    std::size_t rounds_left = 0;
    Bytes least = ~Bytes{0};
    for (Bytes peak = refresh(); peak > options_.target; peak = refresh()) {
      rounds_left = peak < least ? 16 + body_.size() / 2 : rounds_left - 1;
      least = std::min(least, peak);
      if (peak < lowest_.first) {
        lowest_ = {peak, order_};
      }
      std::vector<Evictor::Eviction> evictions = evictor_.choose(order_, profile_, options_.target, style,
                                                                 1 + order_.size() / kStatementsForEach, rng_, effort_);
      blind += evictions.empty() || evictions[0].relief <= 0 ? 1 : 0;
      if (evictions.empty() || blind > kMaxBlindEvictions || rounds_left == 0 || order_.size() > max_size ||
          effort_.is_spent()) {
        return false;
      }
      std::ranges::sort(evictions, std::greater(),
                        [](const Evictor::Eviction& each) { return std::pair(each.site, each.runs.back()); });
      for (const Evictor::Eviction& eviction : evictions) {
        order_.insert(order_.begin() + eviction.site, eviction.runs.begin(), eviction.runs.end());
      }
    }
    prune();
    return true;
  }

  /// Removes each run that the order fits without, the dearest first.
  void prune() {
    for (bool has_changed = true; has_changed && !effort_.is_spent();) {
      std::vector<std::pair<double, Index>> hopeful;
      for (const Index place : added_places()) {
        if (may_do_without(place)) {
          hopeful.emplace_back(costs_[order_[place]] * (1 + rng_.unit() / 4), place);
        }
      }
      std::ranges::sort(hopeful, std::greater());
      // Places stay as they are while runs are only marked as gone.
      Order marked = order_;
      has_changed = false;
      for (const auto& [cost, place] : hopeful) {
        const Index statement = std::exchange(marked[place], kNone);
        order_ = marked;
        std::erase(order_, kNone);
        const bool fits = !effort_.is_spent() && refresh() <= options_.target;
        marked[place] = fits ? kNone : statement;
        has_changed |= fits;
      }
      order_ = std::move(marked);
      std::erase(order_, kNone);
      refresh();
    }
  }

  /// A quick test: its results must fit from their last lives on, where its reads may no longer be needed.
  bool may_do_without(Index place) {
    Bytes needed = 0;
    Bytes freed = 0;
    Index since = 0;
    for (const Use& use : body_.uses[order_[place]]) {
      const Life& before = life_before(profile_, use.local, place);
      needed += use.writes ? body_.locals[use.local].bytes : 0;
      since = use.writes ? std::max(since, before.last + 1) : since;
      // A read that was recomputed for this run alone frees nothing at the earlier places.
      freed += !use.writes && before.last == place && before.first + 8 < place ? body_.locals[use.local].bytes : 0;
    }
    const auto loads = std::span(profile_.loads).subspan(since, place - since);
    const auto blocking =
        std::ranges::find_if(loads, [&](Bytes load) { return load + needed > options_.target + freed; });
    effort_.spend(1 + static_cast<std::uint64_t>(blocking - loads.begin()) / 64);
    return blocking == loads.end();
  }

  const Body& body_;
  Reruns reruns_;
  RecomputeOptions options_;
  Effort& effort_;
  std::vector<double> costs_;
  Evictor evictor_;
  Random rng_{1};
  Order order_;
  Profile profile_;
  /// The lowest peak of the orders that did not fit, and its order.
  std::pair<Bytes, Order> lowest_;
};

}  // namespace

Order with_reruns(const Body& body, const Order& order, Reruns reruns, const RecomputeOptions& options,
                  Effort& effort) {
  const bool is_needed = !order.empty() && std::ranges::max(loads_of(body, order)) > options.target;
  return is_needed ? RerunSearch(body, reruns, options, effort).run(order) : order;
}

}  // namespace warpdice::plan
