// The distributions of `warpdice sample`: their names and parameters, as in NumPy's Generator.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/dtype.hpp"
#include "statistics/law.hpp"
#include "warpdice/distributions.hpp"

namespace warpdice::cli {

struct ParameterHelp {
  std::string_view name;
  std::string_view meaning;
};

std::span<const ParameterHelp> parameter_help();

/// A line for each distribution.
std::string distribution_help();

/// A parameter with one value, or with a list.
struct Argument {
  std::string name;
  std::vector<double> values;
};

struct DistributionEntry;

/// A distribution with its parameters parsed, and defaults for those left out.
class Choice {
 public:
  Choice(const std::string& name, const std::map<std::string, std::string>& typed);

  [[nodiscard]] const std::vector<Argument>& arguments() const { return arguments_; }

  /// Such as "gamma(shape=2, scale=1.25)".
  [[nodiscard]] std::string title() const;

  /// With parameter_of(k) in place of argument k.
  [[nodiscard]] RealDistribution distribution(const std::function<Parameter(std::size_t)>& parameter_of) const;

  /// The exact law, with the parameters rounded as the samplers round them. There must be no lists.
  [[nodiscard]] statistics::Law law(io::Dtype dtype) const;

 private:
  const DistributionEntry* entry_;
  std::vector<Argument> arguments_;
};

}  // namespace warpdice::cli
