// The older engines, one word after another on the CPU. docs/reference/bits.md says how seeds and streams start them.
#include <algorithm>
#include <cstring>

#include "engines/integers.hpp"
#include "engines/source.hpp"
#include "random/formats/state_text.hpp"
#include "runtime/fail.hpp"
#include "warpdice/kernel/classic.hpp"

namespace warpdice::engines {
namespace {

using kernel::Kiss99;
using kernel::Mt19937;
using kernel::Mwc64x;
using ParkMiller = kernel::ParkMiller<>;

template <class Engine>
typename Engine::State state_of(const std::vector<std::uint32_t>& words) {
  typename Engine::State state{};
  std::memcpy(&state, words.data(), sizeof state);
  return state;
}

/// The first valid state among Philox's words for the seed and stream.
template <class Engine>
Engine seeded(Seed seed, Stream stream) {
  Philox random(seed, stream);
  std::vector<std::uint32_t> words(sizeof(typename Engine::State) / sizeof(std::uint32_t));
  do {
    std::ranges::generate(words, std::ref(random));
  } while (!Engine::is_valid(state_of<Engine>(words)));
  return Engine(state_of<Engine>(words));
}

Mt19937 seeded_twister(Seed seed, Stream stream) {
  const bool is_classic = stream.value == 0 && detail::high_half(seed.value) == 0;
  return is_classic ? Mt19937::from_seed(detail::low_half(seed.value)) : seeded<Mt19937>(seed, stream);
}

Mwc64x seeded_mwc64x(Seed seed, Stream stream) {
  constexpr std::uint64_t kGap = std::uint64_t{1} << 40;
  if (stream.value >= Mwc64x::kPeriod / kGap) {
    fail("mwc64x has {} streams of 2^40 words, got stream {}", Mwc64x::kPeriod / kGap, stream.value);
  }
  // The golden ratio of the period keeps neighbouring seeds far apart.
  constexpr std::uint64_t kSeedStride = 5700246001665135558;
  return Mwc64x::from_stream(detail::multiply_modulo(seed.value, kSeedStride, Mwc64x::kPeriod), kGap, stream.value);
}

ParkMiller seeded_park_miller(Seed seed, Stream stream) {
  if (stream.value != 0) {
    fail("park-miller is too short for more than stream 0, got stream {}", stream.value);
  }
  return ParkMiller::from_seed(seed.value);
}

template <class Engine>
class ClassicSource : public Source {
 public:
  ClassicSource(const EngineInfo& info, const SourceOptions& options, Engine (*from_seed)(Seed, Stream))
      : name_(info.name),
        engine_(options.state ? restored(info, *options.state) : from_seed(options.seed, options.stream)) {
    skip(options.skip);
    skip(options.offset);
  }

  void fill(Span<std::uint32_t> out) override {
    // A local copy stays in registers.
    Engine engine = engine_;
    std::generate_n(out.data(), out.size(), std::ref(engine));
    engine_ = engine;
  }

  [[nodiscard]] std::string save() const override {
    const auto state = engine_.state();
    std::vector<std::uint32_t> words(sizeof state / sizeof(std::uint32_t));
    std::memcpy(words.data(), &state, sizeof state);
    return random::state_of_words(name_, words);
  }

 private:
  static Engine restored(const EngineInfo& info, std::string_view bytes) {
    const auto state = state_of<Engine>(words_of_file(info, bytes));
    if (!Engine::is_valid(state)) {
      fail("restore: {} cannot run from this state: it is all zeros, out of range, or one that it would never leave",
           info.name);
    }
    return Engine(state);
  }

  void skip(const Distance& words) {
    if constexpr (requires { Engine::kPeriod; }) {
      engine_.discard(modulo(words, {Engine::kPeriod})[0]);
    } else {
      constexpr std::uint64_t kLimit = (std::uint64_t{1} << 32) + 1;
      if (!is_below(words, kLimit)) {
        fail("{} has no skip-ahead and steps through what it skips, so it can skip at most 2^32 words", name_);
      }
      for (std::uint64_t left = modulo(words, {kLimit})[0]; left > 0; --left) {
        engine_();
      }
    }
  }

  std::string_view name_;
  Engine engine_;
};

}  // namespace

std::unique_ptr<Source> classic_source(const EngineInfo& engine, const SourceOptions& options) {
  if (options.device.backend() != Backend::cpu) {
    fail("one sequence of {} is the work of one thread, so it runs on the CPU only, got {}", engine.name,
         options.device.name());
  }
  switch (engine.family) {
    case Family::mwc64x:
      return std::make_unique<ClassicSource<Mwc64x>>(engine, options, seeded_mwc64x);
    case Family::kiss99:
      return std::make_unique<ClassicSource<Kiss99>>(engine, options, seeded<Kiss99>);
    case Family::mt19937:
      return std::make_unique<ClassicSource<Mt19937>>(engine, options, seeded_twister);
    default:
      return std::make_unique<ClassicSource<ParkMiller>>(engine, options, seeded_park_miller);
  }
}

}  // namespace warpdice::engines
