// Checks work on generators of `mwc`, turns distances into jumps, and hands them to the back end.
#include <algorithm>
#include <bit>
#include <limits>

#include "engines/integers.hpp"
#include "engines/mwc/backends.hpp"
#include "random/formats/state_text.hpp"
#include "runtime/entropy.hpp"
#include "runtime/fail.hpp"
#include "warpdice/mwc_generators.hpp"

namespace warpdice {
namespace {

using detail::MwcState;

constexpr std::string_view kMwcName = "mwc";

template <class Job>
void run_on_states(const Device& device, const Job& job, std::uint32_t* states) {
  if (job.generators == 0) {
    return;
  }
  if (device.backend() == Backend::cuda) {
    engines::cuda::run(device, job, states);
  } else if (device.backend() == Backend::opencl) {
    engines::opencl::run(device, job, states);
  } else {
    engines::cpu::run(device, job, states);
  }
}

MwcState mwc_jump_over(const Distance& words) {
  // The period is the multiplier * 2^95 - 1.
  const engines::Natural rest =
      engines::modulo(words, {~std::uint64_t{0}, (std::uint64_t{detail::kMwcMultiplier} << 31) - 1});
  const MwcState two_to_64 = detail::mwc_skipped(detail::mwc_jump_of(1), ~std::uint64_t{0});
  return detail::mwc_jumped_times(detail::mwc_jump_of(rest[0]), two_to_64, rest[1]);
}

/// Whether the residue is from 1 to the modulus less 1.
bool is_mwc_state(MwcState state) {
  const bool is_zero = (state.x | state.y | state.z | state.c) == 0;
  const bool is_modulus = (state.x & state.y & state.z) == ~0U && state.c == detail::kMwcMultiplier - 1;
  return state.c < detail::kMwcMultiplier && !is_zero && !is_modulus;
}

engines::MwcTeamFill team_fill(std::uint64_t generators, std::uint64_t words_each, const std::uint32_t* out) {
  // A thread's first skip costs as much as about 30 of its later jumps, so it should get more than that. Two runs
  // are a whole line of the cache.
  constexpr std::uint64_t kJumpsEach = 64;
  constexpr std::uint64_t kMinTeam = 2;
  // This many threads fill the largest GPUs.
  constexpr std::uint64_t kBusyThreads = 1 << 17;
  const std::uint64_t runs = (words_each - 1) / engines::kMwcRunWords + 1;
  const std::uint64_t team = std::min(runs, std::max({kMinTeam, runs / kJumpsEach, kBusyThreads / generators}));
  const auto team_bits = static_cast<std::uint32_t>(std::bit_width(team) - 1);
  const bool is_aligned = reinterpret_cast<std::uintptr_t>(out) % 16 == 0 && (generators == 1 || words_each % 4 == 0);
  return {.generators = generators,
          .words_each = words_each,
          .stride = detail::mwc_jump_of(std::uint64_t{engines::kMwcRunWords} << team_bits),
          .team_bits = team_bits,
          .is_aligned = is_aligned ? 1U : 0U};
}

std::size_t checked_count(std::size_t count) {
  if (count > std::size_t{1} << 48) {
    fail("MwcGenerators: there can be at most 2^48 generators, got {}", count);
  }
  return count;
}

}  // namespace

MwcGenerators::MwcGenerators(const Device& device, std::size_t count)
    : states_(device, checked_count(count) * kStateWords) {}

MwcGenerators::MwcGenerators(const Device& device, std::size_t count, Seed seed, Stream stream, std::uint64_t first)
    : MwcGenerators(device, count) {
  if (count > 0 && count - 1 > std::numeric_limits<std::uint64_t>::max() - first) {
    fail("MwcGenerators: a stream has 2^64 generators, got {} from number {}", count, first);
  }
  run_on_states(device,
                engines::MwcSeeding{.generators = count, .seed = seed.value, .stream = stream.value, .first = first},
                states_.data());
}

MwcGenerators MwcGenerators::from_system(const Device& device, std::size_t count) {
  std::uint64_t key[2];
  runtime::system_random_bytes(key, sizeof key);
  return {device, count, Seed{key[0]}, Stream{key[1]}};
}

MwcGenerators MwcGenerators::from_words(const Device& device, Span<const std::uint32_t> words) {
  if (words.size() % kStateWords != 0) {
    fail("restore: a state of mwc has {} words, got {} in all", kStateWords, words.size());
  }
  const Buffer<std::uint32_t> on_host(Device::cpu(), words);
  MwcGenerators generators(device, words.size() / kStateWords);
  for (std::size_t number = 0; number < generators.size(); ++number) {
    if (!is_mwc_state(detail::mwc_loaded(on_host.data(), number))) {
      fail(
          "restore: mwc cannot run from the state of generator {}: it is all zeros, its carry is not below {}, or it "
          "is one that the engine would never leave",
          number, detail::kMwcMultiplier);
    }
  }
  copy(on_host, generators.states());
  return generators;
}

MwcGenerators MwcGenerators::restore(const Device& device, std::string_view saved) {
  return from_words(device, random::words_of_state(kMwcName, saved));
}

std::string MwcGenerators::save() const { return random::state_of_words(kMwcName, states_.to_vector()); }

void MwcGenerators::discard(const Distance& words) {
  run_on_states(device(), engines::MwcJump{.generators = size(), .jump = mwc_jump_over(words)}, states_.data());
}

void MwcGenerators::fill(Span<std::uint32_t> out) {
  const Device& where = out.device();
  if (!where.shares_memory_with(device())) {
    fail("fill: the output must be on {} like the generators, got {}", device().name(), where.name());
  }
  if (out.empty()) {
    return;
  }
  if (size() == 0 || out.size() % size() != 0) {
    fail("fill: the output's size must be a multiple of {} generators, got {}", size(), out.size());
  }
  const std::uint64_t words_each = out.size() / size();
  if (where.backend() == Backend::cuda) {
    engines::cuda::run(where, team_fill(size(), words_each, out.data()), states_.data(), out.data());
  } else if (where.backend() == Backend::opencl) {
    engines::opencl::run(where, team_fill(size(), words_each, out.data()), states_.data(), out.data());
  } else {
    engines::cpu::fill_mwc(where, words_each, states_.data(), out.data(), out.size());
  }
  run_on_states(where, engines::MwcJump{.generators = size(), .jump = detail::mwc_jump_of(words_each)}, states_.data());
}

}  // namespace warpdice
