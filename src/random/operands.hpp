// A fill of single values, as the back ends receive it, and how they read its parameters.
#pragma once

#include <cstdint>

#include "random/draws.hpp"
#include "runtime/arrays/elements.hpp"
#include "runtime/fault.hpp"
#include "warpdice/kernel/detail/prepared.hpp"

namespace warpdice::detail {

/// Raw words. They use the seed itself as the key, and so are no sampler's draws; this only lets the drivers for
/// strided outputs serve them too.
struct WordsSampler : SamplerTraits<DrawKind{}, true, Method::direct, 0, 1> {};  // NOLINT: words have no id

}  // namespace warpdice::detail

namespace warpdice::random {

struct SamplerInfo;

inline constexpr int kMaxParameters = 4;

/// The rows of a fill's Layout. kIndex gives the draw, and kPlace the element's number in error messages.
enum LayoutRow : std::uint8_t { kOut, kIndex, kPlace, kSeeds, kStreams, kOffsets, kFirstParameter };
static_assert(kFirstParameter + kMaxParameters == runtime::kMaxArrays);

/// The type in which a sampler takes its parameters. An integer sampler has double as its Real.
template <class Sampler, class Real>
using InputOf = std::conditional_t<std::is_same_v<Sampler, detail::IntegersSampler>, std::int64_t, Real>;

template <class Input>
using Inputs = detail::FixedArray<Input, kMaxParameters>;

/// A parameter in the sampler's input type.
union Number {
  std::int64_t i64;
  double f64;
  float f32;
};

template <class Input>
WARPDICE_FUNCTION Input as(Number number) {
  if constexpr (std::is_same_v<Input, float>) {
    return number.f32;
  } else if constexpr (std::is_same_v<Input, double>) {
    return number.f64;
  } else {
    return number.i64;
  }
}

WARPDICE_FUNCTION Number number_from(std::int64_t value) { return {.i64 = value}; }
WARPDICE_FUNCTION Number number_from(double value) { return {.f64 = value}; }
WARPDICE_FUNCTION Number number_from(float value) { return {.f32 = value}; }

/// A parameter: the array if there is one, or else the number.
struct Operand {
  Number number;
  const void* array;
  DType dtype;
  /// Whether the sampler takes 1 over each of the array's elements.
  bool is_reciprocal;
};

/// What the validity of parameters may depend on.
struct Target {
  DType dtype;
  /// The limits of an integer type, within those of i64.
  std::int64_t min, max;
};

/// An end of the support is fixed, unless a parameter gives it.
struct SupportRule {
  runtime::Support fixed;
  /// The parameter's number, or -1.
  int low_from, high_from;
};

/// Room for the setup of any sampler.
struct SetupBytes {
  alignas(8) unsigned char bytes[160];
  std::uint32_t size;
};

/// Says which draw each element of a layout is, where that takes more than a seed, a stream and an offset.
struct Places {
  runtime::Layout layout;
  /// Null, or arrays that replace the seed and the stream, and that add to the offset.
  const std::uint64_t *seeds, *streams, *offsets;
};

struct ElementRequest {
  const SamplerInfo* sampler;
  Draws<void> draws;
  Target target;
  /// For half precision only. An end comes from a parameter only if that is an array.
  SupportRule support;
  /// Integers has its `endpoint` as the third.
  Operand operands[kMaxParameters];
  bool has_arrays;
  /// Null, or arrays that replace the seed and the stream, and that add to the offset.
  const std::uint64_t *seeds, *streams, *offsets;
  runtime::Layout layout;
  /// The report of a bad element. Its index is that of the layout's first, and it has the values of the numbers.
  runtime::Fault fault;
  /// These two are valid unless there are arrays. The shortcut of a pick is its fast path.
  SetupBytes setup;
  bool has_shortcut;
};

inline bool has_key_arrays(const ElementRequest& request) {
  return request.seeds != nullptr || request.streams != nullptr || request.offsets != nullptr;
}

/// Whether consecutive draws of one seed and stream go to consecutive elements.
inline bool is_contiguous(const ElementRequest& request) {
  const runtime::Layout& layout = request.layout;
  return layout.rank == 1 && layout.stride[kOut][0] == 1 && layout.stride[kIndex][0] == 1 && !has_key_arrays(request) &&
         !has_device_key(request.draws);
}

/// Whether the fastest axis has consecutive draws of one seed and stream. Such a stretch is called a run.
inline bool has_runs(const Places& places) {
  const auto& stride = places.layout.stride;
  const auto is_fixed = [&](const std::uint64_t* keys, LayoutRow row) {
    return keys == nullptr || stride[row][0] == 0;
  };
  return stride[kIndex][0] == 1 && is_fixed(places.seeds, kSeeds) && is_fixed(places.streams, kStreams) &&
         is_fixed(places.offsets, kOffsets);
}

inline Places places_of(const ElementRequest& request) {
  return {request.layout, request.seeds, request.streams, request.offsets};
}

template <class Setup>
SetupBytes bytes_of(const Setup& setup) {
  SetupBytes bytes{.bytes = {}, .size = sizeof setup};
  static_assert(sizeof setup <= sizeof bytes.bytes);
  __builtin_memcpy(bytes.bytes, &setup, sizeof setup);
  return bytes;
}

template <class Setup>
WARPDICE_FUNCTION Setup setup_in(const SetupBytes& given) {
  Setup setup;
  __builtin_memcpy(&setup, given.bytes, sizeof setup);
  return setup;
}

/// One element's parameters, as they were given.
template <class Input>
WARPDICE_FUNCTION Inputs<Input> given_at(const ElementRequest& request, const runtime::Offsets& at, int count) {
  Inputs<Input> inputs{};
  WARPDICE_UNROLL
  for (int k = 0; k < kMaxParameters; ++k) {
    const Operand& operand = request.operands[k];
    inputs.item[k] = k < count && operand.array != nullptr
                         ? runtime::load_as<Input>(operand.array, operand.dtype, at.of[kFirstParameter + k])
                         : as<Input>(operand.number);
  }
  return inputs;
}

/// From an array's element to what the sampler takes.
template <class Input>
WARPDICE_FUNCTION Input taken(const Operand& operand, Input given) {
  if constexpr (detail::kIsReal<Input>) {
    if (operand.is_reciprocal) {
      return detail::div(Input{1}, given);
    }
  }
  return given;
}

template <class Sampler, class Real>
struct ElementSetup {
  detail::Setup<Sampler, Real> setup;
  bool valid;
};

template <class Sampler, class Real>
WARPDICE_FUNCTION ElementSetup<Sampler, Real> setup_for(const Inputs<InputOf<Sampler, Real>>& inputs,
                                                        const Target& target) {
  const auto& given = inputs.item;
  if constexpr (std::is_same_v<Sampler, detail::IntegersSampler>) {
    return {detail::integers_setup(given[0], given[1], given[2] != 0),
            detail::integers_valid(given[0], given[1], given[2] != 0, target.min, target.max)};
  } else {
    using F = detail::ScalarFormulas<Real>;
    const detail::Parameters<Real> parameters{given[0], given[1], given[2], given[3]};
    return {Sampler::template setup<F>(parameters),
            detail::takes_parameters<Sampler, F>(parameters, target.dtype == DType::i32)};
  }
}

WARPDICE_FUNCTION bool has_varying_support(const ElementRequest& request) {
  return request.support.low_from >= 0 || request.support.high_from >= 0;
}

WARPDICE_FUNCTION runtime::Support support_at(const ElementRequest& request, std::uint64_t element) {
  const SupportRule& rule = request.support;
  runtime::Support support = rule.fixed;
  if (has_varying_support(request)) {
    const Inputs<float> given = given_at<float>(request, runtime::locate(&request.layout, 0, element), kMaxParameters);
    WARPDICE_UNROLL
    for (int k = 0; k < kMaxParameters; ++k) {
      support.low = k == rule.low_from ? given.item[k] : support.low;
      support.high = k == rule.high_from ? given.item[k] : support.high;
    }
  }
  return support;
}

/// Stores an element of a half-precision output. Stores NaN and returns false if the type cannot hold its support.
WARPDICE_FUNCTION bool store_half(const ElementRequest& request, std::uint64_t element, std::uint64_t offset,
                                  float value) {
  const std::uint32_t dtype = runtime::code_of(request.target.dtype);
  const runtime::Support support = support_at(request, element);
  const bool is_covered = !has_varying_support(request) || runtime::half_covers(dtype, support);
  runtime::store_bits(request.draws.out, dtype, offset,
                      runtime::to_half_within(is_covered ? value : detail::no_value<float>(), dtype, support));
  return is_covered;
}

/// The ends of Integers are reported by their bits, since a double cannot hold them all.
template <class Input>
WARPDICE_FUNCTION runtime::Fault fault_at(const ElementRequest& request, std::uint64_t element) {
  const runtime::Offsets at = runtime::locate(&request.layout, 0, element);
  const Inputs<Input> given = given_at<Input>(request, at, kMaxParameters);
  runtime::Fault fault = request.fault;
  fault.index += at.of[kPlace];
  WARPDICE_UNROLL
  for (int k = 0; k < kMaxParameters; ++k) {
    if constexpr (detail::kIsReal<Input>) {
      fault.values[k] = request.operands[k].array != nullptr ? given.item[k] : fault.values[k];
    } else {
      fault.values[k] = detail::as_real(static_cast<std::uint64_t>(given.item[k]));
    }
  }
  return fault;
}

}  // namespace warpdice::random
