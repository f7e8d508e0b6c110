// Seeding, skipping, saving and filling from generators of the engine `mwc`. kernel/mwc.hpp runs them in your kernels.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "warpdice/buffer.hpp"
#include "warpdice/distance.hpp"
#include "warpdice/kernel/philox.hpp"
#include "warpdice/span.hpp"

namespace warpdice {

/// The states of some generators, on a device. Work runs in that device's stream, and only save() waits for it.
class MwcGenerators {
 public:
  /// Generators `first` to `first + count` of a seed and a stream, as kernel::Mwc(seed, stream, number) makes them.
  MwcGenerators(const Device& device, std::size_t count, Seed seed, Stream stream = {}, std::uint64_t first = 0);

  /// The seed and the stream come from the operating system's secure source.
  static MwcGenerators from_system(const Device& device, std::size_t count);

  /// A copy of whole states, which may be on any device. A state that the engine cannot run from is refused.
  static MwcGenerators from_words(const Device& device, Span<const std::uint32_t> words);

  /// From what save() gave, in this or any earlier release.
  static MwcGenerators restore(const Device& device, std::string_view saved);
  [[nodiscard]] std::string save() const;

  /// Moves every generator on by a number of words, however large.
  void discard(const Distance& words);

  /// Gives each generator in turn an equal share of `out`. Even one generator uses the whole device, because lanes and
  /// threads skip ahead to their own parts of a share. It runs in the stream of `out`.
  void fill(Span<std::uint32_t> out);

  [[nodiscard]] const Device& device() const { return states_.device(); }
  [[nodiscard]] std::size_t size() const { return states_.size() / kStateWords; }

  /// One state after another: what kernels load from and save to.
  [[nodiscard]] Span<std::uint32_t> states() { return states_; }
  [[nodiscard]] Span<const std::uint32_t> states() const { return states_; }

 private:
  static constexpr std::size_t kStateWords = 4;

  MwcGenerators(const Device& device, std::size_t count);

  Buffer<std::uint32_t> states_;
};

}  // namespace warpdice
