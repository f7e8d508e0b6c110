// A sampler's parameters as the back ends read them: numbers, or arrays with an element for each value.
#pragma once

#include <cstdint>

#include "runtime/fault.hpp"
#include "warpdice/kernel/detail/draw.hpp"

namespace warpdice::random {

enum class Element : std::uint8_t { f32, f64, i32, i64 };

constexpr std::size_t size_of(Element element) { return element == Element::f32 || element == Element::i32 ? 4 : 8; }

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

template <class F>
WARPDICE_FUNCTION typename F::Real transformed(Transform transform, typename F::Real given) {
  using detail::div;
  return transform == Transform::none         ? given
         : transform == Transform::reciprocal ? div(F::real(1), given)
                                              : F::chisquare_shape(given);
}

/// Unless AnyType, an array has the type T. The loads of all the elements are in flight together.
template <bool AnyType, class T, unsigned Count>
WARPDICE_FUNCTION detail::Few<T, Count> elements_of(const Operand<T>& operand,
                                                    const detail::Few<std::uint64_t, Count>& elements) {
  detail::Few<T, Count> values{};
  const auto load_as = [&]<class Stored>(Stored) {
    WARPDICE_UNROLL
    for (unsigned k = 0; k < Count; ++k) {
      values.item[k] = static_cast<T>(static_cast<const Stored*>(operand.array)[elements.item[k]]);
    }
  };
  if (operand.array == nullptr) {
    WARPDICE_UNROLL
    for (T& value : values.item) {
      value = operand.scalar;
    }
  } else if (AnyType && operand.element == Element::f32) {
    load_as(float{});
  } else if (AnyType && operand.element == Element::i32) {
    load_as(std::int32_t{});
  } else if (AnyType && operand.element == Element::i64) {
    load_as(std::int64_t{});
  } else {
    load_as(T{});
  }
  return values;
}

template <bool AnyType, class T>
WARPDICE_FUNCTION T element_of(const Operand<T>& operand, std::uint64_t element) {
  return elements_of<AnyType>(operand, detail::Few<std::uint64_t, 1>{{element}}).item[0];
}

/// The parameters of some elements, as the sampler takes them.
template <class Sampler, class Real, unsigned Count>
WARPDICE_FUNCTION auto parameters_of(const Operands<Real>& operands,
                                     const detail::Few<std::uint64_t, Count>& elements) {
  detail::Few<Real, Count> values[kMostOperands];
  WARPDICE_UNROLL
  for (int k = 0; k < kMostOperands; ++k) {
    Operand<Real> operand = operands.item[k];
    operand.array = k < Sampler::kParameters ? operand.array : nullptr;
    values[k] = elements_of<Sampler::kIsWhole>(operand, elements);
    if (Sampler::kTakesTransforms && k < Sampler::kParameters && operand.transform != Transform::none) {
      WARPDICE_UNROLL
      for (Real& value : values[k].item) {
        value = transformed<detail::ScalarFormulas<Real>>(operand.transform, value);
      }
    }
  }
  detail::Few<detail::Parameters<Real>, Count> parameters{};
  WARPDICE_UNROLL
  for (unsigned k = 0; k < Count; ++k) {
    parameters.item[k] = {values[0].item[k], values[1].item[k], values[2].item[k], values[3].item[k]};
  }
  return parameters;
}

struct IntegerEnds {
  std::int64_t low, high;
};

template <class Sampler, unsigned Count>
WARPDICE_FUNCTION auto parameters_of(const IntegerOperands& operands,
                                     const detail::Few<std::uint64_t, Count>& elements) {
  const auto lows = elements_of<true>(operands.low, elements);
  const auto highs = elements_of<true>(operands.high, elements);
  detail::Few<IntegerEnds, Count> ends{};
  WARPDICE_UNROLL
  for (unsigned k = 0; k < Count; ++k) {
    ends.item[k] = {lows.item[k], highs.item[k]};
  }
  return ends;
}

template <class Sampler, class AnyOperands>
WARPDICE_FUNCTION auto parameters_of(const AnyOperands& operands, std::uint64_t element) {
  return parameters_of<Sampler>(operands, detail::Few<std::uint64_t, 1>{{element}}).item[0];
}

template <class Sampler, class Real>
struct ElementSetup {
  detail::Setup<Sampler, Real> setup;
  bool valid;
};

template <class Sampler, class Real>
WARPDICE_FUNCTION ElementSetup<Sampler, Real> setup_for(const Operands<Real>& /*operands*/,
                                                        const detail::Parameters<Real>& parameters) {
  using F = detail::ScalarFormulas<Real>;
  return {Sampler::template setup<F>(parameters), Sampler::template valid<F>(parameters)};
}

template <class Sampler>
WARPDICE_FUNCTION ElementSetup<Sampler, double> setup_for(const IntegerOperands& operands, IntegerEnds ends) {
  return {detail::integers_setup(ends.low, ends.high, operands.endpoint),
          detail::integers_valid(ends.low, ends.high, operands.endpoint, operands.least, operands.most)};
}

template <class Sampler, class AnyOperands>
WARPDICE_FUNCTION auto element_setup(const AnyOperands& operands, std::uint64_t element) {
  return setup_for<Sampler>(operands, parameters_of<Sampler>(operands, element));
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
