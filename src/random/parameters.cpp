#include "random/parameters.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>

#include "runtime/fail.hpp"

namespace warpdice::random {
namespace {

using detail::DrawKind;

/// What a parameter must be on its own. The sampler's own test has the last word.
enum class Rule : std::uint8_t { unused, finite, positive, scale, rate };

struct Role {
  std::string_view name;
  Rule rule;
};

struct Roles {
  std::string_view operation;
  Role first;
  Role second;
};

Roles roles_of(DrawKind kind, bool by_rate) {
  const Role scale = by_rate ? Role{"rate", Rule::rate} : Role{"scale", Rule::scale};
  switch (kind) {
    case DrawKind::uniform:
      return {"uniform", {"low", Rule::finite}, {"high", Rule::finite}};
    case DrawKind::normal:
      return {"normal", {"loc", Rule::finite}, scale};
    case DrawKind::exponential:
      return {"exponential", {"", Rule::unused}, scale};
    case DrawKind::gamma:
      return {"gamma", {"shape", Rule::positive}, scale};
    case DrawKind::log_gamma:
      break;
  }
  return {"log_gamma", {"shape", Rule::scale}, scale};
}

/// A distribution in the form that all share.
struct Given {
  DrawKind kind;
  Parameter first;
  Parameter second;
  bool by_rate = false;
};

bool is_given(const Parameter& parameter) { return !std::holds_alternative<std::monostate>(parameter.value()); }

Given with_scale_or_rate(DrawKind kind, const Parameter& first, const Parameter& scale, const Parameter& rate) {
  if (!is_given(rate)) {
    return {.kind = kind, .first = first, .second = is_given(scale) ? scale : Parameter(1)};
  }
  if (is_given(scale)) {
    fail("{}: give either scale or rate, got both", name_of(kind));
  }
  return {.kind = kind, .first = first, .second = rate, .by_rate = true};
}

Given given_of(const Uniform& d) { return {.kind = DrawKind::uniform, .first = d.low, .second = d.high}; }
Given given_of(const Normal& d) { return {.kind = DrawKind::normal, .first = d.loc, .second = d.scale}; }
Given given_of(const Exponential& d) { return with_scale_or_rate(DrawKind::exponential, 0, d.scale, d.rate); }
Given given_of(const Gamma& d) { return with_scale_or_rate(DrawKind::gamma, d.shape, d.scale, d.rate); }
Given given_of(const LogGamma& d) { return with_scale_or_rate(DrawKind::log_gamma, d.shape, d.scale, d.rate); }

template <class Real>
constexpr std::string_view kTypeName = sizeof(Real) == 4 ? "f32" : "f64";

/// The shortest digits, in the precision that the value came in.
std::string shown(double value, bool from_float) {
  return from_float ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{}", value);
}

/// What `value` should have been, if it breaks its rule.
template <class Real>
std::optional<std::string> broken_rule(Rule rule, double value) {
  using F = detail::ScalarFormulas<Real>;
  if (rule == Rule::unused) {
    return std::nullopt;
  }
  if (!std::isfinite(value) || (rule != Rule::finite && !is_positive(value))) {
    return rule == Rule::finite ? "finite" : "positive and finite";
  }
  const Real narrow = rounded<Real>(value);
  if (!std::isfinite(narrow)) {
    return fmt::format("within the range of {}", kTypeName<Real>);
  }
  if (rule == Rule::scale && narrow < F::kSmallestScale) {
    return fmt::format("at least {} in {}", F::kSmallestScale, kTypeName<Real>);
  }
  if (rule == Rule::rate && 1 / narrow < F::kSmallestScale) {
    return fmt::format("at most {:.3g} in {}", 1 / F::kSmallestScale, kTypeName<Real>);
  }
  return std::nullopt;
}

/// A parameter's value, with its index if it came from an array.
struct Culprit {
  double value;
  std::optional<std::uint64_t> index;
};

std::string label(const Role& role, const Culprit& culprit) {
  return culprit.index ? fmt::format("{}[{}]", role.name, *culprit.index) : std::string(role.name);
}

template <class Real>
std::string shown(const Culprit& culprit) {
  return shown(culprit.value, sizeof(Real) == 4 && culprit.index);
}

template <class Real>
void check_alone(const Roles& roles, const Role& role, const Culprit& culprit) {
  if (const auto expected = broken_rule<Real>(role.rule, culprit.value)) {
    fail("{}: {} must be {}, got {}", roles.operation, label(role, culprit), *expected, shown<Real>(culprit));
  }
}

/// Says why the sampler refused these two.
template <class Real>
[[noreturn]] void explain(DrawKind kind, bool by_rate, const Culprit& first, const Culprit& second) {
  const Roles roles = roles_of(kind, by_rate);
  check_alone<Real>(roles, roles.first, first);
  check_alone<Real>(roles, roles.second, second);
  std::string got = fmt::format("{} = {}", label(roles.second, second), shown<Real>(second));
  if (roles.first.rule != Rule::unused) {
    got = fmt::format("{} = {} and {}", label(roles.first, first), shown<Real>(first), got);
  }
  if (kind == DrawKind::uniform && first.value >= second.value) {
    fail("uniform: low must be below high, got {}", got);
  }
  if (kind == DrawKind::uniform) {
    fail("uniform: high - low must be finite and at least {} in {}, got {}",
         detail::ScalarFormulas<Real>::kSmallestScale, kTypeName<Real>, got);
  }
  fail("{}: the largest possible value must be within the range of {}, got {}", roles.operation, kTypeName<Real>, got);
}

// A fault's operation is the kind of draw and these flags.
constexpr std::uint32_t kKindBits = 0xff;
constexpr std::uint32_t kFirstIsArray = 1U << 8;
constexpr std::uint32_t kSecondIsArray = 1U << 9;
constexpr std::uint32_t kByRate = 1U << 10;

template <class Real>
[[noreturn]] void raise(const runtime::Fault& fault) {
  const auto index_if = [&](std::uint32_t flag) {
    return (fault.operation & flag) != 0 ? std::optional(fault.index) : std::nullopt;
  };
  explain<Real>(static_cast<DrawKind>(fault.operation & kKindBits), (fault.operation & kByRate) != 0,
                {.value = fault.first_value, .index = index_if(kFirstIsArray)},
                {.value = fault.second_value, .index = index_if(kSecondIsArray)});
}

template <class Real>
bool overlap(Span<const Real> a, Span<const Real> b) {
  return !a.empty() && std::less<>{}(a.data(), b.data() + b.size()) && std::less<>{}(b.data(), a.data() + a.size());
}

template <class Real>
Operand<Real> checked_operand(const Roles& roles, const Role& role, const Parameter& parameter, Span<Real> out) {
  if (const auto* const number = std::get_if<double>(&parameter.value())) {
    check_alone<Real>(roles, role, {.value = *number, .index = std::nullopt});
    return {.scalar = rounded<Real>(*number), .array = nullptr};
  }
  if (!is_given(parameter)) {
    fail("{}: {} must be given", roles.operation, role.name);
  }
  const auto* const array = std::get_if<Span<const Real>>(&parameter.value());
  if (array == nullptr) {
    fail("{}: the array {} must be {} like the output, got {}", roles.operation, role.name, kTypeName<Real>,
         sizeof(Real) == 4 ? "f64" : "f32");
  }
  if (array->size() != out.size()) {
    fail("{}: the array {} must have the output's {} elements, got {}", roles.operation, role.name, out.size(),
         array->size());
  }
  if (!array->device().shares_memory_with(out.device())) {
    fail("{}: the array {} must be on {} like the output, got {}", roles.operation, role.name, out.device().name(),
         array->device().name());
  }
  if (overlap<Real>(*array, out)) {
    fail("{}: the array {} must not overlap the output, since retries read it again", roles.operation, role.name);
  }
  return {.scalar = 1, .array = array->data()};
}

}  // namespace

std::string_view name_of(DrawKind kind) { return roles_of(kind, false).operation; }

template <class Real>
Request<Real> checked_request(Span<Real> out, const RealDistribution& distribution) {
  const Given given = std::visit([](const auto& alternative) { return given_of(alternative); }, distribution);
  const Roles roles = roles_of(given.kind, given.by_rate);
  Operands<Real> operands{.first = checked_operand(roles, roles.first, given.first, out),
                          .second = checked_operand(roles, roles.second, given.second, out),
                          .second_is_rate = false,
                          .fault = {}};
  const bool all_numbers =
      std::holds_alternative<double>(given.first.value()) && std::holds_alternative<double>(given.second.value());
  if (!all_numbers) {
    operands.second_is_rate = given.by_rate;
    operands.fault.raise = raise<Real>;
    operands.fault.operation = static_cast<std::uint32_t>(given.kind) | (given.by_rate ? kByRate : 0) |
                               (operands.first.array != nullptr ? kFirstIsArray : 0) |
                               (operands.second.array != nullptr ? kSecondIsArray : 0);
    return {.kind = given.kind, .draws = {}, .operands = operands};
  }

  if (given.by_rate) {
    operands.second.scalar = detail::div(Real{1}, operands.second.scalar);
  }
  const bool valid = with_sampler(given.kind, [&]<class Sampler>(Sampler) {
    return Sampler::template valid<detail::ScalarFormulas<Real>>(parameters_of(operands, 0));
  });
  if (!valid) {
    explain<Real>(given.kind, given.by_rate, {.value = std::get<double>(given.first.value()), .index = std::nullopt},
                  {.value = std::get<double>(given.second.value()), .index = std::nullopt});
  }
  return {.kind = given.kind, .draws = {}, .operands = operands};
}

template Request<float> checked_request(Span<float>, const RealDistribution&);
template Request<double> checked_request(Span<double>, const RealDistribution&);

}  // namespace warpdice::random
