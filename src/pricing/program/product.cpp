// The built-in contracts, in the terms that scripts have.
#include "pricing/program/product.hpp"

#include <algorithm>
#include <cmath>

#include "pricing/market/market.hpp"
#include "pricing/market/validation.hpp"
#include "pricing/program/writer.hpp"
#include "pricing/script/translation.hpp"
#include "pricing/terms.hpp"
#include "pricing/typing_errors.hpp"
#include "runtime/fail.hpp"

namespace warpdice::pricing::program {
namespace {

/// A barrier that is watched at intervals acts like a continuous one that is so many deviations of a step further away
/// (Broadie, Glasserman and Kou 1997).
constexpr double kBarrierShift = 0.5826;
/// Watching a sum of prices continuously takes work for each pair of them.
constexpr std::size_t kMaxWatchedAssets = 64;

/// Writes the statements of an option.
class OptionTerms {
 public:
  OptionTerms(const Option& option, Product& product)
      : option_(option),
        barrier_(option.barrier.value_or(Barrier{})),
        sum_(product.new_variable()),
        count_(product.new_variable()),
        untouched_(product.new_variable()),
        first_distance_(product.variables) {
    const Underlying alone = is_down(barrier_.knock) ? Underlying::worst_of : Underlying::best_of;
    watches_each_ = barrier_.level > 0 && std::ranges::min(option.weights) > 0 &&
                    (option.weights.size() == 1 || option.underlying == alone);
    product.variables += barrier_.watch == Monitoring::continuously ? distances() : 0;
  }

  /// Whether any one asset can touch the barrier alone.
  [[nodiscard]] bool watches_each() const { return watches_each_; }

  void start(Writer& w) const {
    w.set(untouched_, w.number(1));
    for (std::uint32_t k = 0; barrier_.watch == Monitoring::continuously && k < distances(); ++k) {
      w.set(first_distance_ + k, distance(w, k));
    }
  }

  void watch_date(Writer& w) const {
    const Value level = w.number(barrier_.level);
    survive_if(w, is_down(barrier_.knock) ? w.less(level, underlying(w)) : w.less(underlying(w), level),
               gain_at(w, underlying(w)));
  }

  /// Given both ends of a step, the path between them is a Brownian bridge, which misses the barrier with a known
  /// probability. A holder who may exercise must know for certain, so there the barrier moves closer instead.
  void watch_step(Writer& w) const {
    for (std::uint32_t k = 0; k < distances(); ++k) {
      const Value now = distance(w, k);
      const Value variance =
          max(watches_each_ ? w.observe(paths::kStepVariance, k) : variance_of_underlying(w), 1e-100);
      if (option_.exercise == Exercise::european) {
        const Value before = w.get(first_distance_ + k);
        w.set(untouched_, w.get(untouched_) * (1 - exp(-2 * (max(before, 0) * max(now, 0)) / variance)));
        w.set(first_distance_ + k, now);
      } else {
        survive_if(w, w.less(0, now - kBarrierShift * sqrt(variance)), gain_at(w, w.number(barrier_.level)));
      }
    }
  }

  void average(Writer& w) const {
    // The bound keeps a level that underflows from making the sum infinite.
    w.set(sum_, w.get(sum_) + (option_.average == Average::geometric ? max(log(underlying(w)), -1e9) : underlying(w)));
    w.set(count_, w.get(count_) + 1);
  }

  [[nodiscard]] Value payoff(Writer& w) const {
    const Value gain = gain_at(w, underlying(w));
    if (!option_.barrier) {
      return gain;
    }
    return gain * max(is_in(barrier_.knock) ? 1 - w.get(untouched_) : w.get(untouched_), 0);
  }

 private:
  [[nodiscard]] std::uint32_t assets() const { return static_cast<std::uint32_t>(option_.weights.size()); }
  [[nodiscard]] std::uint32_t distances() const { return watches_each_ ? assets() : 1; }
  [[nodiscard]] Value part(Writer& w, std::uint32_t asset) const { return w.spot(asset) * option_.weights[asset]; }

  [[nodiscard]] Value underlying(Writer& w) const {
    const Op join = option_.underlying == Underlying::basket
                        ? Op::add
                        : (option_.underlying == Underlying::worst_of ? Op::min : Op::max);
    Value level = part(w, 0);
    for (std::uint32_t asset = 1; asset < assets(); ++asset) {
      level = level.graph->apply(join, level, part(w, asset));
    }
    return level;
  }

  [[nodiscard]] Value gain_at(Writer& w, Value level) const {
    if (option_.average != Average::none) {
      level = w.get(sum_) / w.get(count_);
      level = option_.average == Average::geometric ? exp(level) : level;
    }
    const Value gain = max(option_.right == Right::call ? level - option_.strike : option_.strike - level, 0);
    return option_.average == Average::none ? gain : select(is_below(0, w.get(count_)), gain, w.number(0));
  }

  /// The holder of an American option exercises just before it would be knocked out, and gets `last_chance`.
  void survive_if(Writer& w, Value condition, Value last_chance) const {
    const auto knock = [&] {
      if (is_in(barrier_.knock)) {
        return w.set(untouched_, w.number(0));
      }
      if (option_.exercise == Exercise::american) {
        w.pay(last_chance);
      }
      w.stop();
    };
    w.branch(condition, [] {}, knock);
  }

  /// It is positive on the side where the underlying started.
  [[nodiscard]] Value distance(Writer& w, std::uint32_t number) const {
    const Value above = watches_each_ ? log(part(w, number) / barrier_.level) : underlying(w) - barrier_.level;
    return is_down(barrier_.knock) ? above : 0 - above;
  }

  /// Over the last step, to first order.
  [[nodiscard]] Value variance_of_underlying(Writer& w) const {
    const Value level = underlying(w);
    std::vector<Value> deviations;
    Value variance = w.number(0);
    for (std::uint32_t asset = 0; asset < assets(); ++asset) {
      const Value own = part(w, asset) * sqrt(max(w.observe(paths::kStepVariance, asset), 1e-100));
      if (option_.underlying != Underlying::basket) {
        const Value is_behind = option_.underlying == Underlying::worst_of ? is_below(level, part(w, asset))
                                                                           : is_below(part(w, asset), level);
        variance = select(is_behind, variance, own * own);
        continue;
      }
      Value shared = own;
      for (std::uint32_t other = 0; other < asset; ++other) {
        shared = shared + w.correlation(asset, other) * deviations[other];
      }
      variance = variance + own * shared;
      deviations.push_back(2 * own);
    }
    return variance;
  }

  const Option& option_;
  Barrier barrier_;
  bool watches_each_;
  std::uint32_t sum_, count_, untouched_, first_distance_;
};

/// Waiting for the next date costs the holder some interest or dividends, so the dates are as close as makes that a
/// thousandth of the price. They start today, unless there is no average yet.
std::vector<double> american_dates(const Job& job, const Option& option, double& error) {
  const double maturity = job.dates.back();
  double carry = std::abs(rates_of(job.market).until(maturity));
  for (std::size_t asset = 0; asset < job.market.spots.size(); ++asset) {
    carry = std::max(carry, std::abs(yields_of(job.market, asset).until(maturity)));
  }
  const double loss = 0.5 * carry / std::clamp(total_volatility(job.market, maturity), 0.02, 0.5);
  const double wanted = job.sampling.steps ? *job.sampling.steps : std::clamp(std::ceil(loss / 1e-3), 50.0, 1000.0);
  const auto count = static_cast<std::uint32_t>(maturity > 0 ? wanted : 0);
  error = loss / wanted;
  std::vector<double> dates(job.dates.begin(), job.dates.end() - 1);
  const double first = option.average == Average::none ? 0 : job.dates.front();
  for (std::uint32_t k = 0; k < count; ++k) {
    if (const double time = maturity * k / count; time >= first) {
      dates.push_back(time);
    }
  }
  std::ranges::sort(dates);
  dates.erase(std::ranges::unique(dates, [](double a, double b) { return b - a <= 1e-9 * b; }).begin(), dates.end());
  return dates;
}

Product product_for(const Option& option, const Job& job) {
  Product product{.quantity = option.quantity};
  const OptionTerms terms(option, product);
  const std::vector<double> dates(job.dates.begin(), job.dates.end());
  if (option.barrier) {
    product.events.push_back({{0}, [terms](Writer& w) { terms.start(w); }});
    if (option.barrier->watch == Monitoring::on_dates) {
      product.events.push_back({dates, [terms](Writer& w) { terms.watch_date(w); }});
    } else {
      const Market& market = job.market;
      if (!terms.watches_each() && option.underlying == Underlying::basket && market.spots.size() > kMaxWatchedAssets) {
        fail("price: a basket with a continuous barrier may have at most {} assets, got {}", kMaxWatchedAssets,
             market.spots.size());
      }
      // The value of waiting has a cliff before each dividend, which no polynomial follows.
      if (option.exercise == Exercise::american && option.barrier->knock == Knock::down_and_out &&
          std::ranges::any_of(market.cash_dividends, [&](const auto& own) {
            return std::ranges::any_of(own.times, [&](double time) { return time <= dates.back(); });
          })) {
        fail(
            "price: Monte Carlo cannot price an American option that a cash dividend may knock out; use the PDE for "
            "one asset, or watch the barrier on dates");
      }
      product.events.push_back({{}, [terms](Writer& w) { terms.watch_step(w); }, Timing::every_step});
      product.needs_fine_steps = market.spots.size() > 1 || !terms.watches_each() || market.rate_curve ||
                                 !market.dividend_curves.empty() || option.exercise != Exercise::european;
    }
  }
  if (option.average != Average::none) {
    product.events.push_back({dates, [terms](Writer& w) { terms.average(w); }});
  }
  const auto exercise = [terms](Writer& w) { w.exercise(terms.payoff(w)); };
  if (option.exercise == Exercise::american && dates.back() > 0) {
    product.events.push_back(
        {american_dates(job, option, product.dating_error), exercise, Timing::before_dividends_too});
  } else if (option.exercise == Exercise::bermudan && dates.size() > 1) {
    product.events.push_back({{dates.begin(), dates.end() - 1}, exercise});
  }
  product.events.push_back({{dates.back()}, [terms](Writer& w) { w.pay(terms.payoff(w)); }});
  return product;
}

Product product_for(const Autocallable& note, const Job& job) {
  Product product{.quantity = note.notional};
  const std::uint32_t is_hit = product.new_variable();
  const auto worst = [&note](Writer& w) {
    Value least = w.spot(0) / note.references[0];
    for (std::uint32_t asset = 1; asset < note.references.size(); ++asset) {
      least = min(least, w.spot(asset) / note.references[asset]);
    }
    return least;
  };
  const auto watch = [=, &note](Writer& w) {
    const Value hits = std::isinf(note.barrier) ? w.number(1) : w.at_most(worst(w), w.number(note.barrier));
    w.set(is_hit, w.choose(hits, w.number(1), w.get(is_hit)));
  };
  if (note.barrier > 0) {
    const bool is_always = note.watch == Watch::on_every_date && std::isfinite(note.barrier);
    product.events.push_back({{is_always ? job.dates.begin() : job.dates.end() - 1, job.dates.end()}, watch});
  }
  for (const Call& call : note.calls) {
    product.events.push_back({{job.dates[date_at(job.dates, call.date) - 1]}, [=](Writer& w) {
                                w.branch(
                                    w.at_most(w.number(call.trigger), worst(w)),
                                    [&] {
                                      w.pay(w.number(1 + call.coupon));
                                      w.stop();
                                    },
                                    [] {});
                              }});
  }
  product.events.push_back({{job.dates.back()}, [=, &note](Writer& w) {
                              w.pay(1 + note.final_coupon - w.get(is_hit) * max(1 - worst(w), 0));
                            }});
  return product;
}

Product product_for(const Payoff& /*payoff*/, const Job& job) {
  return {.events = {{{job.dates.begin(), job.dates.end()}, {}}}};
}

Product product_for(const Script& script, const Job& job) {
  Product product = script::product_of(script, job.market.spots.size());
  refuse_typing_errors(job.market, product.maturity());
  return product;
}

}  // namespace

double Product::maturity() const {
  double last = 0;
  for (const Event& event : events) {
    last = event.times.empty() ? last : std::max(last, event.times.back());
  }
  return last;
}

Product product_of(const Job& job) {
  return std::visit([&](const auto& terms) { return product_for(terms, job); }, job.contract);
}

}  // namespace warpdice::pricing::program
