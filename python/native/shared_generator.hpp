// The position that a Python generator, its bit generator and all their threads draw from.
#pragma once

#include <atomic>
#include <cstdint>

#include "calls.hpp"
#include "warpdice/random.hpp"

namespace warpdice::python {

/// NumPy's own samplers take words without the GIL, so the offset is atomic. No two callers get the same draws.
class SharedGenerator {
 public:
  explicit SharedGenerator(const Generator& start) : start_(start), offset_(start.offset()) {}

  [[nodiscard]] std::uint64_t seed() const { return start_.seed().value; }
  [[nodiscard]] std::uint64_t stream() const { return start_.stream().value; }
  [[nodiscard]] std::uint64_t offset() const { return offset_; }

  [[nodiscard]] Generator at(std::uint64_t offset) const {
    return Generator(start_.seed(), start_.stream(), offset, start_.algorithm_version());
  }

  void assign(const Generator& other) {
    start_ = other;
    offset_ = other.offset();
    block_number_ = kNoBlock;
  }

  /// Sets draws aside, and returns the index of the first.
  std::uint64_t reserve(std::uint64_t draws) {
    std::uint64_t first = offset_;
    do {
      if (first + draws < first) {
        at(first).discard(draws);  // It throws.
      }
    } while (!offset_.compare_exchange_weak(first, first + draws));
    return first;
  }

  /// Undoes reserve(), unless others have drawn since.
  void give_back(std::uint64_t first, std::uint64_t draws) {
    std::uint64_t end = first + draws;
    offset_.compare_exchange_strong(end, first);
  }

  /// The next words of Bits, lowest first. Callers hold the bit generator's lock, which guards the block.
  template <class Word>
  Word next() {
    const std::uint64_t first = offset_.fetch_add(sizeof(Word) / 4);
    Word word = word_at(first);
    if constexpr (sizeof(Word) == 8) {
      word |= Word{word_at(first + 1)} << 32;
    }
    return word;
  }

 private:
  static constexpr std::uint64_t kNoBlock = ~std::uint64_t{0};

  std::uint32_t word_at(std::uint64_t index) {
    if (index / 4 != block_number_) {
      block_number_ = index / 4;
      block_ = detail::philox_block(detail::seed_key(seed()), stream(), block_number_);
    }
    return detail::word_of(block_, index % 4);
  }

  Generator start_;
  std::atomic<std::uint64_t> offset_;
  std::uint64_t block_number_ = kNoBlock;
  detail::PhiloxBlock block_{};
};

/// The draws are set aside first, so threads that share a generator never get the same ones. Returns the
/// index of the first.
template <class Work>
std::uint64_t take_draws(SharedGenerator& shared, const Device& device, std::uint64_t draws, const Work& work) {
  const std::uint64_t first = shared.reserve(draws);
  try {
    Generator own = shared.at(first);
    work_on(device, [&] { work(own); });
    return first;
  } catch (...) {
    shared.give_back(first, draws);
    throw;
  }
}

}  // namespace warpdice::python
