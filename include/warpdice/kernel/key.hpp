// Keys, and how new ones are derived from them. Header-only, for host code and CUDA kernels.
#pragma once

#include "detail/sampler.hpp"
#include "philox.hpp"

namespace warpdice {

/// All that decides a sequence of draws. In an array, a key is two 64-bit integers in this order.
struct Key {
  Seed seed{};
  Stream stream{};
};

namespace detail {

enum class Derivation : std::uint8_t { fold_in, split };

WARPDICE_FUNCTION Key derived(Key key, Derivation how, std::uint64_t number) {
  const PhiloxKey hashed = derived_key(key.seed.value, kAlgorithmVersion, static_cast<std::uint32_t>(DrawKind::key), 64,
                                       static_cast<std::uint32_t>(how), 0);
  const PhiloxBlock block = philox_block(hashed, key.stream.value, number);
  return {Seed{joined_halves(block.c1, block.c0)}, Stream{joined_halves(block.c3, block.c2)}};
}

}  // namespace detail

/// A new key for each number, such as that of a step. Its draws are independent of those of `key`.
WARPDICE_FUNCTION Key fold_in(Key key, std::uint64_t number) {
  return detail::derived(key, detail::Derivation::fold_in, number);
}

/// One of the keys that `key` splits into. They are not those of fold_in.
WARPDICE_FUNCTION Key split(Key key, std::uint64_t child) {
  return detail::derived(key, detail::Derivation::split, child);
}

}  // namespace warpdice
