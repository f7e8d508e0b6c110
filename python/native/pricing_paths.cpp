// Simulated paths as arrays.
#include <nanobind/stl/optional.h>

#include "memory.hpp"
#include "pricer.hpp"
#include "pricing/job.hpp"
#include "pricing/market/validation.hpp"
#include "pricing/typing_errors.hpp"
#include "warpdice/random.hpp"

namespace warpdice::python {
namespace {

/// It is checked when it is made, so that Python allocates nothing for a bad one.
struct PathSimulation {
  PathSimulation(nb::handle job, nb::handle own_dates, const nb::dict& given) {
    io::JobKeys keys = PricingDocument(job).keys();
    if (!own_dates.is_none()) {
      keys.contract = {};
      keys = PricingDocument(own_dates).keys(std::move(keys));
    }
    // A job's paths are only a limit if it has a tolerance.
    keys.sampling.paths = std::exchange(keys.sampling.tolerance, std::nullopt) ? std::nullopt : keys.sampling.paths;
    keys.sampling.change(sampling_from(given));
    keys.sampling.points = keys.sampling.points.value_or(pricing::Points::pseudo_random);
    market = keys.modelled_market();
    dates = keys.dates.times();
    sampling = keys.sampling.sampling(keys.sampling.seed ? Seed{} : random_seed());
    pricing::max_paths(sampling);
    pricing::check_market(market);
    pricing::check_dates(dates, market.spots.size());
    pricing::refuse_typing_errors(market, dates.back());
  }

  void run(const Device& device, nb::handle prices, nb::handle variances) const {
    const Elements price_array(prices, device);
    std::optional<Elements> variance_array;
    if (!variances.is_none()) {
      variance_array.emplace(variances, device);
    }
    const auto fill = [&](pricing::Pricer& pricer) {
      pricer.simulate(market, dates, price_array.as<double>(), sampling,
                      variance_array ? std::optional(variance_array->as<double>()) : std::nullopt);
      device.synchronize();
    };
    if (device.backend() == Backend::cpu) {
      with_kept_pricer(device, pricing::Precision::f64, fill);
    } else {
      // A pricer that was kept might work in another stream than that of the caller's arrays.
      work_on(device, [&] {
        pricing::Pricer pricer(device);
        fill(pricer);
      });
    }
  }

  pricing::Market market;
  std::vector<double> dates;
  pricing::Sampling sampling;
};

}  // namespace

void bind_simulation(nb::module_& module) {
  nb::class_<PathSimulation>(module, "Simulation")
      .def(nb::init<nb::handle, nb::handle, const nb::dict&>(), nb::arg(), nb::arg().none(), nb::arg())
      .def_prop_ro("assets", [](const PathSimulation& self) { return self.market.spots.size(); })
      .def_prop_ro("dates", [](const PathSimulation& self) { return self.dates.size(); })
      .def_prop_ro("paths", [](const PathSimulation& self) { return self.sampling.paths; })
      .def_prop_ro("has_variances", [](const PathSimulation& self) { return !self.market.heston.empty(); })
      .def("run", &PathSimulation::run, nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace warpdice::python
