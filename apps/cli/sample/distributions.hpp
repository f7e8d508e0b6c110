// The distributions of `warpdice sample`: their names and parameters, as in NumPy's Generator.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "cli/sample/parameter_text.hpp"
#include "statistics/reference.hpp"
#include "warpdice/distributions.hpp"

namespace warpdice::cli {

struct ParameterHelp {
  std::string_view name;
  std::string meaning;
  bool is_flag = false;
};

std::vector<ParameterHelp> parameter_help();

/// A line for each distribution.
std::string distribution_help();

struct ParameterSpec {
  std::string_view name;
  std::optional<double> fallback = std::nullopt;
  ParameterKind kind = ParameterKind::real;
  std::string_view doc = {};
  /// The name under which it may be given as its reciprocal.
  std::string_view reciprocal = {};
};

/// What a distribution is made from.
struct TypedParameters {
  /// For the library. One that was not given is empty.
  std::function<Parameter(std::string_view)> parameter;
  /// As they were typed.
  std::function<std::vector<double>(std::string_view)> list;
  /// For tables.
  Device device;
};

/// What its reference is made from: parameters rounded as the samplers round them, with a rate turned into a scale.
struct RoundedParameters {
  std::function<statistics::Wide(std::string_view)> exact;
  std::function<std::vector<double>(std::string_view)> list;
  bool single_precision;
  /// Of a vector.
  std::size_t component;

  double operator[](std::string_view name) const { return static_cast<double>(exact(name)); }
};

enum class Values : std::uint8_t { real, integer };

struct DistributionEntry {
  std::string_view name;
  Values values;
  std::vector<ParameterSpec> parameters;
  /// Empty for Sobol points, which come from no Generator.
  std::function<Distribution(const TypedParameters&)> distribution;
  std::function<statistics::ReferenceDistribution(const RoundedParameters&)> reference;
  /// The parameter that gives a row's length, if each draw is a vector.
  std::string_view row_from = {};

  [[nodiscard]] std::string usage() const;
};

const DistributionEntry& distribution_named(std::string name);

}  // namespace warpdice::cli
