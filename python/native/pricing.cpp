// Option pricing. A job is the JSON that the command reads, and a result is the C++ type.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "pricer.hpp"
#include "pricing/checks.hpp"
#include "pricing/formats/book_file.hpp"
#include "pricing/market/validation.hpp"
#include "warpdice/random.hpp"

namespace warpdice::python {
namespace {

using namespace pricing;

struct KeptPricer {
  Device device;
  Precision precision;
  Pricer pricer;
};

template <class T>
std::optional<T> optional_in(const nb::dict& given, const char* key) {
  return given.contains(key) ? std::optional(nb::cast<T>(given[key])) : std::nullopt;
}

/// The valuation and its seed.
nb::tuple result_of(io::JobKeys& keys, const Device& device, Precision precision, const nb::dict& given) {
  keys.sampling.change(sampling_from(given));
  const Trade trade = keys.trade(keys.sampling.seed ? Seed{} : random_seed());
  Valuation valuation;
  with_kept_pricer(device, precision, [&](Pricer& pricer) {
    valuation = pricer.price(trade.market, trade.dates, trade.contract, trade.sampling);
  });
  return nb::make_tuple(std::move(valuation), trade.sampling.seed.value);
}

/// The smile and its strikes.
nb::tuple result_of(const io::GridJob& job, const Device& device, Precision precision, const nb::dict& given) {
  for (const auto& [key, value] : given) {
    const auto name = nb::cast<std::string>(key);
    if (name == "method") {
      io::choice_named<bool>(nb::cast<std::string>(value), "auto|automatic,pde", "for this job, method");
    } else if (name != "greeks" || sampling_from(given).greeks != io::Greeks::none) {
      fail("{} does not go with the PDE", name);
    }
  }
  Smile smile;
  with_kept_pricer(device, precision, [&](Pricer& pricer) {
    smile = job.grid ? pricer.price(job.model, job.strikes, job.right, *job.grid)
                     : pricer.price(job.model, job.strikes, job.right);
  });
  return nb::make_tuple(std::move(smile), job.strikes);
}

nb::tuple result_of(const io::Book& book, const Device& device, Precision precision, const nb::dict& given) {
  return priced_book(book, device, precision, given);
}

nb::tuple price_document(nb::handle job, nb::handle market, const Device& device, bool in_f32, const nb::dict& sampling,
                         bool as_book) {
  std::optional<io::JobKeys> shared = job_keys_from(market);
  PricingDocument document(job);
  io::PricingInput input = without_gil([&] { return document.input(std::move(shared)); });
  if (as_book && std::holds_alternative<io::GridJob>(input)) {
    fail("a job of the PDE for two factors is no book; give it to price()");
  }
  if (auto* const keys = std::get_if<io::JobKeys>(&input); as_book && keys != nullptr) {
    input = io::Book{std::move(*keys), io::column_book({}, 1)};
  }
  const Precision precision = in_f32 ? Precision::f32 : Precision::f64;
  return std::visit([&](auto& kind) { return result_of(kind, device, precision, sampling); }, input);
}

nb::dict sensitivities_of(const Valuation& valuation) {
  nb::dict all;
  for (const Sensitivity& one : valuation.sensitivities) {
    all[one.input.c_str()] = nb::cast(one.derivative, nb::rv_policy::copy);
  }
  return all;
}

}  // namespace

PricingDocument::PricingDocument(nb::handle given) : is_path_(nb::cast<bool>(given[1])) {
  const auto bytes = nb::cast<nb::bytes>(given[0]);
  bytes_.assign(bytes.c_str(), bytes.size());
}

template <class Parse>
auto PricingDocument::parse(const Parse& parse) {
  if (!is_path_) {
    return parse({bytes_});
  }
  io::Input& file = file_.emplace(bytes_);
  try {
    return parse({file.text(), bytes_});
  } catch (const InvalidArgument& error) {
    fail("'{}': {}", bytes_, error.what());
  }
}

io::PricingInput PricingDocument::input(std::optional<io::JobKeys> market) {
  return parse([&](const io::PricingSource& source) { return io::parse_pricing_input(source, std::move(market)); });
}

io::JobKeys PricingDocument::keys(io::JobKeys shared) {
  return parse([&](const io::PricingSource& source) { return io::parse_job_keys(source, std::move(shared)); });
}

std::optional<io::JobKeys> job_keys_from(nb::handle document) {
  if (document.is_none()) {
    return std::nullopt;
  }
  PricingDocument opened(document);
  return without_gil([&] { return opened.keys(); });
}

io::SamplingKeys sampling_from(const nb::dict& given) {
  const auto count_until = [&](const char* key, std::uint64_t most) -> std::optional<std::uint32_t> {
    const auto count = optional_in<std::uint64_t>(given, key);
    check_count(key, count.value_or(1), 1, most);
    return count;
  };
  io::SamplingKeys changes{.paths = optional_in<std::uint64_t>(given, "paths"),
                           .tolerance = optional_in<double>(given, "tolerance"),
                           .replicas = count_until("replicas", kMaxReplicas),
                           .steps = count_until("steps", kMaxDates),
                           .seed = optional_in<std::uint64_t>(given, "seed"),
                           .stream = optional_in<std::uint64_t>(given, "stream")};
  if (const auto points = optional_in<std::string>(given, "points")) {
    changes.points = io::choice_named<Points>(*points, io::kPoints, "points");
  }
  if (const auto method = optional_in<std::string>(given, "method")) {
    changes.method = io::choice_named<Method>(*method, io::kMethods, "method");
  }
  if (const auto greeks = optional_in<std::string>(given, "greeks")) {
    changes.greeks = io::choice_named<io::Greeks>(*greeks, "false,first_order,true", "greeks");
  }
  return changes;
}

void with_kept_pricer(const Device& device, Precision precision, const std::function<void(Pricer&)>& work) {
  thread_local std::optional<KeptPricer> kept;
  work_on(device, [&] {
    // The pricer leaves its place while it works, since a signal's handler may call in again.
    std::optional<KeptPricer> own = std::exchange(kept, std::nullopt);
    if (!own || !own->device.shares_memory_with(device) || own->device.threads() != device.threads() ||
        own->precision != precision) {
      own.emplace(device, precision, Pricer(device, precision));
    }
    work(own->pricer);
    if (const auto plan = own->pricer.last_plan(); !plan || plan->arena_bytes() <= kMaxKeptBytes) {
      kept = std::move(own);
    }
  });
}

void bind_pricing(nb::module_& module) {
  nb::class_<Estimate>(module, "Estimate")
      .def_ro("value", &Estimate::value)
      .def_ro("standard_error", &Estimate::standard_error);
  nb::class_<Valuation>(module, "Valuation")
      .def_ro("price", &Valuation::price)
      .def_ro("error", &Valuation::error)
      .def_prop_ro("method", [](const Valuation& valuation) { return io::name_of(valuation.method, io::kMethods); })
      .def_ro("is_lower_bound", &Valuation::is_lower_bound)
      .def_ro("paths", &Valuation::paths)
      .def_ro("steps", &Valuation::steps)
      .def_ro("deltas", &Valuation::deltas)
      .def_ro("gammas", &Valuation::gammas)
      .def_ro("vegas", &Valuation::vegas)
      .def_ro("theta", &Valuation::theta)
      .def_ro("rho", &Valuation::rho)
      .def_prop_ro("sensitivities", sensitivities_of)
      .def_ro("warnings", &Valuation::warnings);
  nb::class_<Smile>(module, "Smile")
      .def_prop_ro("prices", [](const Smile& smile) -> const std::vector<double>& { return smile; })
      .def_ro("errors", &Smile::errors)
      .def_ro("implied_volatilities", &Smile::implied_volatilities)
      .def_ro("warnings", &Smile::warnings);
  module.def("price", price_document, nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg());
  bind_book(module);
  bind_simulation(module);
}

}  // namespace warpdice::python
