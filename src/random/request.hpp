// A checked fill, as the back ends receive it.
#pragma once

#include <cstdint>
#include <variant>

#include "random/operands.hpp"
#include "random/strings/letters.hpp"
#include "warpdice/kernel/sobol.hpp"
#include "warpdice/kernel/table_views.hpp"

namespace warpdice::random {

struct WordRequest {
  Draws<std::uint32_t> draws;
};

struct PermutationRequest {
  Draws<void> draws;
  std::uint64_t size;
};

/// Element i of permutation d is moved by draw i of integers from 0 to i, with this seed and with d as the stream.
WARPDICE_FUNCTION std::uint64_t permutation_seed(std::uint64_t seed, std::uint64_t stream) {
  return detail::seed_of_part(seed, detail::DrawKind::permutation, stream);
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
  const std::uint64_t bad =
      first + detail::ScalarFormulas<Real>::first_bad_concentration(request.alpha + first, request.dims);
  fault.index += bad;
  fault.values[0] = request.alpha[bad];
  return fault;
}

/// Moves on to a later one of several covariances, whose factors and orders lie one after another.
template <class Real>
WARPDICE_FUNCTION kernel::MultivariateNormal<Real> table_at(kernel::MultivariateNormal<Real> tables,
                                                            std::uint64_t number) {
  tables.factor += number * (tables.dims * (tables.dims + 1) / 2);
  tables.order += number * tables.dims;
  return tables;
}

template <class Real>
struct NormalVectorRequest {
  Draws<Real> draws;
  kernel::MultivariateNormal<Real> tables;
};

/// Multinomial rows, or multivariate hypergeometric ones if `is_urn`. Each stride is 0 if all rows share that array.
struct CountVectorRequest {
  Draws<void> draws;
  std::uint64_t dims;
  const double* weights;
  std::uint64_t weight_stride;
  /// If this is null, every row has `total`.
  const double* totals;
  double total;
  bool is_urn;
  runtime::Fault fault;
};

/// The fault's values are the row's total, the sum of its weights, and the place and value of its first bad weight.
WARPDICE_FUNCTION runtime::Fault fault_at(const CountVectorRequest& request, std::uint64_t row) {
  using F = detail::ScalarFormulas<double>;
  const double* const weights = request.weights + row * request.weight_stride;
  const std::uint64_t bad = F::first_bad_weight(weights, request.dims, request.is_urn);
  runtime::Fault fault = request.fault;
  fault.index += row;
  fault.values[0] = request.totals != nullptr ? request.totals[row] : request.total;
  fault.values[1] = F::sum_of_weights(weights, 0, request.dims);
  fault.values[2] = bad < request.dims ? static_cast<double>(bad) : -1;
  fault.values[3] = bad < request.dims ? weights[bad] : 0;
  return fault;
}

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
  constexpr std::uint64_t kInGroup = std::uint64_t{detail::kPieceSteps} * detail::kMaxPieceItems;
  return ((request.draws.count * ascii_pieces(request.shape) - 1) / kInGroup + 1) * detail::kMaxPieceItems;
}

using Request = std::variant<WordRequest, PermutationRequest, DirichletRequest<float>, DirichletRequest<double>,
                             NormalVectorRequest<float>, NormalVectorRequest<double>, SobolRequest<float>,
                             SobolRequest<double>, StringRequest, CountVectorRequest>;

/// From these lengths up, a GPU gives each row a block of threads, and not one thread.
inline constexpr std::uint64_t kMinLongDirichlet = 256;
inline constexpr std::uint64_t kMinLongNormalVector = 128;
inline constexpr unsigned kLongRowThreads = 256;

}  // namespace warpdice::random
