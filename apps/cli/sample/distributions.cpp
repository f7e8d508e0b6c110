#include "cli/sample/distributions.hpp"

#include <fmt/format.h>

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
  std::vector<ParameterSpec> specs;
  specs.reserve(info.parameters.size());
  for (const random::ParameterInfo& parameter : info.parameters) {
    specs.push_back({parameter.name, parameter.fallback, kind_of(parameter), parameter.doc, parameter.reciprocal});
  }
  const auto distribution = [&info](const TypedParameters& given) {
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
  const auto reference = [&info](const RoundedParameters& numbers) {
    std::vector<double> given(info.parameters.size());
    std::ranges::transform(info.parameters, given.begin(),
                           [&](const auto& parameter) { return numbers[parameter.name]; });
    return st::reference_of(info.id, given, numbers.single_precision);
  };
  return {info.name, info.sampler.is_integer ? Values::integer : Values::real, specs, distribution, reference};
}

st::ReferenceDistribution dirichlet_distribution(const RoundedParameters& n) {
  std::vector<double> others = n.list("alpha");
  const double own = std::exchange(others[n.component], 0);
  const double rest = std::reduce(others.begin(), others.end());
  return own == 0 || rest == 0 ? st::constant_distribution(own == 0 ? 0 : 1) : st::beta_distribution(own, rest);
}

st::ReferenceDistribution normal_vector_distribution(const RoundedParameters& n) {
  const std::vector<double> mean = n.list("mean");
  const double variance = n.list("cov").at(n.component * (mean.size() + 1));
  return variance == 0 ? st::constant_distribution(mean[n.component])
                       : st::normal_distribution(mean[n.component], std::sqrt(variance));
}

st::ReferenceDistribution multinomial_distribution(const RoundedParameters& n) {
  const std::vector<double> p = n.list("p");
  return st::binomial_distribution(n["trials"], p.at(n.component) / std::reduce(p.begin(), p.end()));
}

st::ReferenceDistribution urn_distribution(const RoundedParameters& n) {
  const std::vector<double> colors = n.list("colors");
  const double own = colors.at(n.component);
  return st::hypergeometric_distribution(own, std::reduce(colors.begin(), colors.end()) - own, n["nsample"]);
}

using G = const TypedParameters&;
using N = const RoundedParameters&;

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
      {"multinomial",
       Values::integer,
       {{"trials", {}, count, "The trials in each row."},
        {"p", {}, vector, "A list of probabilities that add up to 1."}},
       [](G g) { return Multinomial{g.parameter("trials"), g.parameter("p")}; },
       multinomial_distribution,
       "p"},
      {"multivariate_hypergeometric",
       Values::integer,
       {{"colors", {}, vector, "A list of the items of each colour."},
        {"nsample", {}, count, "The items in each sample."}},
       [](G g) { return MultivariateHypergeometric{g.parameter("colors"), g.parameter("nsample")}; },
       urn_distribution,
       "colors"},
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
  for (const ParameterSpec& spec : parameters) {
    const std::string other = spec.reciprocal.empty() ? "" : fmt::format(" | --{} V", spec.reciprocal);
    text += text.empty() ? "" : " ";
    if (spec.kind == ParameterKind::flag) {
      text += fmt::format("[--{}]", spec.name);
    } else {
      text += spec.fallback ? fmt::format("[--{} {}{}]", spec.name, *spec.fallback, other)
                            : fmt::format("--{} {}", spec.name, spec.kind == ParameterKind::vector ? "V,V,..." : "V");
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
    for (const ParameterSpec& spec : entry.parameters) {
      add(spec.name, fmt::format("{}: {}", entry.name, spec.doc), spec.kind == ParameterKind::flag);
      if (!spec.reciprocal.empty()) {
        add(spec.reciprocal, fmt::format("{}: 1 / {}.", entry.name, spec.name), false);
      }
    }
  }
  return options;
}

std::string distribution_help() {
  std::string help;
  for (const DistributionEntry& entry : entries()) {
    help += fmt::format("  {:<29}{}\n", entry.name, entry.usage());
  }
  return help;
}

}  // namespace warpdice::cli
