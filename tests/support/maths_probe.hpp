// The portable maths at a spread of arguments, special ones among them, for comparing compilers and devices.
#pragma once

#include <cstdint>

#include "warpdice/kernel/maths.hpp"
#include "warpdice/kernel/philox.hpp"

namespace warpdice::testing {

inline constexpr unsigned kMathsProbes = 40000;

template <class Real>
WARPDICE_FUNCTION Real maths_probe(unsigned probe) {
  using Word = detail::WordOf<Real>;
  using F = detail::ScalarFormulas<Real>;
  Philox engine(Seed{probe});
  const std::uint64_t low = engine();
  const auto noise = static_cast<Word>(low | (std::uint64_t{engine()} << 32));
  const Word specials[] = {0, 1, F::kSmallestNormalBits, F::kOneBits, F::kInfinityBits, F::kNanBits};
  const unsigned argument = probe / 5;
  // Any bits at all, or a number between 2^-20 and 2^12.
  const Word moderate = F::kOneBits - (Word{20} << F::kMantissaBits) + noise % (Word{32} << F::kMantissaBits);
  const Word bits = argument < 12 ? specials[argument / 2] : argument % 8 < 2 ? noise : moderate;
  const Real x = detail::as_real(static_cast<Word>(argument % 2 == 0 ? bits : bits ^ F::kSignBit));
  switch (probe % 5) {
    case 0:
      return kernel::log(x);
    case 1:
      return kernel::exp(x);
    case 2:
      return kernel::sinpi(x);
    case 3:
      return kernel::normal_quantile(x);
    default:
      return kernel::cospi(x);
  }
}

}  // namespace warpdice::testing
