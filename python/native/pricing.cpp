// Option pricing. A job is the JSON that the command reads, and a result is the C++ type.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "calls.hpp"
#include "io/parse_file.hpp"
#include "pricing/checks.hpp"
#include "pricing/formats/pricing_file.hpp"
#include "pricing/monte_carlo/model.hpp"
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
    if (const auto plan = own->pricer.last_plan(); !plan || plan->arena_bytes() <= kMaxKeptBytes) {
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

/// The valuation and its seed.
nb::tuple result_of(io::PathJob job, const Device& device, Precision precision, const nb::dict& given) {
  io::change_sampling(job, changes_from(given));
  Sampling& sampling = job.sampling;
  sampling.seed = job.has_seed ? sampling.seed : random_seed();
  sampling.greeks = given.contains("greeks");
  Valuation valuation = with_kept_pricer(
      device, precision, [&](Pricer& pricer) { return pricer.price(job.market, job.dates, job.contract, sampling); });
  return nb::make_tuple(std::move(valuation), sampling.seed.value);
}

/// The smile and its strikes.
nb::tuple result_of(const io::GridJob& job, const Device& device, Precision precision, const nb::dict& given) {
  if (!given.empty()) {
    fail("{} does not go with the PDE", nb::cast<std::string>(given.keys()[0]));
  }
  Smile smile = with_kept_pricer(device, precision, [&](Pricer& pricer) {
    return job.grid ? pricer.price(job.model, job.strikes, job.right, *job.grid)
                    : pricer.price(job.model, job.strikes, job.right);
  });
  return nb::make_tuple(std::move(smile), job.strikes);
}

}  // namespace

void bind_pricing(nb::module_& module) {
  nb::class_<Estimate>(module, "Estimate")
      .def_ro("value", &Estimate::value)
      .def_ro("standard_error", &Estimate::standard_error);
  nb::class_<Valuation>(module, "Valuation")
      .def_ro("price", &Valuation::price)
      .def_ro("paths", &Valuation::paths)
      .def_ro("deltas", &Valuation::deltas)
      .def_ro("vegas", &Valuation::vegas)
      .def_ro("warnings", &Valuation::warnings);
  nb::class_<Smile>(module, "Smile")
      .def_prop_ro("prices", [](const Smile& smile) -> const std::vector<double>& { return smile; })
      .def_ro("errors", &Smile::errors)
      .def_ro("implied_volatilities", &Smile::implied_volatilities)
      .def_ro("warnings", &Smile::warnings);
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
