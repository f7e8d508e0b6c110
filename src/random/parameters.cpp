#include "random/parameters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include "random/output.hpp"
#include "runtime/fail.hpp"

namespace warpdice {

Distribution::Scalar::Scalar(DistributionId which, std::span<const Parameter> given) : id(which) {
  if (static_cast<std::size_t>(id) >= random::catalogue().size()) {
    fail("Distribution: the id must be one of DistributionId's values, got {}", static_cast<int>(id));
  }
  const random::DistributionInfo& info = random::catalogue()[static_cast<std::size_t>(id)];
  const auto has_reciprocal = [](const random::ParameterInfo& parameter) { return !parameter.reciprocal.empty(); };
  const std::size_t count = info.parameters.size() + (std::ranges::any_of(info.parameters, has_reciprocal) ? 1 : 0);
  if (given.size() > count) {
    fail("{}: it takes at most {} parameters, got {}", info.name, count, given.size());
  }
  std::ranges::copy(given, parameters);
}

namespace random {
namespace {

// A fault's flags have a bit for each parameter that is an array, and then these.
constexpr std::uint32_t kByReciprocal = 1U << kMaxParameters;
constexpr std::uint32_t kDTypeUnit = 2 * kByReciprocal;

using Expectation = std::optional<std::string>;

Expectation broken_range(const ParameterInfo& parameter, double value, DType dtype) {
  const int size = dtype == DType::i32 ? 0 : 1;
  const bool is_count = parameter.domain == Domain::count;
  if (value >= parameter.min[size] && value <= parameter.max[size] && (!is_count || value == std::floor(value))) {
    return std::nullopt;
  }
  const bool type_matters = parameter.min[size] != parameter.min[1] || parameter.max[size] != parameter.max[1];
  return fmt::format("{}from {:.10g} to {:.10g}{}", is_count ? "an integer " : "", parameter.min[size],
                     parameter.max[size], type_matters ? " in i32" : "");
}

/// What `value` should have been, if it is outside its domain.
template <class Real>
Expectation broken_domain(const ParameterInfo& parameter, double value, bool is_reciprocal, DType dtype) {
  using F = detail::ScalarFormulas<Real>;
  const Domain domain = parameter.domain;
  if (domain == Domain::range || domain == Domain::count) {
    return broken_range(parameter, value, dtype);
  }
  if (domain == Domain::extended && !std::isfinite(value)) {
    return std::isnan(value) ? Expectation("a number or an infinity") : std::nullopt;
  }
  const bool takes_zero = parameter.takes_zero && !is_reciprocal;
  if (takes_zero && std::bit_cast<std::uint64_t>(value) == 0) {
    return std::nullopt;
  }
  const bool takes_any_sign = domain == Domain::finite || domain == Domain::extended;
  if (!std::isfinite(value) || (!takes_any_sign && !is_positive(value))) {
    return takes_any_sign ? "finite" : takes_zero ? "zero, or positive and finite" : "positive and finite";
  }
  const std::string_view type = to_string(kDTypeOf<Real>);
  const Real narrow = rounded<Real>(value);
  if (!std::isfinite(narrow)) {
    return fmt::format("within the range of {}", type);
  }
  const int size = sizeof(Real) == 4 ? 0 : 1;
  const auto min = static_cast<Real>(domain == Domain::scale ? std::max<double>(F::kSmallestScale, parameter.min[size])
                                                             : parameter.min[size]);
  const auto max = static_cast<Real>(parameter.max[size]);
  if (is_reciprocal) {
    return 1 / narrow < min ? Expectation(fmt::format("at most {:.3g} in {}", 1 / min, type)) : std::nullopt;
  }
  if (narrow < min) {
    return fmt::format("{}at least {} in {}", takes_zero ? "zero, or " : "", min, type);
  }
  return narrow > max ? Expectation(fmt::format("at most {:.3g} in {}", max, type)) : std::nullopt;
}

/// The parameters in a fault, as messages name and judge them.
template <class Real>
class Report {
 public:
  explicit Report(const runtime::Fault& fault)
      : fault_(fault),
        info_(*static_cast<const DistributionInfo*>(fault.context)),
        dtype_(static_cast<DType>(fault.flags / kDTypeUnit)) {}

  void check_alone(std::size_t k) const {
    if (const Expectation expected =
            broken_domain<Real>(info_.parameters[k], fault_.values[k], is_reciprocal(k), dtype_)) {
      fail("{}: {} must be {}, got {}", info_.name, label(k), *expected, shown(k));
    }
  }

  [[noreturn]] void explain() const {
    std::string got;
    for (std::size_t k = 0; k < info_.parameters.size(); ++k) {
      check_alone(k);
      got += fmt::format("{}{} = {}", got.empty() ? "" : " and ", label(k), shown(k));
    }
    runtime::Support support = info_.support.fixed;
    if (const auto [_, low, high] = info_.support; low >= 0 && high >= 0 && fault_.values[low] >= fault_.values[high]) {
      fail("{}: {} must be below {}, got {}", info_.name, name(static_cast<std::size_t>(low)),
           name(static_cast<std::size_t>(high)), got);
    } else {
      support.low = low >= 0 ? static_cast<float>(fault_.values[low]) : support.low;
      support.high = high >= 0 ? static_cast<float>(fault_.values[high]) : support.high;
    }
    if (runtime::is_half(runtime::code_of(dtype_)) && !runtime::half_covers(runtime::code_of(dtype_), support)) {
      fail("{}: {} must reach both ends, and have a value between them, got {}", info_.name, to_string(dtype_), got);
    }
    const std::string_view type = to_string(info_.sampler.is_integer ? dtype_ : kDTypeOf<Real>);
    fail("{}: {}, got {}", info_.name,
         fmt::format(fmt::runtime(info_.constraint), fmt::arg("type", type),
                     fmt::arg("min_scale", detail::ScalarFormulas<Real>::kSmallestScale)),
         got);
  }

 private:
  [[nodiscard]] bool is_array(std::size_t k) const { return ((fault_.flags >> k) & 1U) != 0; }
  [[nodiscard]] bool is_reciprocal(std::size_t k) const {
    return (fault_.flags & kByReciprocal) != 0 && !info_.parameters[k].reciprocal.empty();
  }
  [[nodiscard]] std::string_view name(std::size_t k) const {
    return is_reciprocal(k) ? info_.parameters[k].reciprocal : info_.parameters[k].name;
  }
  [[nodiscard]] std::string label(std::size_t k) const {
    return is_array(k) ? fmt::format("{}[{}]", name(k), fault_.index) : std::string(name(k));
  }
  /// The shortest digits, in the precision that the value was read in.
  [[nodiscard]] std::string shown(std::size_t k) const {
    return is_array(k) ? fmt::format("{}", static_cast<Real>(fault_.values[k])) : fmt::format("{}", fault_.values[k]);
  }

  const runtime::Fault& fault_;
  const DistributionInfo& info_;
  DType dtype_;
};

template <class Real>
[[noreturn]] void explain(const runtime::Fault& fault) {
  Report<Real>(fault).explain();
}

void check_output_type(const DistributionInfo& info, DType dtype) {
  if (!info.sampler.is_integer) {
    check_real_output(info.name, dtype);
  } else if (info.sampler.is_pick) {
    check_integer_output(info.name, dtype, 1);
  } else if (dtype != DType::i32 && dtype != DType::i64) {
    fail("{}: the output must be i32 or i64, got {}", info.name, to_string(dtype));
  }
}

template <class Real>
void set_number(ElementRequest& request, std::size_t k, double given, bool is_reciprocal) {
  request.fault.values[k] = given;
  Report<Real>(request.fault).check_alone(k);
  request.operands[k].number =
      number_from(is_reciprocal ? detail::div(Real{1}, rounded<Real>(given)) : rounded<Real>(given));
}

/// An end that a number gives becomes a fixed one.
SupportRule support_for(const ElementRequest& request, SupportRule rule) {
  for (const auto& [from, end] : {std::pair(&rule.low_from, &rule.fixed.low), {&rule.high_from, &rule.fixed.high}}) {
    if (*from >= 0 && ((request.fault.flags >> *from) & 1U) == 0) {
      *end = request.operands[std::exchange(*from, -1)].number.f32;
    }
  }
  return rule;
}

template <class Real>
void set_parameters(CheckedElements& fill, const ArrayView& out, const DistributionInfo& info,
                    std::span<const Parameter> given) {
  ElementRequest& request = fill.request;
  const Parameter& reciprocal = given[info.parameters.size()];
  request.fault.raise = explain<Real>;
  request.fault.context = &info;
  request.fault.flags = runtime::code_of(out.dtype()) * kDTypeUnit + (reciprocal.is_given() ? kByReciprocal : 0);
  for (std::size_t k = 0; k < info.parameters.size(); ++k) {
    const ParameterInfo& role = info.parameters[k];
    const bool is_reciprocal = reciprocal.is_given() && !role.reciprocal.empty();
    if (is_reciprocal && given[k].is_given()) {
      fail("{}: give either {} or {}, got both", info.name, role.name, role.reciprocal);
    }
    const Parameter& parameter = is_reciprocal ? reciprocal : given[k];
    if (const ConstArrayView* const array = parameter.array()) {
      fill.set_array(static_cast<int>(k), is_reciprocal ? role.reciprocal : role.name, *array, out);
      request.operands[k].is_reciprocal = is_reciprocal;
      request.fault.flags |= 1U << k;
    } else if (!parameter.is_given() && role.fallback) {
      set_number<Real>(request, k, *role.fallback, false);
    } else {
      check_given(info.name, role.name, parameter);
      set_number<Real>(request, k, number_of(parameter), is_reciprocal);
    }
  }
}

}  // namespace

const DistributionInfo* find_distribution(std::string_view name) {
  const auto found = std::ranges::find(catalogue(), name, &DistributionInfo::name);
  return found == catalogue().end() ? nullptr : &*found;
}

const DistributionInfo* distribution_of(const SamplerInfo& sampler) {
  const auto found =
      std::ranges::find(catalogue(), sampler.number, [](const auto& info) { return info.sampler.number; });
  return found == catalogue().end() ? nullptr : &*found;
}

CheckedElements::CheckedElements(std::string_view name, const SamplerInfo& sampler, DType dtype) : operation(name) {
  request.sampler = &sampler;
  request.target.dtype = dtype;
  request.support.low_from = request.support.high_from = -1;
}

void CheckedElements::set_array(int operand, std::string_view name, const ConstArrayView& array, const ArrayView& out) {
  strides[operand] = strides_beside(operation, name, array, out);
  request.operands[operand].array = array.data();
  request.operands[operand].dtype = array.dtype();
  request.has_arrays = true;
}

CheckedElements checked(const ArrayView& out, const Distribution::Scalar& distribution) {
  const DistributionInfo& info = catalogue()[static_cast<std::size_t>(distribution.id)];
  check_output_type(info, out.dtype());
  CheckedElements fill(info.name, info.sampler, out.dtype());
  ElementRequest& request = fill.request;
  if (works_in_f32(info.sampler, out.dtype())) {
    set_parameters<float>(fill, out, info, distribution.parameters);
  } else {
    set_parameters<double>(fill, out, info, distribution.parameters);
  }
  if (!request.has_arrays) {
    const auto& [first, second, third, fourth] = request.operands;
    if (!info.sampler.takes({first.number, second.number, third.number, fourth.number}, request.target)) {
      request.fault.raise(request.fault);
    }
    info.sampler.prepare(request);
  }
  if (const std::uint32_t dtype = runtime::code_of(out.dtype()); runtime::is_half(dtype)) {
    request.support = support_for(request, info.support);
    if (!has_varying_support(request) && !runtime::half_covers(dtype, request.support.fixed)) {
      fail("{}: {} must reach both ends, and have a value between them, got {} and {}", info.name,
           to_string(out.dtype()), request.support.fixed.low, request.support.fixed.high);
    }
  }
  return fill;
}

template <class Real>
void explain_concentration(const runtime::Fault& fault) {
  using F = detail::ScalarFormulas<Real>;
  const auto value = static_cast<Real>(fault.values[0]);
  if (F::is_concentration(value)) {
    fail("dirichlet: a row of alpha must not be all zeros, got alpha[{}] = {}", fault.index, value);
  }
  const std::string expected = !std::isfinite(value) || value < 0 ? "zero, or positive and finite"
                               : value > 1
                                   ? fmt::format("at most {}", F::kLargestConcentration)
                                   : fmt::format("at least {} in {}", F::kSmallestScale, to_string(kDTypeOf<Real>));
  fail("dirichlet: alpha[{}] must be {}, got {}", fault.index, expected, value);
}

template void explain_concentration<float>(const runtime::Fault&);
template void explain_concentration<double>(const runtime::Fault&);

}  // namespace random
}  // namespace warpdice
