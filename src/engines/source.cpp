#include "engines/source.hpp"

#include <algorithm>
#include <cstring>

#include "random/formats/state_text.hpp"
#include "runtime/fail.hpp"

namespace warpdice::engines {
namespace {

/// Zeros and byte order marks are passed over, so that the reader can refuse UTF-16 by name.
bool is_saved_state(std::string_view bytes) {
  constexpr std::string_view kPadding("\xEF\xBB\xBF\xFF\xFE \t\r\n\0", 10);
  std::string start(bytes.substr(0, 256));
  std::erase_if(start, [&](char byte) { return kPadding.find(byte) != std::string_view::npos; });
  // A file cut within the first word is one too.
  return start.starts_with(random::kStateMagic) || (bytes.size() >= 4 && random::kStateMagic.starts_with(bytes));
}

bool is_typed_numbers(std::string_view bytes) {
  return bytes.find_first_not_of("0123456789abcdefABCDEFx, \t\r\n") == std::string_view::npos;
}

}  // namespace

const EngineInfo* engine_of_state(std::string_view bytes) {
  return is_saved_state(bytes) ? &engine_named(random::StateReader(bytes).engine()) : nullptr;
}

std::vector<std::uint32_t> words_of_file(const EngineInfo& engine, std::string_view bytes) {
  if (is_saved_state(bytes)) {
    std::vector<std::uint32_t> words = random::words_of_state(engine.name, bytes);
    if (words.size() != engine.state_words) {
      fail("restore: one state of {} has {} words, got {}", engine.name, engine.state_words, words.size());
    }
    return words;
  }
  std::vector<std::uint32_t> words(engine.state_words);
  const std::size_t wanted = words.size() * sizeof(std::uint32_t);
  if (!bytes.empty() && is_typed_numbers(bytes) && (bytes.size() != wanted || bytes.ends_with('\n'))) {
    fail("restore: a state of {} must be {} bytes of little-endian words, or a saved state, got numbers as text",
         engine.name, wanted);
  }
  if (bytes.size() != wanted) {
    fail("restore: a raw state of {} has {} bytes, got {}{}", engine.name, wanted, bytes.size(),
         bytes.size() < wanted ? ": it is truncated" : "");
  }
  std::memcpy(words.data(), bytes.data(), wanted);
  return words;
}

std::unique_ptr<Source> open_source(const EngineInfo& engine, const SourceOptions& options) {
  if (engine.family == Family::warp) {
    return warp_source(engine, options);
  }
  if (options.lane) {
    fail("only a warp engine has lanes, got lane {} of {}", *options.lane, engine.name);
  }
  if (engine.family == Family::mwc) {
    return mwc_source(engine, options);
  }
  return engine.family == Family::philox ? philox_source(engine, options) : classic_source(engine, options);
}

}  // namespace warpdice::engines
