// Fills whose draws are single values.
#include <fmt/core.h>

#include "random/opencl/launch.hpp"
#include "random/sampler_choice.hpp"
#include "random/tiling.hpp"

namespace warpdice::random::opencl {
namespace {

using detail::DrawKind;

std::string_view name_of(DrawKind kind) {
  switch (kind) {
#define WARPDICE_KIND(name, number) \
  case DrawKind::name:              \
    return #name;
#include "warpdice/kernel/portable/kinds.inc"
#undef WARPDICE_KIND
  }
  return {};
}

KeySchedule schedule_of(const auto& key_of) {
  KeySchedule keys{};
  for (std::uint32_t sub_draw = 0; sub_draw < std::size(keys.of_round); ++sub_draw) {
    for (std::uint32_t attempt = 0; attempt < std::size(keys.of_attempt); ++attempt) {
      keys.of_attempt[attempt][sub_draw] = key_of(sub_draw, attempt);
    }
    for (std::uint32_t round = 0; round < detail::kPhiloxRounds; ++round) {
      keys.of_round[sub_draw][round] = detail::round_key(keys.of_attempt[0][sub_draw], round);
    }
  }
  return keys;
}

template <class Real>
KeySchedule schedule_of(std::uint64_t seed, DrawKind kind) {
  return schedule_of([&](std::uint32_t sub_draw, std::uint32_t attempt) {
    return detail::sub_draw_key<Real>(seed, kind, sub_draw, attempt);
  });
}

/// Runs driver.cl on the program's source.
template <class T, class... Source>
void launch_tiles(const Launcher& launcher, Program program, Tiling tiling, const Draws<T>& draws,
                  const Source&... source) {
  program.defines += fmt::format(" -DIS_WHOLE={:d} -DREJECTS={:d} -DUNROLL={} -DMOST_ITEMS={}", std::is_void_v<T>,
                                 tiling.rejects, tiling.unroll(), tiling.threads());
  const Kernel kernel = launcher.kernel(program, "fill", tiling.threads());
  const std::uint32_t steps = tiling.steps_for(draws.count);
  // Enough for any offset, since one that lives on the device is not known here.
  const std::uint64_t tiles = (draws.count - 1) / (steps * kernel.group_size() * tiling.group) + 2;
  launch(kernel, tiles, draws, steps, source...);
}

template <class Real>
struct OperandNumbers {
  runtime::Fault fault;
  Real scalar[kMostOperands];
  Element element[kMostOperands];
  Transform transform[kMostOperands];
};

/// Calls use() with the arguments for OPERAND_PARAMETERS.
template <class Real, class Use>
void with_operands(const Launcher& launcher, const Operands<Real>& operands, const Use& use) {
  OperandNumbers<Real> numbers{};
  numbers.fault = operands.fault;
  for (int k = 0; k < kMostOperands; ++k) {
    const Operand<Real>& operand = operands.item[k];
    check_aligned(launcher.operation, "a parameter array", operand.array, size_of(operand.element));
    numbers.scalar[k] = operand.scalar;
    numbers.element[k] = operand.element;
    numbers.transform[k] = operand.transform;
  }
  const auto& [first, second, third, fourth] = operands.item;
  use(numbers, first.array, second.array, third.array, fourth.array, runtime::opencl::fault_slot(launcher.device));
}

template <class Sampler>
std::string operand_defines() {
  return fmt::format("-DPARAMETERS={} -DTAKES_TRANSFORMS={:d}", Sampler::kParameters, Sampler::kTakesTransforms);
}

/// Whether the kernel divides or takes a root. With one set of parameters, the host does the set-up.
template <class Real>
bool divides(DrawKind kind, const Operands<Real>& operands) {
  if (kind == DrawKind::exponential) {
    return has_arrays(operands) && operands.item[1].transform == Transform::reciprocal;
  }
  return kind != DrawKind::uniform && kind != DrawKind::laplace && (kind != DrawKind::weibull || has_arrays(operands));
}

template <class Sampler, class Real, class Out>
void fill_with_arrays(const Launcher& launcher, const SamplerRequest<Real, Out>& request) {
  const std::string defines = fmt::format("-DSAMPLER={0} -DVALID={0}_valid -DHAS_ARRAYS=1 {1}", name_of(Sampler::kKind),
                                          operand_defines<Sampler>());
  const Program program =
      real_program<Real>("random/opencl/sampler.cl", defines, divides(request.kind, request.operands));
  with_operands(launcher, request.operands, [&](const auto&... operands) {
    launch_tiles(launcher, program, {detail::kGroupSize<Sampler, Real>, Sampler::kRejects, Cost::heavy_arithmetic},
                 request.draws, schedule_of<Real>(request.draws.seed, request.kind), operands...);
  });
}

template <class Sampler, class Real, class Out>
void fill_with_numbers(const Launcher& launcher, const SamplerRequest<Real, Out>& request) {
  const auto setup = element_setup<Sampler>(request.operands, 0).setup;
  with_cheapest<Sampler>(request.operands, [&]<class Cheapest>(Cheapest) {
    const std::string defines = fmt::format("-DSAMPLER={}{} -DHAS_ARRAYS=0", name_of(Sampler::kKind),
                                            std::is_same_v<Cheapest, Sampler> ? "" : "_shortcut");
    launch_tiles(launcher,
                 real_program<Real>("random/opencl/sampler.cl", defines, divides(request.kind, request.operands)),
                 {detail::kGroupSize<Cheapest, Real>, Cheapest::kRejects, cost_of<Cheapest, Real>()}, request.draws,
                 schedule_of<Real>(request.draws.seed, request.kind), setup);
  });
}

template <class... Setup>
void fill_picks(const Launcher& launcher, const Draws<void>& draws, DrawKind kind, std::string_view choice,
                bool glances, const Setup&... setup) {
  launch_tiles(launcher,
               {.file = "random/opencl/picks.cl", .defines = fmt::format("-D{} -DGLANCES={:d}", choice, glances)},
               {.group = 4, .rejects = true, .cost = glances ? Cost::light_arithmetic : Cost::heavy_arithmetic}, draws,
               schedule_of<double>(draws.seed, kind), setup...);
}

}  // namespace

void Launcher::operator()(const WordRequest& request) const {
  launch_tiles(*this, {.file = "random/opencl/words.cl"}, {.group = 4, .rejects = false, .cost = Cost::memory},
               request.draws,
               schedule_of([&](std::uint32_t, std::uint32_t) { return detail::seed_key(request.draws.seed); }));
}

template <class Real>
void Launcher::operator()(const SamplerRequest<Real>& request) const {
  RealSamplers::with(request.kind, [&]<class Sampler>(Sampler) {
    has_arrays(request.operands) ? fill_with_arrays<Sampler>(*this, request)
                                 : fill_with_numbers<Sampler>(*this, request);
  });
}

template void Launcher::operator()(const SamplerRequest<float>&) const;
template void Launcher::operator()(const SamplerRequest<double>&) const;

void Launcher::operator()(const CountRequest& request) const {
  AllCounts::with(request.kind, [&]<class Sampler>(Sampler) {
    if constexpr (Sampler::kKind == DrawKind::negative_binomial) {
      const Kernel each = kernel(real_program<double>("random/opencl/negative_binomial.cl",
                                                      "-DIS_WHOLE=1 " + operand_defines<Sampler>(), true));
      with_operands(*this, request.operands, [&](const auto&... operands) {
        launch_each(each, request.draws.count, request.draws, operands...);
      });
    } else if (has_arrays(request.operands)) {
      fill_with_arrays<Sampler>(*this, request);
    } else if constexpr (Sampler::kKind == DrawKind::bernoulli) {
      fill_picks(*this, request.draws, request.kind, "BERNOULLI", true,
                 element_setup<Sampler>(request.operands, 0).setup);
    } else {
      fill_with_numbers<Sampler>(*this, request);
    }
  });
}

template <class Sampler>
void Launcher::operator()(const PickRequest<Sampler>& request) const {
  const bool glances = Sampler::can_glance(request.setup);
  if constexpr (Sampler::kKind == DrawKind::categorical) {
    fill_picks(*this, request.draws, Sampler::kKind, "CATEGORICAL", glances, request.setup.columns, request.setup.size);
  } else {
    fill_picks(*this, request.draws, Sampler::kKind, "INTEGERS", glances, request.setup);
  }
}

template void Launcher::operator()(const PickRequest<detail::IntegersSampler>&) const;
template void Launcher::operator()(const PickRequest<detail::CategoricalSampler>&) const;

void Launcher::operator()(const IntegerArraysRequest& request) const {
  const auto& [low, high, endpoint, least, most, fault] = request.operands;
  for (const Operand<std::int64_t>& end : {low, high}) {
    check_aligned(operation, "a parameter array", end.array, size_of(end.element));
  }
  const struct {
    runtime::Fault fault;
    std::int64_t low, high, least, most;
    Element low_element, high_element;
    bool endpoint;
  } ends{fault, low.scalar, high.scalar, least, most, low.element, high.element, endpoint};
  launch_each(kernel({.file = "random/opencl/integer_arrays.cl"}), request.draws.count, request.draws, ends, low.array,
              high.array, runtime::opencl::fault_slot(device));
}

}  // namespace warpdice::random::opencl
