// Checks work on warp generators, turns distances into jumps, and hands them to the back end.
#include <algorithm>
#include <limits>
#include <list>
#include <mutex>

#include "engines/catalogue.hpp"
#include "engines/warp/backends.hpp"
#include "engines/warp/period.hpp"
#include "random/formats/state_text.hpp"
#include "runtime/entropy.hpp"
#include "runtime/fail.hpp"
#include "warpdice/kernel/detail/warp_step.hpp"
#include "warpdice/warp_generators.hpp"

namespace warpdice {
namespace {

using engines::Natural;
using engines::Residue;

/// The steps from one generator to the next: the leading bits of the golden ratio, as many as leave room for 2^192
/// generators in the period. A power of two would repeat the recurrence's own relations between generators.
Natural spacing_of(const WarpParameters& engine) {
  const Natural golden{0xF86C6A11D0C18E95, 0x1082276BF3A27251, 0xF39CC0605CEDC834, 0x9E3779B97F4A7C15};
  return engine.lanes == 8 ? Natural{golden.back()} : golden;
}

/// What skipping needs to know of an engine. It is worked out once.
struct Algebra {
  WarpParameters engine;
  engines::Ring ring;
  Residue spacing;
};

const Algebra& algebra_of(const WarpParameters& any_output) {
  static std::mutex mutex;
  static std::list<Algebra> known;
  const WarpParameters engine = any_output.with_output(WarpOutput::sum);
  const std::scoped_lock lock(mutex);
  if (const auto found = std::ranges::find(known, engine, &Algebra::engine); found != known.end()) {
    return *found;
  }
  if (!detail::is_well_formed(engine)) {
    fail(
        "WarpGenerators: an engine must have 8, 16, 32 or 64 lanes (32 if buffered), tables of its lanes, and shifts "
        "below 32; this one of {} lanes does not",
        engine.lanes);
  }
  // The tests prove the periods of those that ship.
  if (engine != kWarpStandard && engine != kWarpBuffered && !engines::has_full_period(engine)) {
    fail("WarpGenerators: the engine's period must be 2^{} - 1, and is less", engines::state_bits(engine));
  }
  const engines::Ring ring(engines::polynomial_of(engine));
  return known.emplace_back(Algebra{engine, ring, ring.power_of_z(spacing_of(engine))});
}

template <class Work>
void run(const Device& device, const WarpParameters& engine, const Work& work) {
  if (work.generators == 0) {
    return;
  }
  if (device.backend() == Backend::cuda) {
    engines::cuda::run(device, engine, work);
  } else if (device.backend() == Backend::opencl) {
    engines::opencl::run(device, engine, work);
  } else {
    engines::cpu::run(device, engine, work);
  }
}

/// Sets `count` generators from number `to` on to the states at `from`, moved on by the polynomial.
void jump(WarpGenerators& generators, const std::uint32_t* from, std::size_t to, std::size_t count,
          const Residue& polynomial) {
  engines::Jump work{.from = from,
                     .to = generators.states().data() + to * generators.engine().state_words(),
                     .generators = count,
                     .polynomial = {}};
  std::ranges::copy(polynomial, work.polynomial);
  run(generators.device(), generators.engine(), work);
}

/// Makes the rest from the first, by doubling: each then costs one jump.
void space_out(WarpGenerators& generators) {
  const Algebra& algebra = algebra_of(generators.engine());
  Residue stride = algebra.spacing;
  for (std::size_t made = 1; made < generators.size(); made *= 2, stride = algebra.ring.square(stride)) {
    jump(generators, generators.states().data(), made, std::min(made, generators.size() - made), stride);
  }
}

std::size_t words_for(const WarpParameters& engine, std::size_t count) {
  algebra_of(engine);
  if (const std::size_t most = std::size_t{1} << 48; count > most) {
    fail("WarpGenerators: there can be at most 2^48 generators, got {}", count);
  }
  return count * engine.state_words();
}

}  // namespace

WarpGenerators::WarpGenerators(const Device& device, const WarpParameters& engine, std::size_t count)
    : engine_(engine), states_(device, words_for(engine, count)) {}

WarpGenerators::WarpGenerators(const Device& device, const WarpParameters& engine, std::size_t count, Seed seed,
                               Stream stream, std::uint64_t first)
    : WarpGenerators(device, engine, count) {
  if (count > 0 && count - 1 > std::numeric_limits<std::uint64_t>::max() - first) {
    fail("WarpGenerators: a stream has 2^64 generators, got {} from number {}", count, first);
  }
  // The start lies a spacing further, so that no generator begins at the regular state of all ones.
  const Natural start = engines::successor_times({first, stream.value, seed.value}, spacing_of(engine));
  const engines::Ring& ring = algebra_of(engine).ring;
  // Jumps commute. A GPU takes this one last, so that it works on the others while the host works it out.
  const bool start_last = device.backend() != Backend::cpu;
  jump(*this, nullptr, 0, std::min<std::size_t>(count, 1), start_last ? Residue{1} : ring.power_of_z(start));
  space_out(*this);
  if (start_last) {
    jump(*this, states_.data(), 0, count, ring.power_of_z(start));
  }
}

WarpGenerators WarpGenerators::from_system(const Device& device, const WarpParameters& engine, std::size_t count) {
  WarpGenerators generators(device, engine, count);
  std::vector<std::uint32_t> first(count > 0 ? engine.state_words() : 0);
  // All zeros would be a probability of one in 2^256 at most.
  runtime::system_random_bytes(first.data(), first.size() * sizeof(std::uint32_t));
  copy(first, generators.states().subspan(0, first.size()));
  space_out(generators);
  return generators;
}

WarpGenerators WarpGenerators::from_words(const Device& device, const WarpParameters& engine,
                                          Span<const std::uint32_t> words) {
  const std::size_t each = words_for(engine, 1);
  if (words.size() % each != 0) {
    fail("restore: a state of {} has {} words, got {} in all", engines::name_of(engine), each, words.size());
  }
  const Buffer<std::uint32_t> on_host(Device::cpu(), words);
  for (std::size_t first = 0; first < words.size(); first += each) {
    if (std::all_of(on_host.data() + first, on_host.data() + first + each, std::logical_not{})) {
      fail("restore: a state must not be all zeros, which it would never leave; that of generator {} is", first / each);
    }
  }
  WarpGenerators generators(device, engine, words.size() / each);
  copy(on_host, generators.states());
  return generators;
}

WarpGenerators WarpGenerators::restore(const Device& device, const WarpParameters& engine, std::string_view saved) {
  algebra_of(engine);
  return from_words(device, engine, random::words_of_state(engines::name_of(engine), saved));
}

std::string WarpGenerators::save() const {
  return random::state_of_words(engines::name_of(engine_), states_.to_vector());
}

void WarpGenerators::discard(const Distance& steps) {
  const engines::Ring& ring = algebra_of(engine_).ring;
  jump(*this, states_.data(), 0, size(), ring.power_of_z(engines::modulo(steps, engines::all_ones(ring.degree()))));
}

void WarpGenerators::fill(Span<std::uint32_t> out) {
  if (!out.device().shares_memory_with(device())) {
    fail("fill: the output must be on {} like the generators, got {}", device().name(), out.device().name());
  }
  if (out.empty()) {
    return;
  }
  const std::size_t step_words = size() * engine_.lanes;
  if (step_words == 0 || out.size() % step_words != 0) {
    fail("fill: the output's size must be a multiple of {} generators times {} lanes, got {}", size(), engine_.lanes,
         out.size());
  }
  run(out.device(), engine_,
      engines::Fill{
          .states = states_.data(), .generators = size(), .steps = out.size() / step_words, .out = out.data()});
}

}  // namespace warpdice
