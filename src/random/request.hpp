// A checked fill, as the back ends receive it.
#pragma once

#include <cstdint>
#include <variant>

#include "random/operands.hpp"
#include "random/strings/letters.hpp"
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

template <class T>
WARPDICE_FUNCTION std::size_t width_of(const Draws<T>& draws) {
  if constexpr (std::is_void_v<T>) {
    return draws.width;
  } else {
    return sizeof(T);
  }
}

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

template <class Real>
WARPDICE_FUNCTION runtime::Fault fault_at(const DirichletRequest<Real>& request, std::uint64_t row) {
  runtime::Fault fault = request.fault;
  const std::uint64_t first = row * request.alpha_stride;
  fault.index = first + detail::ScalarFormulas<Real>::first_bad_concentration(request.alpha + first, request.dims);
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

/// Its draws are rows. A letter has the bytes of a character of the alphabet.
struct StringRequest {
  Draws<char> draws;
  detail::StringShape shape;
  const std::uint32_t* letters;
};

WARPDICE_FUNCTION detail::StringSource source_of(const StringRequest& request) {
  return {request.draws.seed, request.draws.stream, detail::string_key(request.draws.seed, 0)};
}

/// Whether each piece of a string has a place that is known in advance.
WARPDICE_FUNCTION bool is_made_in_pieces(const StringRequest& request) {
  return request.shape.is_ascii != 0 && request.shape.by_park_miller == 0;
}

/// Whether the rows are whole pieces and nothing else.
WARPDICE_FUNCTION bool is_all_letters(const detail::StringShape& shape) {
  return shape.width == shape.shortest && shape.width % detail::kAsciiPiece == 0;
}

inline bool is_dense(const StringRequest& request) {
  return is_all_letters(request.shape) &&
         reinterpret_cast<std::uintptr_t>(request.draws.out) % detail::kAsciiPiece == 0;
}

/// How many work-items a GPU's groups of any size need for all the pieces.
inline std::uint64_t piece_items(const StringRequest& request) {
  constexpr std::uint64_t kInGroup = std::uint64_t{detail::kPieceSteps} * detail::kMostPieceItems;
  return ((request.draws.count * ascii_pieces(request.shape) - 1) / kInGroup + 1) * detail::kMostPieceItems;
}

using Request =
    std::variant<WordRequest, SamplerRequest<float>, SamplerRequest<double>, CountRequest,
                 PickRequest<detail::IntegersSampler>, PickRequest<detail::CategoricalSampler>, IntegerArraysRequest,
                 PermutationRequest, DirichletRequest<float>, DirichletRequest<double>, NormalVectorRequest<float>,
                 NormalVectorRequest<double>, SobolRequest<float>, SobolRequest<double>, StringRequest>;

}  // namespace warpdice::random
