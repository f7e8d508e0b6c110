// The run-time table of distributions, which the checks, the command, Python, the tests and the benchmark loop over.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "random/operands.hpp"
#include "random/samplers.hpp"
#include "random/tables/count_table.hpp"
#include "warpdice/distribution.hpp"

namespace warpdice::random {

/// What the OpenCL driver needs to know of a sampler, or of its shortcut.
struct SamplerTraits {
  int sub_draws;
  bool rejects;
  detail::Costs costs;
};

struct SamplerInfo {
  SamplerNumber number;
  detail::DrawKind kind;
  bool is_integer, is_pick, is_compound, is_wide;
  int parameters;
  SamplerTraits traits, shortcut_traits;

  /// Whether it takes these parameters. For Integers they are i64, and for others f32 or f64.
  bool (*takes)(const Number (&parameters)[kMaxParameters], const Target& target);
  /// Works out the request's setup from its numbers.
  void (*prepare)(ElementRequest& request);
  /// Null, unless a table can stand in for the sampler's search.
  CountSearch (*search)(const SetupBytes& setup);
};

/// What a parameter must be on its own. docs/adding-a-distribution.md describes each.
enum class Domain : std::uint8_t { finite, extended, positive, scale, range, count };

/// Where a sampler divides or takes a square root, which some OpenCL devices cannot round correctly.
enum class Divides : std::uint8_t { always, in_setup, never };

struct ParameterInfo {
  std::string_view name;
  /// The name under which it may be given as its reciprocal, or empty.
  std::string_view reciprocal;
  std::string_view doc;
  std::optional<double> fallback;
  Domain domain;
  /// For outputs of 32 and of 64 bits.
  double min[2], max[2];
  /// Whether it may also be zero, which gives a constant.
  bool takes_zero;
  /// Whether the command reads it as a count, such as 2^20, although it may be a fraction.
  bool is_like_count;
};

struct DistributionInfo {
  DistributionId id;
  std::string_view name;
  std::string_view summary;
  std::vector<ParameterInfo> parameters;
  /// What is wrong if each parameter is fine on its own and the sampler still refuses them.
  std::string_view constraint;
  SupportRule support;
  Divides divides;
  SamplerInfo sampler;
  std::vector<std::vector<double>> test_cases;
  std::vector<std::vector<double>> benchmark;
};

/// In the order of DistributionId. It is never destroyed, so that faults can point into it.
std::span<const DistributionInfo> catalogue();

/// Returns null if no distribution has that name.
const DistributionInfo* find_distribution(std::string_view name);

/// Returns null for the samplers of Bits, Integers and Categorical.
const DistributionInfo* distribution_of(const SamplerInfo& sampler);

/// Whether the sampler works in f32, which real samplers do for every output but f64.
inline bool works_in_f32(const SamplerInfo& sampler, DType output) {
  return !sampler.is_integer && output != DType::f64;
}

/// Calls visit(Input{}) with the type of the sampler's parameters.
template <class Visitor>
auto with_input_type(const ElementRequest& request, const Visitor& visit) {
  if (request.sampler->number == kIntegersSampler) {
    return visit(std::int64_t{});
  }
  return works_in_f32(*request.sampler, request.target.dtype) ? visit(float{}) : visit(double{});
}

}  // namespace warpdice::random
