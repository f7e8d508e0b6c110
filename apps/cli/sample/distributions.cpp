#include "cli/sample/distributions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "runtime/fail.hpp"
#include "statistics/laws.hpp"

namespace warpdice::cli {
namespace {

namespace st = statistics;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

constexpr ParameterHelp kParameterHelp[]{
    {"low", "The lower end"},
    {"high", "The upper end, which uniform and integers never draw"},
    {"endpoint", "Let integers draw --high too", true},
    {"loc", "The centre"},
    {"scale", "The scale: a normal's standard deviation, an exponential's mean"},
    {"rate", "1 / scale"},
    {"shape", "Any number above 0"},
    {"a", "Beta's first shape, or Weibull's"},
    {"b", "Beta's second shape"},
    {"df", "Degrees of freedom"},
    {"mean", "The mean of a lognormal's logarithm, or a list of a vector's means"},
    {"sigma", "The standard deviation of a lognormal's logarithm"},
    {"cov", "The covariance, row after row"},
    {"alpha", "A list of concentrations. Zeros are allowed"},
    {"lam", "Poisson's mean"},
    {"trials", "How many trials (NumPy's --n works too)"},
    {"successes", "How many successes to wait for (NumPy's --n works too)"},
    {"p", "The probability of a success, or a list of categorical weights"},
    {"size", "The length of a permutation (NumPy's --x works too)"},
    {"dims", "The dimensions of a Sobol point"},
    {"scramble", "Owen-scramble Sobol points. Giving --seed does so too", true},
    {"normal", "Put Sobol points through the inverse normal CDF", true},
};

/// Makes a distribution whose members are the named parameters, in order.
template <class Family, class Type, class... Names>
Distribution made(const Given& given, Names... names) {
  return Family(Type{given.parameter(names)...});
}

template <class Type, class... Names>
Distribution real(const Given& given, Names... names) {
  return made<RealDistribution, Type>(given, names...);
}

template <class Type, class... Names>
Distribution integer(const Given& given, Names... names) {
  return made<IntegerDistribution, Type>(given, names...);
}

st::Law uniform_law(double low, double high, bool single_precision) {
  return st::uniform_law(
      low, high,
      single_precision ? std::nextafter(static_cast<float>(high), static_cast<float>(low)) : std::nextafter(high, low));
}

st::Law dirichlet_law(const Numbers& n) {
  std::vector<double> others = n.list("alpha");
  const double own = std::exchange(others[n.component], 0);
  const double rest = std::reduce(others.begin(), others.end());
  return own == 0 || rest == 0 ? st::constant_law(own == 0 ? 0 : 1) : st::beta_law(own, rest);
}

st::Law normal_vector_law(const Numbers& n) {
  const std::vector<double> mean = n.list("mean");
  const double variance = n.list("cov").at(n.component * (mean.size() + 1));
  return variance == 0 ? st::constant_law(mean[n.component]) : st::normal_law(mean[n.component], std::sqrt(variance));
}

using G = const Given&;
using N = const Numbers&;

constexpr Slot kLoc{"loc", 0};
constexpr Slot kScale{"scale", 1};

std::vector<DistributionEntry> basic_entries() {
  return {
      {"uniform",
       Values::real,
       {{"low", 0}, {"high", 1}},
       [](G g) { return real<Uniform>(g, "low", "high"); },
       [](N n) { return uniform_law(n["low"], n["high"], n.single_precision); }},
      {"normal",
       Values::real,
       {kLoc, kScale},
       [](G g) { return real<Normal>(g, "loc", "scale"); },
       [](N n) { return st::normal_law(n["loc"], n["scale"]); }},
      {"exponential",
       Values::real,
       {kScale},
       [](G g) { return real<Exponential>(g, "scale", "rate"); },
       [](N n) { return st::gamma_law(1, n["scale"]); },
       true},
      {"gamma",
       Values::real,
       {{"shape"}, kScale},
       [](G g) { return real<Gamma>(g, "shape", "scale", "rate"); },
       [](N n) { return st::gamma_law(n["shape"], n["scale"]); },
       true},
      {"log_gamma",
       Values::real,
       {{"shape"}, kScale},
       [](G g) { return real<LogGamma>(g, "shape", "scale", "rate"); },
       [](N n) { return st::log_gamma_law(n["shape"], n["scale"]); },
       true},
      {"chisquare",
       Values::real,
       {{"df"}},
       [](G g) { return real<ChiSquare>(g, "df"); },
       [](N n) { return st::gamma_law(n["df"] / 2, 2); }},
  };
}

std::vector<DistributionEntry> further_real_entries() {
  return {
      {"beta",
       Values::real,
       {{"a"}, {"b"}},
       [](G g) { return real<Beta>(g, "a", "b"); },
       [](N n) { return st::beta_law(n["a"], n["b"]); }},
      {"cauchy",
       Values::real,
       {kLoc, kScale},
       [](G g) { return real<Cauchy>(g, "loc", "scale"); },
       [](N n) { return st::cauchy_law(n["loc"], n["scale"]); }},
      {"laplace",
       Values::real,
       {kLoc, kScale},
       [](G g) { return real<Laplace>(g, "loc", "scale"); },
       [](N n) { return st::laplace_law(n["loc"], n["scale"]); }},
      {"lognormal",
       Values::real,
       {{"mean", 0}, {"sigma", 1}},
       [](G g) { return real<LogNormal>(g, "mean", "sigma"); },
       [](N n) { return st::lognormal_law(n["mean"], n["sigma"]); }},
      {"standard_t",
       Values::real,
       {{"df"}},
       [](G g) { return real<StandardT>(g, "df"); },
       [](N n) { return st::standard_t_law(n["df"]); }},
      {"truncated_normal",
       Values::real,
       {kLoc, kScale, {"low", -kInfinity}, {"high", kInfinity}},
       [](G g) { return real<TruncatedNormal>(g, "loc", "scale", "low", "high"); },
       [](N n) { return st::truncated_normal_law(n["loc"], n["scale"], n["low"], n["high"]); }},
      {"weibull",
       Values::real,
       {{"a"}, kScale},
       [](G g) { return real<Weibull>(g, "a", "scale"); },
       [](N n) { return st::weibull_law(n["a"], n["scale"]); }},
  };
}

std::vector<DistributionEntry> integer_entries() {
  return {
      {"integers",
       Values::integer,
       {{"low", 0, ParameterKind::integer}, {"high", {}, ParameterKind::integer}, {"endpoint", 0, ParameterKind::flag}},
       [](G g) -> Distribution {
         return IntegerDistribution(Integers{g.parameter("low"), g.parameter("high"), g.list("endpoint")[0] != 0});
       },
       [](N n) { return st::integers_law(n.exact("low"), n.exact("high") - 1 + n.exact("endpoint")); }},
      {"bernoulli",
       Values::integer,
       {{"p"}},
       [](G g) { return integer<Bernoulli>(g, "p"); },
       [](N n) { return st::binomial_law(1, n["p"]); }},
      {"poisson",
       Values::integer,
       {{"lam", 1}},
       [](G g) { return integer<Poisson>(g, "lam"); },
       [](N n) { return st::poisson_law(n["lam"]); }},
      {"binomial",
       Values::integer,
       {{"trials", {}, ParameterKind::count}, {"p"}},
       [](G g) { return integer<Binomial>(g, "trials", "p"); },
       [](N n) { return st::binomial_law(n["trials"], n["p"]); }},
      {"negative_binomial",
       Values::integer,
       {{"successes", {}, ParameterKind::fractional_count}, {"p"}},
       [](G g) { return integer<NegativeBinomial>(g, "successes", "p"); },
       [](N n) { return st::negative_binomial_law(n["successes"], n["p"]); }},
      {"geometric",
       Values::integer,
       {{"p"}},
       [](G g) { return integer<Geometric>(g, "p"); },
       [](N n) { return st::geometric_law(n["p"]); }},
      {"categorical",
       Values::integer,
       {{"p", {}, ParameterKind::vector}},
       [](G g) -> Distribution { return IntegerDistribution(Categorical(g.device, g.list("p"))); },
       [](N n) { return st::categorical_law(n.list("p")); }},
  };
}

std::vector<DistributionEntry> vector_entries() {
  return {
      {"dirichlet",
       Values::real,
       {{"alpha", {}, ParameterKind::vector}},
       [](G g) { return real<Dirichlet>(g, "alpha"); },
       dirichlet_law,
       false,
       "alpha"},
      {"multivariate_normal",
       Values::real,
       {{"mean", {}, ParameterKind::vector}, {"cov", {}, ParameterKind::vector}},
       [](G g) -> Distribution {
         return RealDistribution(MultivariateNormal(g.device, g.list("mean"), g.list("cov")));
       },
       normal_vector_law,
       false,
       "mean"},
      {"permutation",
       Values::integer,
       {{"size", {}, ParameterKind::size}},
       [](G g) -> Distribution {
         return IntegerDistribution(Permutation{static_cast<std::size_t>(g.list("size")[0])});
       },
       [](N n) { return st::integers_law(0, n["size"] - 1); },
       false,
       "size"},
      {"sobol",
       Values::real,
       {{"dims", {}, ParameterKind::size}, {"scramble", 0, ParameterKind::flag}, {"normal", 0, ParameterKind::flag}},
       [](G) -> Distribution { return SobolPoints{}; },
       [](N n) { return n["normal"] != 0 ? st::normal_law(0, 1) : uniform_law(0, 1, n.single_precision); },
       false,
       "dims"},
  };
}

const std::vector<DistributionEntry>& entries() {
  static const std::vector<DistributionEntry> all = [] {
    std::vector<DistributionEntry> joined = basic_entries();
    std::ranges::copy(further_real_entries(), std::back_inserter(joined));
    std::ranges::copy(integer_entries(), std::back_inserter(joined));
    std::ranges::copy(vector_entries(), std::back_inserter(joined));
    return joined;
  }();
  return all;
}

}  // namespace

std::string DistributionEntry::usage() const {
  std::string text;
  for (const Slot& slot : slots) {
    const std::string_view other = takes_rate && slot.name == "scale" ? " | --rate V" : "";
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

std::span<const ParameterHelp> parameter_help() { return kParameterHelp; }

std::string distribution_help() {
  std::string help;
  for (const DistributionEntry& entry : entries()) {
    help += fmt::format("  {:<21}{}\n", entry.name, entry.usage());
  }
  return help;
}

}  // namespace warpdice::cli
