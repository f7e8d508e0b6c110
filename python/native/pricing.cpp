// Option pricing, from the JSON that the command reads.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "calls.hpp"
#include "io/parse_file.hpp"
#include "pricing/checks.hpp"
#include "pricing/formats/pricing_file.hpp"
#include "pricing/monte_carlo/model.hpp"
#include "pricing/review.hpp"
#include "warpdice/random.hpp"

namespace warpdice::python {
namespace {

using namespace pricing;

struct KeptPricer {
  Device device;
  Precision precision;
  Pricer pricer;
};

/// The pricer leaves its place while it works, since a signal's handler may call in again.
template <class Work>
auto with_kept_pricer(const Device& device, Precision precision, const Work& work) {
  thread_local std::optional<KeptPricer> kept;
  return work_on(device, [&] {
    std::optional<KeptPricer> own = std::exchange(kept, std::nullopt);
    if (!own || !own->device.shares_memory_with(device) || own->device.threads() != device.threads() ||
        own->precision != precision) {
      own.emplace(device, precision, Pricer(device, precision));
    }
    auto result = work(own->pricer);
    if (const auto plan = own->pricer.last_plan(); !plan || plan->arena_bytes() <= kMostKeptBytes) {
      kept = std::move(own);
    }
    return result;
  });
}

template <class T>
std::optional<T> optional_in(const nb::dict& given, const char* key) {
  return given.contains(key) ? std::optional(nb::cast<T>(given[key])) : std::nullopt;
}

io::SamplingChanges changes_from(const nb::dict& given) {
  io::SamplingChanges changes{.paths = optional_in<std::uint64_t>(given, "paths"),
                              .tolerance = optional_in<double>(given, "tolerance"),
                              .seed = optional_in<std::uint64_t>(given, "seed"),
                              .stream = optional_in<std::uint64_t>(given, "stream")};
  if (const auto replicas = optional_in<std::uint64_t>(given, "replicas")) {
    check_count("replicas", *replicas, 1, kMaxReplicas);
    changes.replicas = static_cast<std::uint32_t>(*replicas);
  }
  if (const auto points = optional_in<std::string>(given, "points")) {
    changes.points = io::points_named(*points, "points");
  }
  return changes;
}

void add_estimates(const nb::dict& result, const char* values, const char* errors, std::span<const Estimate> all) {
  nb::list of_values;
  nb::list of_errors;
  for (const Estimate& estimate : all) {
    of_values.append(estimate.value);
    of_errors.append(estimate.standard_error);
  }
  result[values] = of_values;
  result[errors] = of_errors;
}

nb::dict result_of(io::PathJob job, const Device& device, Precision precision, const nb::dict& given) {
  io::change_sampling(job, changes_from(given));
  Sampling& sampling = job.sampling;
  sampling.seed = job.has_seed ? sampling.seed : random_seed();
  sampling.greeks = given.contains("greeks");
  const Valuation valuation = with_kept_pricer(
      device, precision, [&](Pricer& pricer) { return pricer.price(job.market, job.dates, job.contract, sampling); });

  const nb::dict result;
  add_estimates(result, "prices", "standard_errors", {&valuation.price, 1});
  if (sampling.greeks) {
    add_estimates(result, "deltas", "delta_standard_errors", valuation.deltas);
    add_estimates(result, "vegas", "vega_standard_errors", valuation.vegas);
  }
  result["paths"] = valuation.paths;
  result["seed"] = sampling.seed.value;
  std::vector<std::string> doubts = doubts_about(job.market, job.dates);
  if (const auto shortfall = shortfall_of(valuation, sampling)) {
    doubts.push_back(*shortfall + "; raise paths");
  }
  result["doubts"] = doubts;
  return result;
}

nb::dict result_of(const io::GridJob& job, const Device& device, Precision precision, const nb::dict& given) {
  if (!given.empty()) {
    fail("{} does not go with the PDE", nb::cast<std::string>(given.keys()[0]));
  }
  const std::vector<double> prices = with_kept_pricer(
      device, precision, [&](Pricer& pricer) { return pricer.price(job.model, job.strikes, job.right, job.grid); });
  const Mesh mesh = mesh_of(job.model, job.grid);
  const nb::dict result;
  result["prices"] = prices;
  result["strikes"] = job.strikes;
  result["implied_volatilities"] = implied_volatilities(mesh, job.right, job.strikes, prices, precision);
  result["doubts"] = doubts_about(mesh);
  return result;
}

}  // namespace

void bind_pricing(nb::module_& module) {
  module.def(
      "price", [](const nb::bytes& source, bool is_path, const Device& device, bool in_f32, const nb::dict& sampling) {
        const std::string text(source.c_str(), source.size());
        const auto job = without_gil(
            [&] { return is_path ? io::parse_text_file(text, io::parse_pricing_job) : io::parse_pricing_job(text); });
        const Precision precision = in_f32 ? Precision::f32 : Precision::f64;
        return std::visit([&](const auto& kind) { return result_of(kind, device, precision, sampling); }, job);
      });
}

}  // namespace warpdice::python
