// The derivation of an array of keys, as the back ends receive it.
#pragma once

#include "runtime/arrays/elements.hpp"
#include "warpdice/keys.hpp"

namespace warpdice::random {

struct KeyJob {
  /// kChild is added to the number.
  enum Array : std::uint8_t { kOut, kKeys, kNumbers, kChild };

  runtime::Layout layout;
  std::uint64_t count;
  std::uint64_t* out;
  const std::uint64_t* keys;
  /// From a key's seed to its stream.
  std::int64_t out_step, key_step;
  /// If this is null, `number` serves.
  const void* numbers;
  DType numbers_dtype;
  std::uint64_t number;
  detail::Derivation how;
};

WARPDICE_FUNCTION void derive_key(const KeyJob& job, std::uint64_t element) {
  const runtime::Offsets at = runtime::locate(&job.layout, 0, element);
  const std::uint64_t* const key = job.keys + static_cast<std::int64_t>(at.of[KeyJob::kKeys]);
  const std::uint64_t number = job.numbers == nullptr ? job.number + at.of[KeyJob::kChild]
                                                      : static_cast<std::uint64_t>(runtime::load_as<std::int64_t>(
                                                            job.numbers, job.numbers_dtype, at.of[KeyJob::kNumbers]));
  const Key derived = detail::derived({Seed{key[0]}, Stream{key[job.key_step]}}, job.how, number);
  std::uint64_t* const out = job.out + static_cast<std::int64_t>(at.of[KeyJob::kOut]);
  out[0] = derived.seed.value;
  out[job.out_step] = derived.stream.value;
}

namespace cuda {
void derive_keys(const Device& device, const KeyJob& job);
}

}  // namespace warpdice::random
