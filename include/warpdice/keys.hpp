// Arrays of keys, on the CPU and CUDA. They are i64 or u64, and their last axis holds a seed and a stream.
#pragma once

#include "warpdice/kernel/key.hpp"
#include "warpdice/parameter.hpp"

namespace warpdice {

/// Sets each key of `out` to fold_in(key, number), without waiting for a GPU. `keys` is broadcast to `out`, and the
/// integers `numbers` to all its axes but the last. A negative number counts modulo 2^64.
void fold_in(const ArrayView& out, const ConstArrayView& keys, const Parameter& numbers);

/// Sets out[..., k, :] to split(keys[..., :], k), without waiting for a GPU.
void split(const ArrayView& out, const ConstArrayView& keys);

}  // namespace warpdice
