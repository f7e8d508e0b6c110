// A checked fill, as the back ends receive it.
#pragma once

#include <cstdint>

#include "runtime/fault.hpp"
#include "warpdice/kernel/detail/draw.hpp"

namespace warpdice::random {

/// Draws `offset` to `offset + count` of a seed and stream, and where they go.
template <class T>
struct Draws {
  T* out;
  std::uint64_t count;
  std::uint64_t seed;
  std::uint64_t stream;
  std::uint64_t offset;
  /// If not null, the offset is read from this device memory instead, and advanced there.
  std::uint64_t* device_offset;
  /// For raw words only, of which a stream has 2^66: bits 64 and 65 of the offset.
  std::uint32_t quarter = 0;
};

/// The number of the Philox block that holds a group of four raw words.
WARPDICE_FUNCTION std::uint64_t block_number(const Draws<std::uint32_t>& draws, std::uint64_t group) {
  return group | (std::uint64_t{draws.quarter} << 62);
}

/// One of a sampler's parameters: the array if there is one, or else the scalar.
template <class Real>
struct Operand {
  Real scalar;
  const Real* array;
};

template <class Real>
struct Operands {
  Operand<Real> first;
  Operand<Real> second;
  /// The sampler takes its reciprocal. Only with arrays: otherwise the scalar is the scale already.
  bool second_is_rate;
  /// What to report for a bad element, once its index and values are filled in.
  runtime::Fault fault;
};

template <class Real>
struct Request {
  detail::DrawKind kind;
  Draws<Real> draws;
  Operands<Real> operands;
};

template <class Real>
WARPDICE_FUNCTION bool has_arrays(const Operands<Real>& operands) {
  return operands.first.array != nullptr || operands.second.array != nullptr;
}

template <class Real>
WARPDICE_FUNCTION Real element_of(const Operand<Real>& operand, std::uint64_t element) {
  return operand.array != nullptr ? operand.array[element] : operand.scalar;
}

/// The parameters of one element, as the sampler takes them.
template <class Real>
WARPDICE_FUNCTION detail::Parameters<Real> parameters_of(const Operands<Real>& operands, std::uint64_t element) {
  const Real second = element_of(operands.second, element);
  return {element_of(operands.first, element), operands.second_is_rate ? detail::div(Real{1}, second) : second};
}

template <class Real>
WARPDICE_FUNCTION runtime::Fault fault_at(const Operands<Real>& operands, std::uint64_t element) {
  runtime::Fault fault = operands.fault;
  fault.index = element;
  fault.first_value = element_of(operands.first, element);
  fault.second_value = element_of(operands.second, element);
  return fault;
}

/// Calls visit(sampler) with the type that serves a kind of draw.
template <class Visitor>
auto with_sampler(detail::DrawKind kind, const Visitor& visit) {
  switch (kind) {
    case detail::DrawKind::uniform:
      return visit(detail::UniformSampler{});
    case detail::DrawKind::normal:
      return visit(detail::NormalSampler{});
    case detail::DrawKind::exponential:
      return visit(detail::ExponentialSampler{});
    case detail::DrawKind::gamma:
      return visit(detail::GammaSampler{});
    case detail::DrawKind::log_gamma:
      break;
  }
  return visit(detail::LogGammaSampler{});
}

/// Calls with_arrays(sampler), or with_scalars(sampler) with the cheapest that gives the request's bits.
template <class Real, class WithScalars, class WithArrays>
void with_best_sampler(const Request<Real>& request, const WithScalars& with_scalars, const WithArrays& with_arrays) {
  with_sampler(request.kind, [&]<class Sampler>(Sampler sampler) {
    if (has_arrays(request.operands)) {
      with_arrays(sampler);
      return;
    }
    if constexpr (Sampler::kHasShortcut) {
      using F = detail::ScalarFormulas<Real>;
      if (Sampler::template has_shortcut<F>(Sampler::template setup<F>(parameters_of(request.operands, 0)))) {
        with_scalars(typename Sampler::Shortcut{});
        return;
      }
    }
    with_scalars(sampler);
  });
}

}  // namespace warpdice::random
