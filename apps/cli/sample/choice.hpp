// A distribution with its parameters parsed, and defaults for those left out.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cli/common/report.hpp"
#include "cli/sample/distributions.hpp"
#include "io/dtype.hpp"

namespace warpdice::cli {

struct Argument {
  std::string name;
  ParameterKind kind;
  /// Wide enough for any integer of 64 bits.
  std::vector<statistics::Wide> values;

  /// Whether the draws take its values in turn.
  [[nodiscard]] bool cycles() const { return kind != ParameterKind::vector && values.size() > 1; }

  /// The value for a draw, as the library takes it.
  [[nodiscard]] Parameter number(std::size_t draw) const;
};

class Choice {
 public:
  Choice(const std::string& name, const std::map<std::string, std::string>& typed,
         const std::optional<std::string>& dtype);

  [[nodiscard]] const DistributionEntry& entry() const { return *entry_; }
  [[nodiscard]] const std::vector<Argument>& arguments() const { return arguments_; }
  [[nodiscard]] DType dtype() const { return dtype_; }

  /// Null if there is none of that name.
  [[nodiscard]] const Argument* find(std::string_view name) const;
  [[nodiscard]] std::vector<double> list(std::string_view name) const;
  [[nodiscard]] bool has_flag(std::string_view name) const;

  /// How many values a draw has, if it is a vector.
  [[nodiscard]] std::optional<std::uint64_t> dims() const;

  /// Such as "gamma(shape=2, scale=1.25)".
  [[nodiscard]] std::string title() const;
  [[nodiscard]] Record parameter_record() const;

  /// The exact distribution of a value, or of a component of a vector. No parameter may cycle.
  [[nodiscard]] statistics::ReferenceDistribution reference(std::size_t component) const;

 private:
  const DistributionEntry* entry_;
  DType dtype_;
  std::vector<Argument> arguments_;
};

}  // namespace warpdice::cli
