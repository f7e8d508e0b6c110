// Seeding, skipping, saving and filling from warp generators. kernel/warp.hpp runs them in your kernels.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "warpdice/buffer.hpp"
#include "warpdice/distance.hpp"
#include "warpdice/kernel/philox.hpp"
#include "warpdice/kernel/warp_parameters.hpp"
#include "warpdice/span.hpp"

namespace warpdice {

/// The states of some generators of one engine, on a device. Work runs in that device's stream, and only
/// save() waits for it. An engine of your own is refused unless its period is proved to be full.
class WarpGenerators {
 public:
  /// Generators `first` to `first + count` of a seed and stream. No two generators of any seeds and streams
  /// overlap in their first 2^255 steps (2^63 with 8 lanes).
  WarpGenerators(const Device& device, const WarpParameters& engine, std::size_t count, Seed seed, Stream stream = {},
                 std::uint64_t first = 0);

  /// The first state comes from the operating system's secure source, and the rest are spaced out as above.
  static WarpGenerators from_system(const Device& device, const WarpParameters& engine, std::size_t count);

  /// A copy of whole states, which may be on any device. A state of all zeros is refused.
  static WarpGenerators from_words(const Device& device, const WarpParameters& engine, Span<const std::uint32_t> words);

  /// From what save() gave, in this or any earlier release.
  static WarpGenerators restore(const Device& device, const WarpParameters& engine, std::string_view saved);
  [[nodiscard]] std::string save() const;

  /// Moves every generator on, in a time that does not grow with the distance.
  void discard(const Distance& steps);

  /// Gives each generator in turn an equal share of `out`, a whole number of steps. A generator is the work of one
  /// warp or one thread, so a large GPU needs thousands. It runs in the stream of `out`.
  void fill(Span<std::uint32_t> out);

  [[nodiscard]] const WarpParameters& engine() const { return engine_; }
  [[nodiscard]] const Device& device() const { return states_.device(); }
  [[nodiscard]] std::size_t size() const { return states_.size() / engine_.state_words(); }

  /// One state after another: what kernels load from and save to.
  [[nodiscard]] Span<std::uint32_t> states() { return states_; }
  [[nodiscard]] Span<const std::uint32_t> states() const { return states_; }

 private:
  WarpGenerators(const Device& device, const WarpParameters& engine, std::size_t count);

  WarpParameters engine_;
  Buffer<std::uint32_t> states_;
};

}  // namespace warpdice
