// Shares generators, or the parts of a long fill, among threads.
#include <algorithm>

#include "engines/mwc/backends.hpp"
#include "engines/mwc/simd.hpp"
#include "runtime/cpu/parallel.hpp"

namespace warpdice::engines::cpu {
namespace {

/// Calls work(first, end) for ranges that cover `count` items, each of which costs about as much as so many words.
template <class Work>
void for_each_range(const Device& device, std::uint64_t count, std::uint64_t words_each, const Work& work) {
  // Fewer words than this do not repay waking a thread.
  constexpr std::uint64_t kMinWords = 1 << 17;
  const std::uint64_t ranges =
      std::clamp<std::uint64_t>(count / (kMinWords / words_each), 1, static_cast<unsigned>(device.threads()));
  const std::uint64_t size = (count - 1) / ranges + 1;
  runtime::in_parallel(static_cast<int>(ranges), ranges,
                       [&](std::size_t range) { work(range * size, std::min(count, (range + 1) * size)); });
}

constexpr std::uint64_t kWordsForJump = 128;

}  // namespace

void run(const Device& device, const MwcSeeding& job, std::uint32_t* states) {
  for_each_range(device, job.generators, kWordsForJump, [&](std::uint64_t first, std::uint64_t end) {
    MwcState state{};
    for (std::uint64_t k = first; k < end; ++k) {
      // A generator lies one spacing after the one before, unless the high half of its number is new.
      const bool follows = k > first && detail::low_half(job.first + k) != 0;
      state = follows ? detail::mwc_spaced(state, 1) : detail::mwc_seeded(job.seed, job.stream, job.first + k);
      detail::mwc_store(state, states, k);
    }
  });
}

void run(const Device& device, const MwcJump& job, std::uint32_t* states) {
  for_each_range(device, job.generators, kWordsForJump, [&](std::uint64_t first, std::uint64_t end) {
    for (std::uint64_t k = first; k < end; ++k) {
      detail::mwc_store(detail::mwc_jumped(detail::mwc_loaded(states, k), job.jump), states, k);
    }
  });
}

void fill_mwc(const Device& device, std::uint64_t words_each, const std::uint32_t* states, std::uint32_t* out,
              std::uint64_t count) {
  const auto make_words = WARPDICE_FOR_ISA(device.isa(), mwc_words);
  for_each_range(device, count, 1, [&](std::uint64_t first, std::uint64_t end) {
    while (first < end) {
      const std::uint64_t place = first % words_each;
      const std::uint64_t words = std::min(end - first, words_each - place);
      make_words(detail::mwc_skipped(detail::mwc_loaded(states, first / words_each), place), out + first, words);
      first += words;
    }
  });
}

}  // namespace warpdice::engines::cpu
