// Pricing, from parsed input to prices on the host.
#include "bench/jobs.hpp"

#include <fmt/format.h>

#include <array>
#include <filesystem>

#include "bench/gpus.hpp"
#include "bench/pricing/formulas_jobs.hpp"
#include "bench/pricing/monte_carlo_jobs.hpp"
#include "bench/pricing/one_asset_jobs.hpp"
#include "bench/pricing/quantlib.hpp"
#include "io/parse_file.hpp"
#include "pricing/formats/finpar.hpp"
#include "pricing/pde/douglas.hpp"
#include "pricing/reference.hpp"

namespace warpdice::bench {
namespace {

using pricing::Precision;

struct Set {
  const char* name;
  /// The target in f32 on an H100.
  double max_milliseconds;
};

constexpr std::array<Set, 6> kSets{{{"option_pricing_small", 0.29},
                                    {"option_pricing_medium", 0.32},
                                    {"option_pricing_large", 2.9},
                                    {"locvolcalib_small", 1.7},
                                    {"locvolcalib_medium", 1.3},
                                    {"locvolcalib_large", 14}}};

std::string_view name_of(Precision precision) { return precision == Precision::f32 ? "f32" : "f64"; }

/// Calls visit(set, input, precision) for each of FinPar's files.
template <class Visit>
void for_sets(const Settings& settings, Section& section, const Visit& visit) {
  const std::filesystem::path folder = std::filesystem::path(settings.data) / "finpar" / "isc";
  if (!std::filesystem::is_directory(folder)) {
    section.conditions += "; without FinPar's files, which --data finds";
    return;
  }
  for (const Precision precision : {Precision::f32, Precision::f64}) {
    for (const Set& set : kSets) {
      const std::string path = folder / fmt::format("{}.in", set.name);
      if (std::string_view(set.name).starts_with("option")) {
        visit(set, io::parse_text_file(path, io::parse_option_pricing), precision);
      } else {
        visit(set, io::parse_text_file(path, io::parse_locvol_calib), precision);
      }
    }
  }
}

constexpr quantlib::Call kAsian{
    .spot = 100, .strike = 100, .volatility = 0.2, .rate = 0.05, .dividend = 0, .dates = 60, .days_apart = 6};

Work asian_by(pricing::Pricer& pricer, pricing::Points points, std::size_t paths) {
  std::vector<double> dates(kAsian.dates);
  std::ranges::generate(dates, [day = 0]() mutable { return (day += kAsian.days_apart) / 360.0; });
  return [&pricer, dates, points, paths] {
    pricer.price({.spots = {kAsian.spot}, .volatilities = {kAsian.volatility}, .rate = kAsian.rate}, dates,
                 pricing::Option{.strike = kAsian.strike, .average = pricing::Average::arithmetic},
                 {.paths = paths, .points = points});
  };
}

Rival quantlib_rival([[maybe_unused]] pricing::Points points, [[maybe_unused]] std::size_t paths) {
  Rival rival{"QuantLib f64", {}, 10};
#if defined(WARPDICE_HAS_QUANTLIB)
  rival.variants.push_back({"", [=] {
                              points == pricing::Points::sobol ? quantlib::arithmetic_asian_by_sobol(kAsian, paths)
                                                               : quantlib::arithmetic_asian(kAsian, paths, false).value;
                            }});
#endif
  return rival;
}

/// rivals_for(points) gives the peers.
template <class Rivals>
void race_asian(const Device& device, std::size_t paths, int rounds, Section& section, const Rivals& rivals_for) {
  for (const Precision precision : {Precision::f32, Precision::f64}) {
    pricing::Pricer pricer(device, precision);
    for (const pricing::Points points : {pricing::Points::sobol, pricing::Points::pseudo_random}) {
      const std::string job = fmt::format("Asian {} {}: steps of {} paths of {} dates", name_of(precision),
                                          points == pricing::Points::sobol ? "Sobol" : "Philox", paths, kAsian.dates);
      section.results.push_back(
          Race{paths * kAsian.dates, rounds}.run(job, asian_by(pricer, points, paths), rivals_for(points)));
    }
  }
}

/// Jobs as a desk gives them, with default settings.
void time_default_jobs(const Device& device, int rounds, std::optional<std::uint64_t> paths, Section& section) {
  pricing::Pricer pricer(device);
  const auto time = [&](std::string name, const auto& work) {
    section.latencies.push_back({std::move(name), median_seconds(rounds, work), std::nullopt});
  };
  const std::vector<double> strikes{60, 70, 80, 90, 100, 110, 120, 130, 140};
  for (const pricing::LocalVolatility model :
       {pricing::LocalVolatility{100, 1, 0.2, 0, 1}, {100, 1, 2, 0.6, 0.5}, {100, 5, 0.2, 1, 1}}) {
    const std::string name = fmt::format("PDE of nu {}, maturity {}", model.nu, model.maturity);
    time(name + ", fitted", [&] { pricer.price(model, strikes); });
    pricing::Workspace workspace(device, Precision::f64);
    time(name + ", one solve on 256 x 64 x 128",
         [&] { solve(workspace, pricing::mesh_of(model, {.width = 400}), strikes, pricing::Right::call); });
  }
  const std::vector<double> dates{0.25, 0.5, 0.75, 1, 1.25, 1.5, 1.75, 2, 2.25, 2.5, 2.75, 3};
  const auto time_option = [&](const char* name, double volatility, const pricing::Option& option, bool greeks) {
    time(fmt::format("{}, 12 dates", name), [&] {
      pricer.price({.spots = {100}, .volatilities = {volatility}}, dates, option,
                   {.paths = paths, .greeks = greeks, .method = pricing::Method::monte_carlo});
    });
  };
  const pricing::Option asian{.strike = 100, .average = pricing::Average::arithmetic};
  time_option("Asian", 0.2, asian, false);
  time_option("Asian with Greeks", 0.2, asian, true);
  time_option("Asian at a volatility of 2", 2, asian, false);
  time_option("Asian far out of the money", 0.2, {.strike = 300, .average = asian.average}, false);
  const pricing::Option barrier{.strike = 100, .barrier = pricing::Barrier{pricing::Knock::down_and_in, 85}};
  time_option("barrier", 0.2, barrier, false);
  time_option("barrier with Greeks", 0.2, barrier, true);
}

}  // namespace

Section pricing_jobs(const Settings& settings) {
  const Device device = Device::cpu({.threads = 1});
  Section section{.name = "pricing", .conditions = device.description(), .results = {}};
  const std::size_t paths = settings.quick ? 64 : 1 << 16;
  race_asian(device, paths, rounds(settings), section,
             [&](pricing::Points points) { return std::vector{quantlib_rival(points, paths)}; });
  time_default_jobs(device, rounds(settings), settings.quick ? std::optional(paths) : std::nullopt, section);
  add_formulas_jobs(settings, device, section);
  add_one_asset_jobs(settings, device, section);
  add_monte_carlo_jobs(settings, device, section);
  for_sets(settings, section, [&](const Set& set, const auto& input, Precision precision) {
    pricing::Workspace workspace(device, precision);
    // The reference takes up to half a minute, so it runs once.
    const double plain = wall_seconds([&] {
      precision == Precision::f32 ? pricing::reference::price<float>(input) : pricing::reference::price<double>(input);
    });
    const double ours = median_seconds(rounds(settings), [&] { price(workspace, input); });
    section.latencies.push_back(
        {fmt::format("{} {}, {:.3g}x the reference", set.name, name_of(precision), plain / ours), ours, plain / 5});
  });
  return section;
}

Section pricing_cuda_jobs(const Settings& settings) {
  const std::optional<Device> device = device_if_there("cuda");
  if (!device) {
    return {.name = "pricing-cuda", .conditions = "skipped: there is no CUDA GPU", .results = {}};
  }
  Section section{.name = "pricing-cuda", .conditions = device->description(), .results = {}};
  race_asian(*device, job_size(settings, 24), rounds(settings), section,
             [](pricing::Points /*points*/) { return std::vector<Rival>(); });
  time_default_jobs(*device, 5 * rounds(settings), std::nullopt, section);
  add_one_asset_jobs(settings, *device, section);
  add_monte_carlo_jobs(settings, *device, section);
  for_sets(settings, section, [&](const Set& set, const auto& input, Precision precision) {
    pricing::Workspace workspace(*device, precision);
    const double seconds = median_seconds(5 * rounds(settings), [&] { price(workspace, input); });
    section.latencies.push_back(
        {fmt::format("{} {}, arena {} KiB", set.name, name_of(precision),
                     workspace.last_plan.value().arena_bytes() / 1024),
         seconds, precision == Precision::f32 ? std::optional(set.max_milliseconds / 1000) : std::nullopt});
  });
  return section;
}

}  // namespace warpdice::bench
