// A generator's saved state. docs/reference/saved-states.md describes the format.
#include <fmt/format.h>

#include "random/formats/state_text.hpp"
#include "warpdice/random.hpp"

namespace warpdice {

std::string Generator::save() const {
  return fmt::format("{} algorithm={} seed={} stream={} offset={} end", random::state_header("philox"), version_.value,
                     seed_.value, stream_.value, offset_);
}

Generator Generator::restore(std::string_view state) {
  constexpr std::size_t kLongestState = 4096;
  random::StateReader words(state, kLongestState);
  words.expect_engine("philox");
  const AlgorithmVersion version{words.number<std::uint32_t>("algorithm=")};
  const Seed seed{words.number<std::uint64_t>("seed=")};
  const Stream stream{words.number<std::uint64_t>("stream=")};
  const auto offset = words.number<std::uint64_t>("offset=");
  words.expect_end();
  return Generator(seed, stream, offset, version);
}

}  // namespace warpdice
