// FinPar's OptionPricing, stage by stage with a new array for each result: a worst-of barrier note on three assets.
// The library fuses all these stages, and keeps none of their arrays.
#include <numeric>
#include <warpdice/warpdice.hpp>

#include "staged.hpp"

namespace wd = warpdice;
using wd::plan::Array;
using wd::plan::Context;

namespace {

constexpr std::size_t kAssets = 3, kDates = 16, kDims = kAssets * kDates;
constexpr std::size_t kPathsInChunk = 4096, kChunks = 16;
constexpr double kStep = 1.0 / kDates, kRate = 0.03, kVolatility = 0.25, kBarrier = 0.7, kCoupon = 0.1;
/// Of each asset with the first. Others are correlated through the first alone.
constexpr double kCorrelation = 0.6;

struct StagedPricer {
  /// Adds a statement that calls body(from, to) on each path's row of two arrays.
  template <class Body>
  Array<double> stage(const std::string& name, Array<double> source, std::size_t width, Body body) {
    const auto result = program.array<double>(name, kPathsInChunk * width);
    program.add({"make " + name, {source}, {result}, [=](const Context& context) {
                   const double* from = context.read(source).data();
                   double* to = context.write(result).data();
                   for_each(context.device(), kPathsInChunk,
                            [=] ANYWHERE(std::size_t path) { body(from + path * kDims, to + path * width); });
                 }});
    return result;
  }

  Array<double> points() {
    const auto result = program.array<double>("points", kPathsInChunk * kDims);
    program.add({"make points", {}, {result}, [=](const Context& context) {
                   wd::Sobol(context.device(), kDims).fill(context.write(result), 1 + context.trip() * kPathsInChunk);
                 }});
    return result;
  }

  void add_chunk() {
    const auto payoffs = stage("payoffs", prices(), 1, Payoff{});
    program.add({"add up", {payoffs, sums}, {sums}, [=, this](const Context& context) {
                   const double* paid = context.read(payoffs).data();
                   double* total = context.write(sums).data();
                   for_each(context.device(), kPathsInChunk, [=] ANYWHERE(std::size_t k) { total[k] += paid[k]; });
                 }});
  }

  Array<double> prices() {
    const auto normals = stage("normals", points(), kDims, Normals{});
    const auto motions = stage("motions", normals, kDims, Bridge{});
    return stage("prices", stage("correlated motions", motions, kDims, Correlate{}), kDims, Prices{});
  }

  struct Normals {
    ANYWHERE void operator()(const double* units, double* normals) const {
      for (std::size_t dim = 0; dim < kDims; ++dim) {
        normals[dim] = wd::kernel::normal_quantile(units[dim]);
      }
    }
  };

  /// The last date first, and then the midpoints.
  struct Bridge {
    ANYWHERE void operator()(const double* normals, double* motions) const {
      for (std::size_t asset = 0; asset < kAssets; ++asset) {
        const auto at = [=](std::size_t date) { return date == 0 ? 0 : motions[(date - 1) * kAssets + asset]; };
        const double* next = normals + asset;
        motions[(kDates - 1) * kAssets + asset] = *next * std::sqrt(kDates * kStep);
        for (std::size_t reach = kDates / 2; reach > 0; reach /= 2) {
          for (std::size_t date = reach; date < kDates; date += 2 * reach) {
            next += kAssets;
            motions[(date - 1) * kAssets + asset] =
                (at(date - reach) + at(date + reach)) / 2 + *next * std::sqrt(static_cast<double>(reach) * kStep / 2);
          }
        }
      }
    }
  };

  struct Correlate {
    ANYWHERE void operator()(const double* own, double* mixed) const {
      for (std::size_t dim = 0; dim < kDims; ++dim) {
        const double first = own[dim - dim % kAssets];
        mixed[dim] =
            dim % kAssets == 0 ? first : kCorrelation * first + std::sqrt(1 - kCorrelation * kCorrelation) * own[dim];
      }
    }
  };

  /// Each starts at 1.
  struct Prices {
    ANYWHERE void operator()(const double* motions, double* prices) const {
      for (std::size_t dim = 0; dim < kDims; ++dim) {
        const std::size_t date = dim / kAssets + 1;
        prices[dim] = std::exp(kVolatility * motions[dim] +
                               (kRate - kVolatility * kVolatility / 2) * static_cast<double>(date) * kStep);
      }
    }
  };

  struct Payoff {
    ANYWHERE void operator()(const double* prices, double* paid) const {
      double lowest = 1;
      double last = 1;
      for (std::size_t dim = 0; dim < kDims; ++dim) {
        lowest = std::fmin(lowest, prices[dim]);
        last = dim < kDims - kAssets ? 1 : std::fmin(last, prices[dim]);
      }
      *paid = std::exp(-kRate * kDates * kStep) * (kCoupon + (lowest <= kBarrier ? last : 1));
    }
  };

  StagedPricer() {
    program.input(sums);
    program.output(sums);
    program.loop({.name = "chunks", .trips = kChunks}, [this] { add_chunk(); });
  }

  std::vector<double> operator()(wd::plan::Runner runner) const {
    std::vector<double> totals(kPathsInChunk);
    wd::copy(totals, runner.input(sums));
    runner.run();
    wd::copy<double>(runner.output(sums), totals);
    return {std::accumulate(totals.begin(), totals.end(), 0.0) / (kPathsInChunk * kChunks)};
  }

  wd::plan::Program program;
  Array<double> sums = program.array<double>("sums", kPathsInChunk);
};

double price_by_library() {
  constexpr double kFirst = kCorrelation, kOthers = kCorrelation * kCorrelation;
  const wd::pricing::Market market{.spots = {1, 1, 1},
                                   .volatilities = {kVolatility, kVolatility, kVolatility},
                                   .correlations = {1, kFirst, kFirst, kFirst, 1, kOthers, kFirst, kOthers, 1},
                                   .rate = kRate};
  std::vector<double> dates;
  for (std::size_t date = 1; date <= kDates; ++date) {
    dates.push_back(static_cast<double>(date) * kStep);
  }
  const wd::pricing::Autocallable note{
      .barrier = kBarrier, .watch = wd::pricing::Watch::on_every_date, .final_coupon = kCoupon};
  return wd::pricing::Pricer(wd::Device::cpu()).price(market, dates, note).price.value;
}

}  // namespace

int main() {
  const StagedPricer pricer;
  return check_staged(pricer.program, pricer, {price_by_library()}, 1e-3);
}
