// From a sampler's type to its entry in the run-time table.
#pragma once

#include "random/catalogue.hpp"

namespace warpdice::random {

/// Calls visit(Real{}) with the precision that the sampler works in.
template <class Sampler, class Visitor>
auto with_precision(DType output, const Visitor& visit) {
  if constexpr (!Sampler::kIsInteger) {
    if (output != DType::f64) {
      return visit(float{});
    }
  }
  return visit(double{});
}

template <class Sampler, class Real>
ElementSetup<Sampler, Real> setup_of_numbers(const Number (&numbers)[kMaxParameters], const Target& target) {
  using Input = InputOf<Sampler, Real>;
  return setup_for<Sampler, Real>(
      {{as<Input>(numbers[0]), as<Input>(numbers[1]), as<Input>(numbers[2]), as<Input>(numbers[3])}}, target);
}

template <class Sampler>
bool sampler_takes(const Number (&numbers)[kMaxParameters], const Target& target) {
  return with_precision<Sampler>(
      target.dtype, [&]<class Real>(Real) { return setup_of_numbers<Sampler, Real>(numbers, target).valid; });
}

template <class Sampler>
void prepare_sampler(ElementRequest& request) {
  with_precision<Sampler>(request.target.dtype, [&]<class Real>(Real) {
    const auto& [first, second, third, fourth] = request.operands;
    const auto setup =
        setup_of_numbers<Sampler, Real>({first.number, second.number, third.number, fourth.number}, request.target)
            .setup;
    request.setup = bytes_of(setup);
    if constexpr (Sampler::kHasShortcut) {
      request.has_shortcut = Sampler::template has_shortcut<detail::ScalarFormulas<Real>>(setup);
    } else if constexpr (Sampler::kIsPick) {
      request.has_shortcut = Sampler::has_fast_path(setup);
    }
  });
}

template <class Sampler>
CountSearch search_of(const SetupBytes& bytes) {
  using F = detail::ScalarFormulas<double>;
  const auto setup = setup_in<detail::Setup<Sampler, double>>(bytes);
  return {.setup = Sampler::template search<F>(setup), .origin = origin_of<Sampler>(setup)};
}

template <class Sampler>
constexpr SamplerInfo describe_sampler() {
  SamplerInfo info{};  // NOLINT(bugprone-invalid-enum-default-initialization): the kind is set below
  info.number = number_of(Tag<Sampler>{});
  info.kind = Sampler::kKind;
  info.is_integer = Sampler::kIsInteger;
  info.is_pick = Sampler::kIsPick;
  info.is_compound = Sampler::kIsCompound;
  info.is_wide = Sampler::kIsWide;
  info.parameters = Sampler::kParameters;
  info.traits = {Sampler::kSubDraws, Sampler::kRejects, Sampler::kCosts};
  if constexpr (Sampler::kHasShortcut) {
    using Shortcut = typename Sampler::Shortcut;
    info.shortcut_traits = {Shortcut::kSubDraws, Shortcut::kRejects, Shortcut::kCosts};
  }
  if constexpr (Sampler::kParameters > 0) {
    info.takes = sampler_takes<Sampler>;
    info.prepare = prepare_sampler<Sampler>;
  }
  if constexpr (Sampler::kHasSearch) {
    info.search = search_of<Sampler>;
  }
  return info;
}

}  // namespace warpdice::random
