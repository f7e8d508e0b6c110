// A GPU thread's words, side by side in x.
#pragma once

namespace warpdice::life {

template <unsigned Size>
struct alignas(4 * Size) Words {
  unsigned word[Size];

  template <class WordAt>
  static __device__ __forceinline__ Words each(const WordAt& word_at) {
    Words words;
#pragma unroll
    for (unsigned k = 0; k < Size; ++k) {
      words.word[k] = word_at(k);
    }
    return words;
  }

  static __device__ __forceinline__ Words all(unsigned bits) {
    return each([&](unsigned) { return bits; });
  }

  /// Of memory that the kernel does not write, so that the load may move ahead of stores.
  static __device__ __forceinline__ Words load(const unsigned* from) {
    static_assert(Size <= 2);
    if constexpr (Size == 2) {
      const uint2 two = __ldg(reinterpret_cast<const uint2*>(from));
      return {{two.x, two.y}};
    } else {
      return {{__ldg(from)}};
    }
  }

  /// Bit 4 a + 2 b + c of the table, in one instruction. The compiler would break adders up into more.
  template <unsigned Table>
  static __device__ __forceinline__ Words look_up(const Words& a, const Words& b, const Words& c) {
    return each([&](unsigned k) {
      unsigned bits;
      asm("lop3.b32 %0, %1, %2, %3, %4;" : "=r"(bits) : "r"(a.word[k]), "r"(b.word[k]), "r"(c.word[k]), "n"(Table));
      return bits;
    });
  }

  friend __device__ __forceinline__ Words operator&(const Words& a, const Words& b) {
    return each([&](unsigned k) { return a.word[k] & b.word[k]; });
  }
  friend __device__ __forceinline__ Words operator|(const Words& a, const Words& b) {
    return each([&](unsigned k) { return a.word[k] | b.word[k]; });
  }
  friend __device__ __forceinline__ Words operator^(const Words& a, const Words& b) {
    return each([&](unsigned k) { return a.word[k] ^ b.word[k]; });
  }
  friend __device__ __forceinline__ Words operator~(const Words& a) { return a ^ all(~0U); }
  friend __device__ __forceinline__ Words xor3(const Words& a, const Words& b, const Words& c) {
    return look_up<0x96>(a, b, c);
  }
  friend __device__ __forceinline__ Words majority(const Words& a, const Words& b, const Words& c) {
    return look_up<0xe8>(a, b, c);
  }
  friend __device__ __forceinline__ Words choose(const Words& where, const Words& a, const Words& b) {
    return (where & a) | (~where & b);
  }
};

}  // namespace warpdice::life
