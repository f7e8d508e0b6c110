// The checks of the distributions of single integers that have no file in kernel/distributions/.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "random/describe_sampler.hpp"
#include "random/output.hpp"
#include "random/parameters.hpp"
#include "runtime/fail.hpp"

namespace warpdice::random {
namespace {

using Wide = __int128_t;

constexpr SamplerInfo kWords = describe_sampler<detail::WordsSampler>();
constexpr SamplerInfo kIntegers = describe_sampler<detail::IntegersSampler>();
constexpr SamplerInfo kCategorical = describe_sampler<detail::CategoricalSampler>();

Wide integer_of(std::string_view name, const Parameter& parameter) {
  check_given("integers", name, parameter);
  if (const auto* const number = std::get_if<std::int64_t>(&parameter.value())) {
    return *number;
  }
  if (const auto* const number = std::get_if<std::uint64_t>(&parameter.value())) {
    return *number;
  }
  const double number = number_of(parameter);
  if (number != std::floor(number) || std::abs(number) > 0x1p64) {
    fail("integers: {} must be an integer of at most 64 bits, got {}", name, number);
  }
  return static_cast<Wide>(number);
}

void check_range(Wide low, Wide high, bool endpoint, DType dtype, std::string_view where) {
  const IntegerLimits limits = limits_of(dtype);
  const Wide last = endpoint ? high : high - 1;
  if (last < low) {
    // Programs that come from NumPy may look for its words for this.
    const char* const relation =
        low == 0 ? (endpoint ? "high < 0" : "high <= 0") : (endpoint ? "low > high" : "low >= high");
    fail("integers: low must be {} high, got {} and {}{}; with {} the range is empty", endpoint ? "at most" : "below",
         low, high, where, relation);
  }
  if (low < limits.min || last > limits.max) {
    fail("integers: the output's type holds {} to {}, got values from {} to {}{}", limits.min, limits.max, low, last,
         where);
  }
}

/// The fault's flags are the output's DType.
void explain_range(const runtime::Fault& fault) {
  const auto given = [&](int k) { return std::bit_cast<std::int64_t>(fault.values[k]); };
  check_range(given(0), given(1), given(2) != 0, static_cast<DType>(fault.flags),
              fmt::format(" at element {}", fault.index));
}

void set_end(CheckedElements& fill, int operand, std::string_view name, const Parameter& end, const ArrayView& out) {
  if (const ConstArrayView* const array = end.array()) {
    if (is_floating(array->dtype()) || array->dtype() == DType::u64) {
      fail("integers: the array {} must be of an integer type that i64 holds, got {}", name, to_string(array->dtype()));
    }
    fill.set_array(operand, name, *array, out);
    return;
  }
  const Wide number = integer_of(name, end);
  if (number != static_cast<std::int64_t>(number)) {
    fail("integers: beside an array, {} must be within the range of i64, got {}", name, number);
  }
  fill.request.operands[operand].number.i64 = static_cast<std::int64_t>(number);
}

template <class Sampler>
void set_setup(ElementRequest& request, const typename Sampler::Setup& setup) {
  request.setup = bytes_of(setup);
  request.has_shortcut = Sampler::has_fast_path(setup);
}

}  // namespace

CheckedElements checked(const ArrayView& out, const Integers& distribution) {
  const auto& [low, high, endpoint] = distribution;
  check_integer_output("integers", out.dtype(), 0);
  CheckedElements fill("integers", kIntegers, out.dtype());
  ElementRequest& request = fill.request;
  if (low.array() != nullptr || high.array() != nullptr) {
    set_end(fill, 0, "low", low, out);
    set_end(fill, 1, "high", high, out);
    request.operands[2].number.i64 = endpoint ? 1 : 0;
    const IntegerLimits limits = limits_of(out.dtype());
    request.target.min = static_cast<std::int64_t>(limits.min);
    request.target.max = static_cast<std::int64_t>(std::min(limits.max, limits_of(DType::i64).max));
    request.fault.raise = explain_range;
    request.fault.flags = runtime::code_of(out.dtype());
    return fill;
  }
  const Wide first = integer_of("low", low);
  const Wide end = integer_of("high", high);
  if (out.size() > 0) {
    check_range(first, end, endpoint, out.dtype(), "");
  }
  set_setup<detail::IntegersSampler>(
      request, {static_cast<std::uint64_t>(first), static_cast<std::uint64_t>(end - first - (endpoint ? 0 : 1))});
  return fill;
}

CheckedElements checked(const ArrayView& out, const Categorical& distribution) {
  check_device("categorical", "the distribution", distribution.device(), out.device());
  check_integer_output("categorical", out.dtype(), distribution.size() - 1);
  CheckedElements fill("categorical", kCategorical, out.dtype());
  set_setup<detail::CategoricalSampler>(fill.request, setup_of(distribution.view()));
  return fill;
}

CheckedElements checked(const ArrayView& out, Bits /*distribution*/) {
  if (out.dtype() != DType::u32) {
    fail("bits: the output must be u32, got {}", to_string(out.dtype()));
  }
  return {"bits", kWords, out.dtype()};
}

}  // namespace warpdice::random
