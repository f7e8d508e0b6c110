// A checked fill, as the back ends receive it.
#pragma once

#include <cstdint>
#include <variant>

#include "random/operands.hpp"
#include "warpdice/kernel/sobol.hpp"
#include "warpdice/kernel/vectors.hpp"

namespace warpdice::random {

/// Draws `offset` to `offset + count` of a seed and stream, and where they go. T is void for whole numbers.
template <class T>
struct Draws {
  T* out;
  std::uint64_t count;
  std::uint64_t seed = 0;
  std::uint64_t stream = 0;
  std::uint64_t offset = 0;
  /// If not null, the offset is read from this device memory instead, and advanced there.
  std::uint64_t* device_offset = nullptr;
  /// For raw words only, of which a stream has 2^66: bits 64 and 65 of the offset.
  std::uint32_t quarter = 0;
  /// For whole numbers only: the bytes of each.
  std::uint32_t width = 0;
};

/// The number of the Philox block that holds a group of four raw words.
WARPDICE_FUNCTION std::uint64_t block_number(const Draws<std::uint32_t>& draws, std::uint64_t group) {
  return group | (std::uint64_t{draws.quarter} << 62);
}

/// Calls visit(T{}) with the unsigned type of that many bytes.
WARPDICE_ANY_CALLER
template <class Visitor>
WARPDICE_FUNCTION void with_width(std::uint32_t width, const Visitor& visit) {
  if (width == 8) {
    visit(std::uint64_t{});
  } else if (width == 4) {
    visit(std::uint32_t{});
  } else if (width == 2) {
    visit(std::uint16_t{});
  } else {
    visit(std::uint8_t{});
  }
}

struct WordRequest {
  Draws<std::uint32_t> draws;
};

template <class Real, class Out = Real>
struct SamplerRequest {
  Draws<Out> draws;
  detail::DrawKind kind;
  Operands<Real> operands;
};

/// Poisson, binomial, geometric, negative binomial or Bernoulli.
using CountRequest = SamplerRequest<double, void>;

template <class Sampler>
struct PickRequest {
  Draws<void> draws;
  typename Sampler::Setup setup;
};

struct IntegerArraysRequest {
  Draws<void> draws;
  IntegerOperands operands;
};

struct PermutationRequest {
  Draws<void> draws;
  std::uint64_t size;
};

/// Element i of permutation d is moved by draw i of integers from 0 to i, with this seed and with d as the stream.
WARPDICE_FUNCTION std::uint64_t permutation_seed(const Draws<void>& draws) {
  return detail::seed_of_part(draws.seed, detail::DrawKind::permutation, draws.stream);
}

template <class Real>
struct DirichletRequest {
  Draws<Real> draws;
  const Real* alpha;
  std::uint64_t dims;
  /// From one draw's row of alpha to the next: 0 or dims.
  std::uint64_t alpha_stride;
  runtime::Fault fault;
};

/// The first bad element of a draw's row of alpha, or else the row's start: all of it is then zero.
template <class Real>
WARPDICE_FUNCTION runtime::Fault fault_at(const DirichletRequest<Real>& request, std::uint64_t row) {
  runtime::Fault fault = request.fault;
  const std::uint64_t first = row * request.alpha_stride;
  fault.index = first;
  for (std::uint64_t k = first + request.dims; k-- > first;) {
    fault.index = detail::is_concentration(request.alpha[k]) ? fault.index : k;
  }
  fault.values[0] = request.alpha[fault.index];
  return fault;
}

template <class Real>
struct NormalVectorRequest {
  Draws<Real> draws;
  kernel::MultivariateNormal<Real> tables;
};

/// Its draws are points, and have no seed or stream.
template <class Real>
struct SobolRequest {
  Draws<Real> draws;
  detail::SobolTables tables;
  bool as_normals;
};

using Request =
    std::variant<WordRequest, SamplerRequest<float>, SamplerRequest<double>, CountRequest,
                 PickRequest<detail::IntegersSampler>, PickRequest<detail::CategoricalSampler>, IntegerArraysRequest,
                 PermutationRequest, DirichletRequest<float>, DirichletRequest<double>, NormalVectorRequest<float>,
                 NormalVectorRequest<double>, SobolRequest<float>, SobolRequest<double>>;

}  // namespace warpdice::random
