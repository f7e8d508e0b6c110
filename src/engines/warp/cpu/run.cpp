// Shares generators among threads. An engine of the user's own takes the plain step.
#include <algorithm>
#include <functional>

#include "engines/warp/backends.hpp"
#include "engines/warp/cpu/kernels.hpp"
#include "engines/warp/period.hpp"
#include "runtime/cpu/parallel.hpp"
#include "warpdice/kernel/detail/warp_step.hpp"

namespace warpdice::engines::cpu {
namespace {

const EngineKernels* kernels_for(const Device& device, const WarpParameters& engine) {
  const Kernels& all = WARPDICE_FOR_ISA(device.isa(), kKernels);
  for (const auto& [known, kernels] : {std::pair{&kWarp, &all.warp},
                                       {&kWarpStandard, &all.standard},
                                       {&kWarpBuffered, &all.buffered},
                                       {&kWarpCorrelated, &all.correlated}}) {
    if (engine == *known) {
      return kernels;
    }
  }
  return nullptr;
}

void plain_jump(const WarpParameters& engine, std::uint32_t* state, const std::uint64_t* polynomial) {
  std::uint32_t sum[kMaxWarpLanes]{};
  std::uint32_t unused[kMaxWarpLanes];
  for (unsigned term = 0; term < state_bits(engine); ++term) {
    if (((polynomial[term / 64] >> (term % 64)) & 1U) != 0) {
      std::transform(state, state + engine.state_words(), sum, sum, std::bit_xor{});
    }
    detail::warp_step(engine, state, unused);
  }
  std::copy_n(sum, engine.state_words(), state);
}

template <class Work>
void for_each_generator(const Device& device, std::uint64_t generators, std::uint64_t steps_each, const Work& work) {
  // Fewer steps than this do not repay waking a thread.
  constexpr std::uint64_t kMinStepsEach = 4096;
  const auto threads = static_cast<int>(std::clamp<std::uint64_t>(
      std::min(generators, generators * steps_each / kMinStepsEach), 1, static_cast<unsigned>(device.threads())));
  const auto parts = static_cast<std::uint64_t>(threads);
  runtime::in_parallel(threads, parts, [&](std::uint64_t part) {
    for (std::uint64_t generator = generators * part / parts; generator < generators * (part + 1) / parts;
         ++generator) {
      work(generator);
    }
  });
}

}  // namespace

void run(const Device& device, const WarpParameters& engine, const Jump& jump) {
  const EngineKernels* const kernels = kernels_for(device, engine);
  const unsigned words = engine.state_words();
  for_each_generator(device, jump.generators, state_bits(engine), [&](std::uint64_t generator) {
    std::uint32_t* const state = jump.to + generator * words;
    if (jump.from == nullptr) {
      std::fill_n(state, words, ~0U);
    } else if (jump.from != jump.to) {
      std::copy_n(jump.from + generator * words, words, state);
    }
    if (kernels != nullptr) {
      kernels->jump(state, jump.polynomial);
    } else {
      plain_jump(engine, state, jump.polynomial);
    }
  });
}

void run(const Device& device, const WarpParameters& engine, const Fill& fill) {
  const EngineKernels* const kernels = kernels_for(device, engine);
  for_each_generator(device, fill.generators, fill.steps, [&](std::uint64_t generator) {
    std::uint32_t* const state = fill.states + generator * engine.state_words();
    std::uint32_t* const out = fill.out + generator * fill.steps * engine.lanes;
    if (kernels != nullptr) {
      kernels->fill(state, fill.steps, out);
      return;
    }
    for (std::uint64_t step = 0; step < fill.steps; ++step) {
      detail::warp_step(engine, state, out + step * engine.lanes);
    }
  });
}

}  // namespace warpdice::engines::cpu
