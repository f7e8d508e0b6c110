// The distributions of whole numbers: which sampler each is, and the rules of its parameters.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "random/checks.hpp"
#include "random/parameters.hpp"
#include "runtime/fail.hpp"

namespace warpdice::random {
namespace {

using detail::DrawKind;

/// Holds every value of every output type, and one more.
using Whole = __int128_t;

struct Limits {
  Whole least, most;
};

Limits limits_of(unsigned width, bool is_signed) {
  const Whole values = Whole{1} << (8 * width);
  return is_signed ? Limits{-values / 2, values / 2 - 1} : Limits{0, values - 1};
}

Whole whole_number(std::string_view name, const Parameter& parameter) {
  if (const auto* const number = std::get_if<std::int64_t>(&parameter.value())) {
    return *number;
  }
  if (const auto* const number = std::get_if<std::uint64_t>(&parameter.value())) {
    return *number;
  }
  const double number = number_of(parameter);
  if (number != std::floor(number) || std::abs(number) > 0x1p64) {
    fail("integers: {} must be a whole number of at most 64 bits, got {}", name, number);
  }
  return static_cast<Whole>(number);
}

// The flags of a fault of Integers, below the output's width.
constexpr std::uint32_t kHasEndpoint = 1;
constexpr std::uint32_t kIsSigned = 2;
constexpr std::uint32_t kWidthUnit = 4;

void check_range(Whole low, Whole high, std::uint32_t flags, std::string_view where) {
  const bool endpoint = (flags & kHasEndpoint) != 0;
  const Limits limits = limits_of(flags / kWidthUnit, (flags & kIsSigned) != 0);
  const Whole last = endpoint ? high : high - 1;
  if (last < low) {
    fail("integers: low must be {} high, got {} and {}{}", endpoint ? "at most" : "below", low, high, where);
  }
  if (low < limits.least || last > limits.most) {
    fail("integers: the output's type holds {} to {}, got values from {} to {}{}", limits.least, limits.most, low, last,
         where);
  }
}

void raise_for_range(const runtime::Fault& fault) {
  check_range(std::bit_cast<std::int64_t>(fault.values[0]), std::bit_cast<std::int64_t>(fault.values[1]), fault.flags,
              fmt::format(" at element {}", fault.index));
}

class Checker {
 public:
  explicit Checker(const IntegerSpan& out) : span_(out), out_(out) {}

  Checked operator()(const Integers& d) const {
    const std::uint32_t flags =
        span_.width() * kWidthUnit + (span_.is_signed() ? kIsSigned : 0) + (d.endpoint ? kHasEndpoint : 0);
    const bool low_is_array = array_of("integers", "low", d.low).has_value();
    if (array_of("integers", "high", d.high) || low_is_array) {
      const Limits limits = limits_of(span_.width(), span_.is_signed());
      const IntegerOperands operands{
          .low = end_operand("low", d.low),
          .high = end_operand("high", d.high),
          .endpoint = d.endpoint,
          .least = static_cast<std::int64_t>(limits.least),
          .most = static_cast<std::int64_t>(std::min(limits.most, limits_of(8, true).most)),
          .fault = {.raise = raise_for_range, .context = nullptr, .flags = flags, .index = 0, .values = {}}};
      return {"integers", IntegerArraysRequest{elementwise(), operands}};
    }
    const Whole low = whole_number("low", d.low);
    const Whole high = whole_number("high", d.high);
    check_range(low, high, flags, "");
    const detail::IntegersSetup setup{static_cast<std::uint64_t>(low),
                                      static_cast<std::uint64_t>(high - low - (d.endpoint ? 0 : 1))};
    return {"integers", PickRequest<detail::IntegersSampler>{elementwise(), setup}};
  }

  Checked operator()(const Bernoulli& d) const {
    static constexpr Form kForm{"bernoulli", DrawKind::bernoulli, {Role{"p", Rule::chance}}};
    return {kForm.operation, CountRequest{elementwise(), kForm.kind, checked_operands<double>(kForm, {d.p}, out_)}};
  }

  Checked operator()(const Poisson& d) const {
    static constexpr Form kForm{"poisson", DrawKind::poisson, {Role{"lam", Rule::poisson_mean}}};
    return counts(kForm, d.lam, {});
  }

  Checked operator()(const Binomial& d) const {
    static constexpr Form kForm{"binomial", DrawKind::binomial, {{{"trials", Rule::trials}, {"p", Rule::chance}}}};
    return counts(kForm, d.trials, d.p);
  }

  Checked operator()(const NegativeBinomial& d) const {
    static constexpr Form kForm{
        "negative_binomial",
        DrawKind::negative_binomial,
        {{{"successes", Rule::scale}, {"p", Rule::some_chance}}},
        "the largest possible Poisson rate must be at most 2.14e9 in i32 and 1e15 in i64, and the type is {0}"};
    return counts(kForm, d.successes, d.p);
  }

  Checked operator()(const Geometric& d) const {
    static constexpr Form kForm{"geometric", DrawKind::geometric, {Role{"p", Rule::geometric_chance}}};
    return counts(kForm, d.p, {});
  }

  Checked operator()(const Categorical& d) const {
    check_device("categorical", "the distribution", d.device(), out_);
    check_holds_below("categorical", d.size());
    return {"categorical", PickRequest<detail::CategoricalSampler>{elementwise(), setup_of(d.view())}};
  }

  Checked operator()(const Permutation& d) const {
    const std::uint64_t rows = rows_of("permutation", out_, d.size);
    check_holds_below("permutation", d.size);
    return {"permutation", PermutationRequest{whole_draws(span_, rows), d.size}};
  }

 private:
  [[nodiscard]] Draws<void> elementwise() const { return whole_draws(span_, span_.size()); }

  [[nodiscard]] Checked counts(const Form& form, const Parameter& first, const Parameter& second) const {
    if (!span_.is_signed() || span_.width() < 4) {
      fail("{}: the output must be i32 or i64, got {}", form.operation, out_.type);
    }
    return {form.operation,
            CountRequest{elementwise(), form.kind,
                         checked_operands<double>(form, {first, second, span_.width() == 4 ? 1 : 0}, out_)}};
  }

  [[nodiscard]] Operand<std::int64_t> end_operand(std::string_view name, const Parameter& parameter) const {
    if (const auto array = array_of("integers", name, parameter)) {
      if (array->type.starts_with('f')) {
        fail("integers: the array {} must be i32 or i64, got {}", name, array->type);
      }
      check_elementwise("integers", name, *array, out_);
      return {.scalar = 0, .array = array->data, .element = array->element(), .transform = Transform::none};
    }
    const Whole number = whole_number(name, parameter);
    if (number != static_cast<std::int64_t>(number)) {
      fail("integers: beside an array, {} must be within the range of i64, got {}", name, number);
    }
    return {.scalar = static_cast<std::int64_t>(number),
            .array = nullptr,
            .element = Element::i64,
            .transform = Transform::none};
  }

  void check_holds_below(std::string_view operation, std::size_t end) const {
    if (const Whole last = end - 1; last > limits_of(span_.width(), span_.is_signed()).most) {
      fail("{}: the output's type must hold {}, got {}", operation, end - 1, out_.type);
    }
  }

  IntegerSpan span_;
  Array out_;
};

}  // namespace

Checked checked(const IntegerSpan& out, const IntegerDistribution& distribution) {
  return std::visit(Checker(out), distribution);
}

}  // namespace warpdice::random
