// Small numbers, bit-sliced: a word has one bit of the number for each of its cells.
//
// The files of this folder serve the CPU, nvcc and the run-time compiler, which has no standard library.
// A word W has &, |, ^, ~, W::all(bits), xor3 and majority.
#pragma once

#include "warpdice/kernel/detail/config.hpp"

namespace warpdice::life {

WARPDICE_FUNCTION constexpr unsigned bits_for(unsigned max_value) {
  unsigned bits = 0;
  while (max_value >> bits != 0) {
    ++bits;
  }
  return bits;
}

template <class W, unsigned Max>
struct Count {
  static constexpr unsigned kMax = Max;
  static constexpr unsigned kBits = bits_for(Max);
  W bit[kBits > 0 ? kBits : 1];
};

/// Adds bits of one weight. Returns the sum's bit, and writes Size / 2 carries.
template <unsigned Size, class W>
WARPDICE_FUNCTION W add_column(const W* bits, W* carries) {
  W sum = bits[0];
  WARPDICE_UNROLL
  for (unsigned k = 1; k + 1 < Size; k += 2) {
    carries[k / 2] = majority(sum, bits[k], bits[k + 1]);
    sum = xor3(sum, bits[k], bits[k + 1]);
  }
  if constexpr (Size % 2 == 0) {
    carries[Size / 2 - 1] = sum & bits[Size - 1];
    sum = sum ^ bits[Size - 1];
  }
  return sum;
}

template <unsigned Column, unsigned Carries, class Total, class W, class... Terms>
WARPDICE_FUNCTION void add_columns(Total& total, const W* carries, const Terms&... terms) {
  if constexpr (Column < Total::kBits) {
    constexpr unsigned kSize = (Carries + ... + (Column < Terms::kBits ? 1 : 0));
    W bits[kSize];
    unsigned size = 0;
    ((Column < Terms::kBits ? static_cast<void>(bits[size++] = terms.bit[Column < Terms::kBits ? Column : 0]) : void()),
     ...);
    WARPDICE_UNROLL
    for (unsigned k = kSize - Carries; k < kSize; ++k) {
      bits[k] = carries[k - (kSize - Carries)];
    }
    W next[kSize / 2 + 1]{};
    total.bit[Column] = add_column<kSize>(bits, next);
    add_columns<Column + 1, kSize / 2>(total, next, terms...);
  }
}

template <class W, unsigned... Max>
WARPDICE_FUNCTION Count<W, (Max + ...)> sum(const Count<W, Max>&... terms) {
  Count<W, (Max + ...)> total;
  add_columns<0, 0>(total, static_cast<const W*>(nullptr), terms...);
  return total;
}

template <class W, class... More>
WARPDICE_FUNCTION auto count_of(const W& first, const More&... more) {
  return sum(Count<W, 1>{{first}}, Count<W, 1>{{more}}...);
}

}  // namespace warpdice::life
