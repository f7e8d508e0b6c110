#include "cli/sample/choice.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "random/parameters.hpp"
#include "runtime/fail.hpp"

namespace warpdice::cli {
namespace {

using statistics::Wide;

DType dtype_for(const DistributionEntry& entry, const std::optional<std::string>& typed) {
  const bool is_real = entry.values == Values::real;
  const std::string name = typed.value_or(is_real ? "f64" : "i64");
  const auto dtype = dtype_named(name);
  const bool takes_half = entry.distribution != nullptr;
  if (!dtype || is_floating(*dtype) != is_real || dtype == DType::boolean ||
      (is_real && !takes_half && size_of(*dtype) == 2)) {
    fail("--dtype must be {} for {}, got '{}'",
         is_real ? (takes_half ? "f16, bf16, f32 or f64" : "f32 or f64") : "one of i8 to i64 and u8 to u64", entry.name,
         name);
  }
  return *dtype;
}

std::string shown(const Argument& argument) {
  constexpr std::size_t kMaxShown = 6;
  std::string text;
  for (std::size_t k = 0; k < std::min(argument.values.size(), kMaxShown); ++k) {
    text += k == 0 ? "" : ",";
    text += argument.kind == ParameterKind::integer ? fmt::format("{:.0f}", argument.values[k])
                                                    : fmt::format("{}", static_cast<double>(argument.values[k]));
  }
  return argument.values.size() > kMaxShown ? text + ",..." : text;
}

}  // namespace

Parameter Argument::number(std::size_t draw) const {
  const Wide value = values[draw % values.size()];
  if (kind != ParameterKind::integer || value < -0x1p63L || value >= 0x1p64L) {
    // An end just below the range of i64 must not round into it.
    return static_cast<double>(value < 0 && kind == ParameterKind::integer ? std::min(value, -0x1.0000000000001p63L)
                                                                           : value);
  }
  return value < 0 ? Parameter(static_cast<std::int64_t>(value)) : Parameter(static_cast<std::uint64_t>(value));
}

Choice::Choice(const std::string& name, const std::map<std::string, std::string>& typed,
               const std::optional<std::string>& dtype)
    : entry_(&distribution_named(name)), dtype_(dtype_for(*entry_, dtype)) {
  for (const auto& given : typed) {
    const auto has_name = [&](const ParameterSpec& spec) {
      return spec.name == given.first || spec.reciprocal == given.first;
    };
    if (std::ranges::none_of(entry_->parameters, has_name)) {
      fail("{} takes {}, got --{}", entry_->name, entry_->usage(), given.first);
    }
  }
  for (const ParameterSpec& spec : entry_->parameters) {
    const bool by_reciprocal = typed.contains(std::string(spec.reciprocal));
    if (by_reciprocal && typed.contains(std::string(spec.name))) {
      fail("{}: give either --{} or --{}, got both", entry_->name, spec.name, spec.reciprocal);
    }
    const std::string parameter(by_reciprocal ? spec.reciprocal : spec.name);
    if (const auto given = typed.find(parameter); given != typed.end()) {
      arguments_.push_back({parameter, spec.kind, parse_parameter(spec.kind, given->second, "--" + parameter)});
    } else if (spec.fallback) {
      arguments_.push_back({parameter, spec.kind, {*spec.fallback}});
    } else {
      fail("{} needs --{}", entry_->name, parameter);
    }
  }
}

const Argument* Choice::find(std::string_view name) const {
  const auto found = std::ranges::find(arguments_, name, &Argument::name);
  return found == arguments_.end() ? nullptr : &*found;
}

std::vector<double> Choice::list(std::string_view name) const {
  const Argument* const argument = find(name);
  return argument == nullptr ? std::vector<double>()
                             : std::vector<double>(argument->values.begin(), argument->values.end());
}

bool Choice::has_flag(std::string_view name) const { return list(name) == std::vector<double>{1}; }

std::optional<std::uint64_t> Choice::dims() const {
  const Argument* const argument = find(entry_->row_from);
  if (argument == nullptr) {
    return std::nullopt;
  }
  return argument->kind == ParameterKind::size ? static_cast<std::uint64_t>(argument->values.front())
                                               : argument->values.size();
}

std::string Choice::title() const {
  std::vector<std::string> parts;
  for (const Argument& argument : arguments_) {
    if (argument.kind != ParameterKind::flag) {
      parts.push_back(argument.name + "=" + shown(argument));
    } else if (has_flag(argument.name)) {
      parts.push_back(argument.name);
    }
  }
  return fmt::format("{}({})", entry_->name, fmt::join(parts, ", "));
}

Record Choice::parameter_record() const {
  Record record;
  for (const Argument& argument : arguments_) {
    const Wide first = argument.values.front();
    if (argument.kind == ParameterKind::vector || argument.cycles()) {
      record.push_back({argument.name, list(argument.name)});
    } else if (argument.kind == ParameterKind::flag) {
      record.push_back({argument.name, first != 0});
    } else if ((argument.kind != ParameterKind::integer && argument.kind != ParameterKind::size) || first >= 0x1p64L ||
               first < -0x1p63L) {
      record.push_back({argument.name, static_cast<double>(first)});
    } else {
      record.push_back(first < 0 ? Field{argument.name, static_cast<std::int64_t>(first)}
                                 : Field{argument.name, static_cast<std::uint64_t>(first)});
    }
  }
  return record;
}

statistics::ReferenceDistribution Choice::reference(std::size_t component) const {
  const bool single_precision = dtype_ == DType::f32;
  const auto rounded = [=](double x) {
    return single_precision ? random::rounded<float>(x) : random::rounded<double>(x);
  };
  const auto rounded_list = [&](std::string_view name) {
    std::vector<double> values = list(name);
    std::ranges::transform(values, values.begin(), rounded);
    return values;
  };
  const auto exact = [&](std::string_view name) -> Wide {
    const Argument* const argument = find(name);
    if (argument == nullptr) {
      return rounded(1 /
                     rounded_list(std::ranges::find(entry_->parameters, name, &ParameterSpec::name)->reciprocal).at(0));
    }
    return argument->kind == ParameterKind::real ? rounded_list(name).front() : argument->values.front();
  };
  return entry_->reference(
      {.exact = exact, .list = rounded_list, .single_precision = single_precision, .component = component});
}

}  // namespace warpdice::cli
