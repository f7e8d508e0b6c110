#include "distributions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "io/numbers.hpp"
#include "random/parameters.hpp"
#include "runtime/fail.hpp"

namespace warpdice::cli {

/// A parameter that was not given is missing from these.
using Parameters = std::map<std::string_view, Parameter>;

struct Numbers {
  std::map<std::string_view, double> value;
  bool single_precision;
};

struct DistributionEntry {
  struct Slot {
    std::string_view name;
    std::optional<double> fallback;
  };

  std::string_view name;
  std::vector<Slot> slots;
  /// Whether --rate may stand in for --scale.
  bool takes_rate;
  RealDistribution (*distribution)(Parameters&);
  statistics::Law (*law)(Numbers&);
};

namespace {

constexpr std::array<ParameterHelp, 6> kParameterHelp{{
    {"low", "The lower end"},
    {"high", "The upper end, which is never drawn"},
    {"loc", "The mean"},
    {"shape", "Any number above 0"},
    {"scale", "The scale: a normal's standard deviation, an exponential's mean"},
    {"rate", "1 / scale"},
}};

statistics::Law uniform_law(Numbers& n) {
  const double low = n.value["low"];
  const double high = n.value["high"];
  const double largest = n.single_precision ? std::nextafter(static_cast<float>(high), static_cast<float>(low))
                                            : std::nextafter(high, low);
  return statistics::uniform_law(low, high, largest);
}

const std::vector<DistributionEntry>& entries() {
  static const std::vector<DistributionEntry> all{
      {.name = "uniform",
       .slots = {{"low", 0}, {"high", 1}},
       .takes_rate = false,
       .distribution = [](Parameters& p) -> RealDistribution { return Uniform{p["low"], p["high"]}; },
       .law = uniform_law},
      {.name = "normal",
       .slots = {{"loc", 0}, {"scale", 1}},
       .takes_rate = false,
       .distribution = [](Parameters& p) -> RealDistribution { return Normal{p["loc"], p["scale"]}; },
       .law = [](Numbers& n) { return statistics::normal_law(n.value["loc"], n.value["scale"]); }},
      {.name = "exponential",
       .slots = {{"scale", 1}},
       .takes_rate = true,
       .distribution = [](Parameters& p) -> RealDistribution { return Exponential{p["scale"], p["rate"]}; },
       .law = [](Numbers& n) { return statistics::gamma_law(1, n.value["scale"]); }},
      {.name = "gamma",
       .slots = {{"shape", std::nullopt}, {"scale", 1}},
       .takes_rate = true,
       .distribution = [](Parameters& p) -> RealDistribution { return Gamma{p["shape"], p["scale"], p["rate"]}; },
       .law = [](Numbers& n) { return statistics::gamma_law(n.value["shape"], n.value["scale"]); }},
      {.name = "log_gamma",
       .slots = {{"shape", std::nullopt}, {"scale", 1}},
       .takes_rate = true,
       .distribution = [](Parameters& p) -> RealDistribution { return LogGamma{p["shape"], p["scale"], p["rate"]}; },
       .law = [](Numbers& n) { return statistics::log_gamma_law(n.value["shape"], n.value["scale"]); }},
  };
  return all;
}

std::string usage_of(const DistributionEntry& entry) {
  std::string usage;
  for (const auto& slot : entry.slots) {
    const std::string_view other = entry.takes_rate && slot.name == "scale" ? " | --rate V" : "";
    usage += usage.empty() ? "" : " ";
    usage +=
        slot.fallback ? fmt::format("[--{} {}{}]", slot.name, *slot.fallback, other) : fmt::format("--{} V", slot.name);
  }
  return usage;
}

const DistributionEntry& entry_named(std::string name) {
  std::ranges::replace(name, '-', '_');
  std::string names;
  for (const DistributionEntry& entry : entries()) {
    if (entry.name == name) {
      return entry;
    }
    names += fmt::format("{}{}", names.empty() ? "" : ", ", entry.name);
  }
  fail("the distribution must be one of {}, got '{}'", names, name);
}

}  // namespace

std::span<const ParameterHelp> parameter_help() { return kParameterHelp; }

std::string distribution_help() {
  std::string help;
  for (const DistributionEntry& entry : entries()) {
    help += fmt::format("  {:<14}{}\n", entry.name, usage_of(entry));
  }
  return help;
}

Choice::Choice(const std::string& name, const std::map<std::string, std::string>& typed) : entry_(&entry_named(name)) {
  for (const auto& given : typed) {
    const bool known =
        std::ranges::find(entry_->slots, given.first, &DistributionEntry::Slot::name) != entry_->slots.end();
    if (!known && !(entry_->takes_rate && given.first == "rate")) {
      fail("{} takes {}, got --{}", entry_->name, usage_of(*entry_), given.first);
    }
  }
  if (typed.contains("rate") && typed.contains("scale")) {
    fail("{}: give either --scale or --rate, got both", entry_->name);
  }
  for (const auto& slot : entry_->slots) {
    const std::string parameter(slot.name == "scale" && typed.contains("rate") ? "rate" : slot.name);
    if (const auto given = typed.find(parameter); given != typed.end()) {
      arguments_.push_back({.name = parameter, .values = io::parse_reals(given->second, "--" + parameter)});
    } else if (slot.fallback) {
      arguments_.push_back({.name = parameter, .values = {*slot.fallback}});
    } else {
      fail("{} needs --{}", entry_->name, parameter);
    }
  }
}

std::string Choice::title() const {
  std::string inside;
  for (const Argument& argument : arguments_) {
    inside += fmt::format("{}{}={}", inside.empty() ? "" : ", ", argument.name, argument.values.front());
  }
  return fmt::format("{}({})", entry_->name, inside);
}

RealDistribution Choice::distribution(const std::function<Parameter(std::size_t)>& parameter_of) const {
  Parameters parameters;
  for (std::size_t k = 0; k < arguments_.size(); ++k) {
    parameters[arguments_[k].name] = parameter_of(k);
  }
  return entry_->distribution(parameters);
}

statistics::Law Choice::law(io::Dtype dtype) const {
  Numbers numbers{.value = {}, .single_precision = dtype == io::Dtype::f32};
  const auto rounded = [&](double x) {
    return numbers.single_precision ? random::rounded<float>(x) : random::rounded<double>(x);
  };
  for (const Argument& argument : arguments_) {
    const double value = rounded(argument.values.front());
    if (argument.name == "rate") {
      numbers.value["scale"] = rounded(1 / value);
    } else {
      numbers.value[argument.name] = value;
    }
  }
  return entry_->law(numbers);
}

}  // namespace warpdice::cli
