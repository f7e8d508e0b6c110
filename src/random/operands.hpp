// A sampler's parameters as the back ends read them: numbers, or arrays with an element for each value.
#pragma once

#include <cstdint>

#include "runtime/fault.hpp"
#include "warpdice/kernel/detail/draw.hpp"

namespace warpdice::random {

enum class Element : std::uint8_t { f32, f64, i32, i64 };

/// From a parameter as users give it to what the sampler takes.
enum class Transform : std::uint8_t { none, reciprocal, halved_degrees };

/// The array if there is one, or else the scalar.
template <class T>
struct Operand {
  T scalar;
  const void* array;
  Element element;
  Transform transform;
};

inline constexpr int kMostOperands = 4;

template <class Real>
struct Operands {
  Operand<Real> item[kMostOperands];
  /// What to report for a bad element, once its index and values are filled in.
  runtime::Fault fault;
};

/// Those of Integers, where either end is an array.
struct IntegerOperands {
  Operand<std::int64_t> low, high;
  bool endpoint;
  /// Of the output's type.
  std::int64_t least, most;
  runtime::Fault fault;
};

template <class Real>
WARPDICE_FUNCTION bool has_arrays(const Operands<Real>& operands) {
  bool any = false;
  for (const Operand<Real>& operand : operands.item) {
    any = any || operand.array != nullptr;
  }
  return any;
}

/// Unless AnyType, an array has the type T.
template <bool AnyType, class T>
WARPDICE_FUNCTION T element_of(const Operand<T>& operand, std::uint64_t element) {
  if (operand.array == nullptr) {
    return operand.scalar;
  }
  if constexpr (AnyType) {
    if (operand.element == Element::i32) {
      return static_cast<T>(static_cast<const std::int32_t*>(operand.array)[element]);
    }
    if constexpr (detail::RealType<T>) {
      if (operand.element == Element::i64) {
        return static_cast<T>(static_cast<const std::int64_t*>(operand.array)[element]);
      }
      if (operand.element == Element::f32) {
        return static_cast<const float*>(operand.array)[element];
      }
    }
  }
  return static_cast<const T*>(operand.array)[element];
}

template <class F>
WARPDICE_FUNCTION typename F::Real transformed(Transform transform, typename F::Real given) {
  using detail::div;
  return transform == Transform::none         ? given
         : transform == Transform::reciprocal ? div(F::real(1), given)
                                              : F::chisquare_shape(given);
}

/// The parameters of one element, as the sampler takes them.
template <class Sampler, class Real>
WARPDICE_FUNCTION detail::Parameters<Real> parameters_of(const Operands<Real>& operands, std::uint64_t element) {
  Real values[kMostOperands];
  WARPDICE_UNROLL
  for (int k = 0; k < kMostOperands; ++k) {
    const Operand<Real>& operand = operands.item[k];
    values[k] = k < Sampler::kParameters ? element_of<Sampler::kIsWhole>(operand, element) : operand.scalar;
    if constexpr (Sampler::kTakesTransforms) {
      values[k] = k < Sampler::kParameters ? transformed<detail::ScalarFormulas<Real>>(operand.transform, values[k])
                                           : values[k];
    }
  }
  return {values[0], values[1], values[2], values[3]};
}

template <class Sampler, class Real>
struct ElementSetup {
  detail::Setup<Sampler, Real> setup;
  bool valid;
};

template <class Sampler, class Real>
WARPDICE_FUNCTION ElementSetup<Sampler, Real> element_setup(const Operands<Real>& operands, std::uint64_t element) {
  using F = detail::ScalarFormulas<Real>;
  const detail::Parameters<Real> parameters = parameters_of<Sampler>(operands, element);
  return {Sampler::template setup<F>(parameters), Sampler::template valid<F>(parameters)};
}

template <class Sampler>
WARPDICE_FUNCTION ElementSetup<Sampler, double> element_setup(const IntegerOperands& operands, std::uint64_t element) {
  const std::int64_t low = element_of<true>(operands.low, element);
  const std::int64_t high = element_of<true>(operands.high, element);
  const bool is_empty = operands.endpoint ? high < low : high <= low;
  const std::int64_t last = operands.endpoint || is_empty ? high : high - 1;
  return {{static_cast<std::uint64_t>(low), static_cast<std::uint64_t>(last) - static_cast<std::uint64_t>(low)},
          !is_empty && low >= operands.least && last <= operands.most};
}

template <class Sampler, class Real>
WARPDICE_FUNCTION bool element_valid(const Operands<Real>& operands, std::uint64_t element) {
  return Sampler::template valid<detail::ScalarFormulas<Real>>(parameters_of<Sampler>(operands, element));
}

template <class Sampler>
WARPDICE_FUNCTION bool element_valid(const IntegerOperands& operands, std::uint64_t element) {
  return element_setup<Sampler>(operands, element).valid;
}

template <bool AnyType, class Real>
WARPDICE_FUNCTION runtime::Fault fault_at(const Operands<Real>& operands, std::uint64_t element) {
  runtime::Fault fault = operands.fault;
  fault.index = element;
  for (int k = 0; k < kMostOperands; ++k) {
    fault.values[k] = element_of<AnyType>(operands.item[k], element);
  }
  return fault;
}

/// The values have the bits of the two ends.
template <bool AnyType>
WARPDICE_FUNCTION runtime::Fault fault_at(const IntegerOperands& operands, std::uint64_t element) {
  runtime::Fault fault = operands.fault;
  fault.index = element;
  fault.values[0] = detail::as_real(static_cast<std::uint64_t>(element_of<true>(operands.low, element)));
  fault.values[1] = detail::as_real(static_cast<std::uint64_t>(element_of<true>(operands.high, element)));
  return fault;
}

}  // namespace warpdice::random
