// The derivatives of single values: draws what the formula reads, and replaces that by the result.
#include <algorithm>
#include <limits>

#include "random/generated/derivative_rules.hpp"
#include "random/gradients/jobs.hpp"
#include "random/gradients/sums.hpp"
#include "random/output.hpp"
#include "random/parameters.hpp"
#include "runtime/arrays/strided.hpp"
#include "runtime/fail.hpp"
#include "warpdice/gradient.hpp"

namespace warpdice {
namespace {

using random::catalogue, random::CheckedElements, random::DistributionInfo, random::ParameterInfo, random::Operand;
using random::kFirstParameter, random::kMaxParameters, random::kOut;
namespace gradients = random::gradients;

int place_of(const DistributionInfo& info, const Distribution::Scalar& scalar, std::string_view name) {
  const bool by_reciprocal = scalar.parameters[info.parameters.size()].is_given();
  const auto name_of = [&](const ParameterInfo& one) {
    return by_reciprocal && !one.reciprocal.empty() ? one.reciprocal : one.name;
  };
  const auto found = std::ranges::find(info.parameters, name, name_of);
  if (found == info.parameters.end()) {
    fail("derivative: {} was given no parameter '{}'", info.name, name);
  }
  return static_cast<int>(found - info.parameters.begin());
}

Distribution standardised(const DistributionInfo& info, Distribution::Scalar scalar, const gradients::Rule& rule) {
  for (std::size_t k = 0; k < info.parameters.size(); ++k) {
    if (const std::optional<double> standard = rule.standard[k]) {
      scalar.parameters[k] = *standard;
      if (!info.parameters[k].reciprocal.empty()) {
        scalar.parameters[info.parameters.size()] = {};
      }
    }
  }
  const bool has_reciprocal = scalar.parameters[info.parameters.size()].is_given();
  return {scalar.id, std::span(scalar.parameters).first(info.parameters.size() + (has_reciprocal ? 1 : 0))};
}

}  // namespace

void derivative(const ArrayView& out, const Distribution& distribution, std::string_view parameter,
                const DrawIndex& index) {
  gradients::check_output("derivative", out);
  const auto* const scalar = std::get_if<Distribution::Scalar>(&distribution.value());
  const gradients::Rule* const rule = scalar != nullptr ? gradients::rule_of(scalar->id) : nullptr;
  if (rule == nullptr) {
    fail("derivative: the distribution must be a continuous one of single values");
  }
  const DistributionInfo& info = catalogue()[static_cast<std::size_t>(scalar->id)];
  const int place = place_of(info, *scalar, parameter);
  const CheckedElements given = random::checked(out, *scalar);
  if (out.size() == 0) {
    return;
  }
  const gradients::Reads reads = rule->reads[place];
  if (reads != gradients::Reads::nothing) {
    fill(out, reads == gradients::Reads::value ? distribution : standardised(info, *scalar, *rule), index);
  }
  gradients::DerivativeJob job{.layout = {},
                               .out = {},
                               .id = scalar->id,
                               .parameter = place,
                               .reads_value = reads != gradients::Reads::nothing,
                               .operands = {}};
  runtime::Axes axes(out.shape());
  axes.set_strides(kOut, out.strides());
  for (std::size_t k = 0; k < info.parameters.size(); ++k) {
    job.operands[k] = given.request.operands[k];
    job.operands[k].number.f64 = given.request.fault.values[k];
    job.operands[k].is_reciprocal =
        !info.parameters[k].reciprocal.empty() && scalar->parameters[info.parameters.size()].is_given();
    if (job.operands[k].array != nullptr) {
      axes.set_strides(kFirstParameter + k, given.strides[k]);
    }
  }
  axes.simplify(kOut);
  axes.for_each_layout(runtime::kMaxAxes, std::numeric_limits<std::uint64_t>::max(),
                       [&](const runtime::Layout& layout, const runtime::Offsets& start, std::uint64_t count) {
                         gradients::DerivativeJob piece = job;
                         piece.layout = layout;
                         piece.out = {runtime::advanced(out.data(), out.dtype(), start.of[kOut]), out.dtype()};
                         for (std::size_t k = 0; k < kMaxParameters; ++k) {
                           Operand& operand = piece.operands[k];
                           operand.array =
                               runtime::advanced(operand.array, operand.dtype, start.of[kFirstParameter + k]);
                         }
                         gradients::run(out.device(), piece, count, 128);
                       });
}

}  // namespace warpdice
