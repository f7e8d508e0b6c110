// The sequence of words that a test reads.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engines/source.hpp"

namespace warpdice::quality {

struct Subject {
  const engines::EngineInfo* engine;
  Seed seed;
  /// One lane of a warp engine, in place of all in turn.
  std::optional<std::uint64_t> lane;
  /// So many neighbouring streams give a word each in turn.
  std::uint64_t streams;
};

class Words {
 public:
  /// Each test has streams of its own, so that tests can run in any order and still be independent.
  Words(const Subject& subject, unsigned test);

  /// The engine's random bits, at the top of the word.
  std::uint32_t next() {
    if (given_ == words_.size()) {
      refill();
    }
    return words_[given_++];
  }

 private:
  void refill();

  std::vector<std::unique_ptr<engines::Source>> sources_;
  unsigned unused_bits_;
  std::vector<std::uint32_t> piece_;
  std::vector<std::uint32_t> words_;
  std::size_t given_;
};

}  // namespace warpdice::quality
