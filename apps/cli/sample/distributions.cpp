#include "cli/sample/distributions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "random/catalogue.hpp"
#include "runtime/fail.hpp"
#include "statistics/distributions.hpp"

namespace warpdice::cli {
namespace {

namespace st = statistics;

ParameterKind kind_of(const random::ParameterInfo& parameter) {
  if (parameter.domain == random::Domain::count) {
    return ParameterKind::count;
  }
  return parameter.is_like_count ? ParameterKind::fractional_count : ParameterKind::real;
}

DistributionEntry entry_of(const random::DistributionInfo& info) {
  std::vector<Slot> slots;
  slots.reserve(info.parameters.size());
  for (const random::ParameterInfo& parameter : info.parameters) {
    slots.push_back({parameter.name, parameter.fallback, kind_of(parameter), parameter.doc, parameter.reciprocal});
  }
  const auto distribution = [&info](const Given& given) {
    std::vector<Parameter> parameters;
    parameters.reserve(info.parameters.size() + 1);
    for (const random::ParameterInfo& parameter : info.parameters) {
      parameters.push_back(given.parameter(parameter.name));
    }
    for (const random::ParameterInfo& parameter : info.parameters) {
      if (!parameter.reciprocal.empty()) {
        parameters.push_back(given.parameter(parameter.reciprocal));
      }
    }
    return Distribution(info.id, parameters);
  };
  const auto reference = [&info](const Numbers& numbers) {
    std::vector<double> given(info.parameters.size());
    std::ranges::transform(info.parameters, given.begin(),
                           [&](const auto& parameter) { return numbers[parameter.name]; });
    return st::reference_of(info.id, given, numbers.single_precision);
  };
  return {info.name, info.sampler.is_integer ? Values::integer : Values::real, slots, distribution, reference};
}

st::ReferenceDistribution dirichlet_distribution(const Numbers& n) {
  std::vector<double> others = n.list("alpha");
  const double own = std::exchange(others[n.component], 0);
  const double rest = std::reduce(others.begin(), others.end());
  return own == 0 || rest == 0 ? st::constant_distribution(own == 0 ? 0 : 1) : st::beta_distribution(own, rest);
}

st::ReferenceDistribution normal_vector_distribution(const Numbers& n) {
  const std::vector<double> mean = n.list("mean");
  const double variance = n.list("cov").at(n.component * (mean.size() + 1));
  return variance == 0 ? st::constant_distribution(mean[n.component])
                       : st::normal_distribution(mean[n.component], std::sqrt(variance));
}

using G = const Given&;
using N = const Numbers&;

/// The distributions that have no file in kernel/distributions/.
std::vector<DistributionEntry> further_entries() {
  using enum ParameterKind;
  return {
      {"integers",
       Values::integer,
       {{"low", 0, integer, "The lower end."},
        {"high", {}, integer, "The upper end, which is never drawn."},
        {"endpoint", 0, flag, "Let it draw --high too."}},
       [](G g) { return Integers{g.parameter("low"), g.parameter("high"), g.list("endpoint")[0] != 0}; },
       [](N n) { return st::integers_distribution(n.exact("low"), n.exact("high") - 1 + n.exact("endpoint")); }},
      {"categorical",
       Values::integer,
       {{"p", {}, vector, "A list of weights."}},
       [](G g) { return Categorical(g.device, g.list("p")); },
       [](N n) { return st::categorical_distribution(n.list("p")); }},
      {"dirichlet",
       Values::real,
       {{"alpha", {}, vector, "A list of concentrations. Zeros are allowed."}},
       [](G g) { return Dirichlet{g.parameter("alpha")}; },
       dirichlet_distribution,
       "alpha"},
      {"multivariate_normal",
       Values::real,
       {{"mean", {}, vector, "A list of means."}, {"cov", {}, vector, "The covariance, row after row."}},
       [](G g) { return MultivariateNormal(g.device, g.list("mean"), g.list("cov")); },
       normal_vector_distribution,
       "mean"},
      {"permutation",
       Values::integer,
       {{"size", {}, size, "The length. NumPy's --x works too."}},
       [](G g) { return Permutation{static_cast<std::size_t>(g.list("size")[0])}; },
       [](N n) { return st::integers_distribution(0, n["size"] - 1); },
       "size"},
      {"sobol",
       Values::real,
       {{"dims", {}, size, "The dimensions of a point."},
        {"scramble", 0, flag, "Owen-scramble the points. Giving --seed does so too."},
        {"normal", 0, flag, "Put the points through the inverse normal CDF."}},
       nullptr,
       [](N n) {
         return n["normal"] != 0 ? st::normal_distribution(0, 1) : st::uniform_distribution(0, 1, n.single_precision);
       },
       "dims"},
  };
}

const std::vector<DistributionEntry>& entries() {
  static const std::vector<DistributionEntry> all = [] {
    std::vector<DistributionEntry> joined;
    std::ranges::transform(random::catalogue(), std::back_inserter(joined), entry_of);
    std::ranges::copy(further_entries(), std::back_inserter(joined));
    return joined;
  }();
  return all;
}

}  // namespace

std::string DistributionEntry::usage() const {
  std::string text;
  for (const Slot& slot : slots) {
    const std::string other = slot.reciprocal.empty() ? "" : fmt::format(" | --{} V", slot.reciprocal);
    text += text.empty() ? "" : " ";
    if (slot.kind == ParameterKind::flag) {
      text += fmt::format("[--{}]", slot.name);
    } else {
      text += slot.fallback ? fmt::format("[--{} {}{}]", slot.name, *slot.fallback, other)
                            : fmt::format("--{} {}", slot.name, slot.kind == ParameterKind::vector ? "V,V,..." : "V");
    }
  }
  return text;
}

const DistributionEntry& distribution_named(std::string name) {
  std::ranges::replace(name, '-', '_');
  std::string names;
  for (const DistributionEntry& entry : entries()) {
    // NumPy has standard_normal, standard_cauchy and the like.
    if (entry.name == name || "standard_" + std::string(entry.name) == name) {
      return entry;
    }
    names += fmt::format("{}{}", names.empty() ? "" : ", ", entry.name);
  }
  fail("the distribution must be one of {}, got '{}'", names, name);
}

std::vector<ParameterHelp> parameter_help() {
  std::vector<ParameterHelp> options;
  const auto add = [&](std::string_view name, const std::string& line, bool is_flag) {
    if (const auto known = std::ranges::find(options, name, &ParameterHelp::name); known != options.end()) {
      known->meaning += "\n" + line;
    } else {
      options.push_back({name, line, is_flag});
    }
  };
  for (const DistributionEntry& entry : entries()) {
    for (const Slot& slot : entry.slots) {
      add(slot.name, fmt::format("{}: {}", entry.name, slot.doc), slot.kind == ParameterKind::flag);
      if (!slot.reciprocal.empty()) {
        add(slot.reciprocal, fmt::format("{}: 1 / {}.", entry.name, slot.name), false);
      }
    }
  }
  return options;
}

std::string distribution_help() {
  std::string help;
  for (const DistributionEntry& entry : entries()) {
    help += fmt::format("  {:<21}{}\n", entry.name, entry.usage());
  }
  return help;
}

}  // namespace warpdice::cli
