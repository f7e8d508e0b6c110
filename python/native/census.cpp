// The census of soups.
#include <nanobind/stl/vector.h>

#include "calls.hpp"
#include "life/census/state.hpp"
#include "life/names.hpp"
#include "life_values.hpp"

namespace warpdice::python {
namespace {

using life::Census;

nb::tuple counts_of(const life::CensusResult& result) {
  const auto pair_of = [](const life::Sightings& sightings) {
    return nb::make_tuple(sightings.count, sightings.first ? std::optional(sightings.first->value) : std::nullopt);
  };
  nb::list objects;
  for (const auto& [object, sightings] : result.objects) {
    objects.append(nb::make_tuple(tuple_of(object), sightings.count, sightings.first.value_or(Stream{}).value));
  }
  return nb::make_tuple(result.soups, result.extinct, pair_of(result.growing), pair_of(result.unsettled), objects);
}

life::CensusDevices census_devices(const Device& device, int threads) {
  return {life::devices_for(device).device, Device::cpu({.threads = threads})};
}

void run_census(Census& census, const Device& device, int threads, std::uint64_t soups, nb::handle after_round) {
  // One round at a time, so that Python's callback runs with the GIL.
  for (const std::uint64_t start = census.soups(); census.soups() - start < soups; after_round()) {
    work_on(device,
            [&] { census.state().run_round(census_devices(device, threads), soups - (census.soups() - start)); });
  }
}

nb::list scan(const Census& census, const Device& device, int threads, const std::vector<std::string>& names,
              std::uint64_t soups) {
  std::vector<life::Rule> rules;
  std::ranges::transform(names, std::back_inserter(rules), life::Rule::parse);
  nb::list ranking;
  for (const life::RuleCensus& each : work_on(device, [&] {
         return life::scan_rules(census_devices(device, threads), rules, census.options(), soups,
                                 runtime::allow_interrupt);
       })) {
    ranking.append(nb::make_tuple(each.rule.to_string(), each.settles, counts_of(each.result)));
  }
  return ranking;
}

template <void (Census::*Save)(const std::string&) const>
void save_census(const Census& census, const nb::bytes& file) {
  const std::string path = path_of(file);
  without_gil([&] { (census.*Save)(path); });
}

}  // namespace

void bind_census(nb::module_& module) {
  const auto plain = nb::arg();
  module.def("parse_rules", [](Name family) {
    std::vector<std::string> names;
    std::ranges::transform(life::parse_rules(family), std::back_inserter(names), &life::Rule::to_string);
    return names;
  });
  nb::class_<Census>(module, "Census")
      .def(
          "__init__",
          [](Census* self, Name rule, double density, const Triple& box, Name symmetry, std::uint64_t seed,
             std::uint64_t stream, std::uint64_t max_generations, std::optional<std::uint64_t> max_population) {
            const life::Soup soup{density, {seed}, {stream}, point_of(box), life::symmetry_named(symmetry, "symmetry")};
            new (self) Census({life::Rule::parse(rule), soup, max_generations, max_population});
          },
          plain, plain, plain, plain, plain, plain, plain, nb::arg().none())
      .def_static("load", [](const nb::bytes& file) { return Census::load(path_of(file)); })
      .def("run", run_census)
      .def("scan", scan)
      .def("options",
           [](const Census& census) {
             const auto& [rule, soup, max_generations, max_population] = census.options();
             return nb::make_tuple(rule.to_string(), soup.density, tuple_of(soup.size.value_or(life::Point{})),
                                   to_string(soup.symmetry), soup.seed.value, soup.stream.value, max_generations,
                                   max_population);
           })
      .def("result", [](const Census& census) { return counts_of(census.result()); })
      .def("save", save_census<&Census::save>)
      .def("save_page", save_census<&Census::save_page>)
      .def("save_patterns", save_census<&Census::save_patterns>)
      .def_prop_ro("soups", &Census::soups);
}

}  // namespace warpdice::python
