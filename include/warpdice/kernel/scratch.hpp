// Liveness and packing at compile time, for the scratch arrays inside one kernel. It needs no library.
#pragma once

#if !defined(__CUDACC_RTC__)
#include <initializer_list>
#include <stdexcept>
#endif

#include "detail/config.hpp"

namespace warpdice::plan {

template <std::size_t Arrays>
struct ScratchLayout {
  std::size_t offsets[Arrays];
  std::size_t bytes;
  /// The most that is live at once, and all the arrays together.
  std::size_t lower_bound_bytes, unplanned_bytes;
};

/// Arrays are numbered from 0, as by an enum. A stage is the code between two barriers. An array lives from the first
/// stage that touches it to the last. Mistakes throw, which in a constant expression is a compiler's error.
template <std::size_t Arrays>
class Scratch {
 public:
  template <class T>
  WARPDICE_CONSTEXPR void array(std::size_t number, std::size_t count, std::size_t alignment = alignof(T)) {
    constexpr std::size_t kLargest = std::size_t{1} << 40;
    require(number < Arrays && arrays_[number].alignment == 0, "Scratch: a number is out of range or declared twice");
    require(count <= kLargest / sizeof(T), "Scratch: an array is too large");
    require(alignment != 0 && alignment % alignof(T) == 0, "Scratch: an alignment does not suit its type");
    arrays_[number] = {count * sizeof(T), alignment, 0, 0};
  }

  WARPDICE_CONSTEXPR void stage(std::initializer_list<std::size_t> reads, std::initializer_list<std::size_t> writes) {
    for (const std::size_t number : reads) {
      require(declared(number).upper > 0, "Scratch: a stage reads an array that nothing wrote");
      arrays_[number].upper = stages_ + 1;
    }
    for (const std::size_t number : writes) {
      arrays_[number].lower = declared(number).upper > 0 ? arrays_[number].lower : stages_;
      arrays_[number].upper = stages_ + 1;
    }
    ++stages_;
  }

  /// The stages that `body` adds are repeated, so an older array that they touch lives through all of them.
  template <class Body>
  WARPDICE_CONSTEXPR void loop(const Body& body) {
    const std::size_t first = stages_;
    body();
    for (Life& life : arrays_) {
      life.upper = life.lower < first && life.upper > first ? stages_ : life.upper;
    }
  }

  /// The smallest, unless the search for it is cut short to stay within compilers' limits.
  [[nodiscard]] WARPDICE_CONSTEXPR ScratchLayout<Arrays> pack() const {
    Search search{};
    for (std::size_t number = 0; number < Arrays; ++number) {
      const Life& life = declared(number);
      std::size_t load = 0;
      for (const Life& other : arrays_) {
        load += other.lower <= life.lower && life.lower < other.upper ? other.bytes : 0;
      }
      search.best.lower_bound_bytes = larger(search.best.lower_bound_bytes, load);
      search.best.unplanned_bytes = life.aligned(search.best.unplanned_bytes) + life.bytes;
    }
    search.best.bytes = kUnplaced;
    place_rest(search, Arrays, 0, 0);
    return search.best;
  }

 private:
  static constexpr std::size_t kUnplaced = ~std::size_t{0};
  static constexpr std::size_t kMaxSteps = 20'000;

  struct Life {
    std::size_t bytes, alignment, lower, upper;

    [[nodiscard]] WARPDICE_CONSTEXPR std::size_t aligned(std::size_t offset) const {
      return (offset + alignment - 1) / alignment * alignment;
    }
  };

  struct Search {
    ScratchLayout<Arrays> best;
    std::size_t offsets[Arrays];
    bool is_placed[Arrays];
    std::size_t steps;
  };

  static WARPDICE_CONSTEXPR std::size_t larger(std::size_t a, std::size_t b) { return a > b ? a : b; }

  static WARPDICE_CONSTEXPR void require(bool holds, const char* complaint) {
    if (!holds) {
#if defined(__CUDACC_RTC__)
      printf("%s\n", complaint);
      __trap();
#else
      throw std::invalid_argument(complaint);
#endif
    }
  }

  [[nodiscard]] WARPDICE_CONSTEXPR const Life& declared(std::size_t number) const {
    require(number < Arrays && arrays_[number].alignment != 0, "Scratch: an array is not declared");
    return arrays_[number];
  }

  /// On top of the placed arrays that it meets.
  [[nodiscard]] WARPDICE_CONSTEXPR std::size_t resting_offset(Search& search, const Life& life) const {
    std::size_t offset = 0;
    for (std::size_t other = 0; other < Arrays; ++other) {
      if (search.is_placed[other] && arrays_[other].lower < life.upper && life.lower < arrays_[other].upper) {
        offset = larger(offset, search.offsets[other] + arrays_[other].bytes);
      }
    }
    search.steps += Arrays;
    return life.aligned(offset);
  }

  /// Tries the arrays in every order of rising offsets, the lowest and longest-lived first.
  WARPDICE_CONSTEXPR void place_rest(Search& search, std::size_t left, std::size_t level, std::size_t height) const {
    std::size_t offsets[Arrays]{};
    std::size_t least = height;
    for (std::size_t number = 0; number < Arrays; ++number) {
      offsets[number] = search.is_placed[number] ? kUnplaced : resting_offset(search, arrays_[number]);
      least = search.is_placed[number] ? least : larger(least, larger(offsets[number], level) + arrays_[number].bytes);
    }
    least = larger(least, search.best.lower_bound_bytes);
    while (least < search.best.bytes && (search.steps < kMaxSteps || search.best.bytes == kUnplaced)) {
      if (left == 0) {
        for (std::size_t number = 0; number < Arrays; ++number) {
          search.best.offsets[number] = search.offsets[number];
        }
        search.best.bytes = least;
        return;
      }
      const std::size_t next = lowest_of(offsets, level);
      if (next == Arrays) {
        return;
      }
      search.offsets[next] = offsets[next];
      search.is_placed[next] = true;
      place_rest(search, left - 1, offsets[next], larger(height, offsets[next] + arrays_[next].bytes));
      search.is_placed[next] = false;
      offsets[next] = kUnplaced;
    }
  }

  [[nodiscard]] WARPDICE_CONSTEXPR std::size_t lowest_of(const std::size_t (&offsets)[Arrays],
                                                         std::size_t level) const {
    const auto length = [this](std::size_t number) { return arrays_[number].upper - arrays_[number].lower; };
    std::size_t lowest = Arrays;
    for (std::size_t number = 0; number < Arrays; ++number) {
      const bool is_better = lowest == Arrays || offsets[number] < offsets[lowest] ||
                             (offsets[number] == offsets[lowest] && length(number) > length(lowest));
      lowest = offsets[number] != kUnplaced && offsets[number] >= level && is_better ? number : lowest;
    }
    return lowest;
  }

  Life arrays_[Arrays]{};
  std::size_t stages_ = 0;
};

}  // namespace warpdice::plan
