#include "random/parameters.hpp"

#include <fmt/core.h>

#include <cmath>
#include <optional>
#include <string>

#include "random/sampler_choice.hpp"
#include "runtime/fail.hpp"

namespace warpdice::random {
namespace {

using detail::DrawKind;
using Wide = detail::ScalarFormulas<double>;

// A fault's flags: a bit for each operand that is an array, and then these.
constexpr std::uint32_t kIsWhole = 1U << kMostOperands;
constexpr std::uint32_t kIsNarrow = 2U << kMostOperands;

template <class Real>
std::string_view type_name(std::uint32_t flags) {
  if ((flags & kIsWhole) != 0) {
    return (flags & kIsNarrow) != 0 ? "i32" : "i64";
  }
  return sizeof(Real) == 4 ? "f32" : "f64";
}

std::optional<std::string> broken_count_rule(Rule rule, double value, std::uint32_t flags) {
  const bool narrow = (flags & kIsNarrow) != 0;
  const auto unless_within = [&](double least, double most, std::string_view what) -> std::optional<std::string> {
    if (value >= least && value <= most) {
      return std::nullopt;
    }
    return fmt::format("{}from {:.10g} to {:.10g}{}", what, least, most,
                       narrow && rule != Rule::chance && rule != Rule::some_chance ? " in i32" : "");
  };
  switch (rule) {
    case Rule::chance:
      return unless_within(0, 1, "");
    case Rule::some_chance:
      return unless_within(Wide::kSmallestScale, 1, "");
    case Rule::geometric_chance:
      return unless_within(narrow ? Wide::kLeastNarrowSuccess : Wide::kLeastSuccess, 1, "");
    case Rule::poisson_mean:
      return unless_within(0, narrow ? Wide::kLargestNarrowRate : Wide::kLargestCount, "");
    default:
      value = value == std::floor(value) ? value : -1;
      return unless_within(0, narrow ? Wide::kMostNarrowTrials : Wide::kLargestCount, "a whole number ");
  }
}

/// What `value` should have been, if it breaks its rule.
template <class Real>
std::optional<std::string> broken_rule(Rule rule, double value, std::uint32_t flags) {
  using F = detail::ScalarFormulas<Real>;
  constexpr std::string_view kType = sizeof(Real) == 4 ? "f32" : "f64";
  if (rule >= Rule::chance) {
    return broken_count_rule(rule, value, flags);
  }
  if (rule == Rule::unused || (rule == Rule::concentration && value == 0) || (rule == Rule::end && std::isinf(value))) {
    return std::nullopt;
  }
  const bool takes_any_sign = rule == Rule::finite || rule == Rule::end;
  if (!std::isfinite(value) || (!takes_any_sign && !is_positive(value))) {
    if (takes_any_sign) {
      return rule == Rule::end ? "a number or an infinity" : "finite";
    }
    return rule == Rule::concentration ? "zero, or positive and finite" : "positive and finite";
  }
  const Real narrow = rounded<Real>(value);
  if (!std::isfinite(narrow)) {
    return fmt::format("within the range of {}", kType);
  }
  const bool is_like_a_scale = rule == Rule::scale || rule == Rule::beta_shape || rule == Rule::concentration;
  if ((is_like_a_scale && narrow < F::kSmallestScale) || (rule == Rule::t_degrees && narrow < F::kFewestDegrees)) {
    return fmt::format("at least {} in {}", is_like_a_scale ? F::kSmallestScale : F::kFewestDegrees, kType);
  }
  if ((rule == Rule::rate && 1 / narrow < F::kSmallestScale) ||
      (rule == Rule::beta_shape && narrow > F::kLargestBetaShape)) {
    return fmt::format("at most {:.3g} in {}", 1 / F::kSmallestScale, kType);
  }
  if (rule == Rule::concentration && narrow > F::kLargestConcentration) {
    return fmt::format("at most {}", F::kLargestConcentration);
  }
  return std::nullopt;
}

/// One of a fault's values, as a message names it.
template <class Real>
struct Culprit {
  std::string label;
  std::string shown;

  Culprit(const runtime::Fault& fault, std::size_t k) {
    const std::string_view name = static_cast<const Form*>(fault.context)->roles.at(k).name;
    const bool from_array = ((fault.flags >> k) & 1U) != 0;
    label = from_array ? fmt::format("{}[{}]", name, fault.index) : std::string(name);
    // The shortest digits, in the precision that the value came in.
    shown = from_array ? fmt::format("{}", static_cast<Real>(fault.values[k])) : fmt::format("{}", fault.values[k]);
  }
};

template <class Real>
void check_alone(const runtime::Fault& fault, std::size_t k) {
  const Form& form = *static_cast<const Form*>(fault.context);
  if (const auto expected = broken_rule<Real>(form.roles.at(k).rule, fault.values[k], fault.flags)) {
    const Culprit<Real> culprit(fault, k);
    fail("{}: {} must be {}, got {}", form.operation, culprit.label, *expected, culprit.shown);
  }
}

/// Says why the sampler refused these values.
template <class Real>
[[noreturn]] void explain(const runtime::Fault& fault) {
  const Form& form = *static_cast<const Form*>(fault.context);
  std::string got;
  for (std::size_t k = 0; k < kMostOperands; ++k) {
    check_alone<Real>(fault, k);
    if (form.roles[k].rule != Rule::unused) {
      const Culprit<Real> culprit(fault, k);
      got += fmt::format("{}{} = {}", got.empty() ? "" : " and ", culprit.label, culprit.shown);
    }
  }
  for (std::size_t k = 0; k + 1 < kMostOperands; ++k) {
    if (form.roles[k].name == "low" && fault.values[k] >= fault.values[k + 1]) {
      fail("{}: low must be below high, got {}", form.operation, got);
    }
  }
  fail("{}: {}, got {}", form.operation,
       fmt::format(fmt::runtime(form.joint_rule), type_name<Real>(fault.flags),
                   detail::ScalarFormulas<Real>::kSmallestScale),
       got);
}

template <class Real>
bool sampler_takes(DrawKind kind, const Operands<Real>& operands) {
  bool valid = true;
  const auto ask = [&]<class Sampler>(Sampler) { valid = element_valid<Sampler>(operands, 0); };
  RealSamplers::with(kind, ask);
  if constexpr (sizeof(Real) == 8) {
    AllCounts::with(kind, ask);
  }
  return valid;
}

Transform transform_of(Rule rule) {
  if (rule == Rule::rate) {
    return Transform::reciprocal;
  }
  return rule == Rule::halved_degrees ? Transform::halved_degrees : Transform::none;
}

}  // namespace

template <class Real>
runtime::Fault fault_for_array(const Form& form) {
  return {.raise = explain<Real>, .context = &form, .flags = 1, .index = 0, .values = {}};
}

template <class Real>
Operands<Real> checked_operands(const Form& form, const std::array<Parameter, kMostOperands>& parameters,
                                const Array& out) {
  Operands<Real> operands{.item = {}, .fault = fault_for_array<Real>(form)};
  const bool is_whole = !out.type.starts_with('f');
  operands.fault.flags = is_whole ? kIsWhole | (out.width == 4 ? kIsNarrow : 0) : 0;
  for (std::size_t k = 0; k < kMostOperands; ++k) {
    const Role& role = form.roles[k];
    Operand<Real>& operand = operands.item[k];
    operand.transform = transform_of(role.rule);
    if (const auto array =
            role.rule == Rule::unused ? std::nullopt : array_of(form.operation, role.name, parameters[k])) {
      if (!is_whole) {
        check_same_type(form.operation, role.name, *array, out);
      }
      check_elementwise(form.operation, role.name, *array, out);
      operand.array = array->data;
      operand.element = array->element();
      operands.fault.flags |= 1U << k;
    } else {
      operands.fault.values[k] = number_of(parameters[k]);
      check_alone<Real>(operands.fault, k);
      operand.scalar = rounded<Real>(operands.fault.values[k]);
    }
  }
  if (operands.fault.flags % kIsWhole == 0 && !sampler_takes(form.kind, operands)) {
    explain<Real>(operands.fault);
  }
  return operands;
}

template Operands<float> checked_operands(const Form&, const std::array<Parameter, kMostOperands>&, const Array&);
template Operands<double> checked_operands(const Form&, const std::array<Parameter, kMostOperands>&, const Array&);
template runtime::Fault fault_for_array<float>(const Form&);
template runtime::Fault fault_for_array<double>(const Form&);

}  // namespace warpdice::random
