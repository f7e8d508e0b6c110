// Bulk random numbers: the same bits on every device.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "warpdice/buffer.hpp"
#include "warpdice/distributions.hpp"
#include "warpdice/fill.hpp"
#include "warpdice/kernel/philox.hpp"
#include "warpdice/span.hpp"
#include "warpdice/strings.hpp"

namespace warpdice {

/// Which samplers turn words into values. A version keeps its bits for good; 1 is the only one.
struct AlgorithmVersion {
  std::uint32_t value = 1;
  bool operator==(const AlgorithmVersion&) const = default;
};

/// A seed from the operating system's secure source.
Seed random_seed();

/// A position in a sequence of draws. Draw i depends on the seed, the stream, i and what is asked for,
/// and on nothing else. A copy gives the same values; use one generator in one thread at a time.
class Generator {
 public:
  explicit Generator(Seed seed, Stream stream = {}, std::uint64_t offset = 0, AlgorithmVersion version = {});

  /// Fills `out` with the next draws, in row-major order. See the function fill() for outputs and errors.
  void fill(const ArrayView& out, const Distribution& distribution = Bits{});

  /// `out` may also be host memory for strings on a GPU. That makes them and sends them over, and this waits for it.
  void fill(Span<char> out, const Strings& strings);

  /// Skips draws, in constant time.
  void discard(std::uint64_t draws);

  [[nodiscard]] Seed seed() const { return seed_; }
  [[nodiscard]] Stream stream() const { return stream_; }
  [[nodiscard]] AlgorithmVersion algorithm_version() const { return version_; }

  /// The index of the next draw.
  [[nodiscard]] std::uint64_t offset() const { return offset_; }

  /// The state as one line of text, which every later release can restore.
  [[nodiscard]] std::string save() const;
  static Generator restore(std::string_view state);

  bool operator==(const Generator&) const = default;

 private:
  Seed seed_;
  Stream stream_;
  std::uint64_t offset_;
  AlgorithmVersion version_;
};

/// A Generator whose offset lives on a device, so that each replay of a CUDA graph draws new values.
/// A plain Generator refuses to be captured. Fills of one DeviceGenerator must not run at the same time.
class DeviceGenerator {
 public:
  /// Carries on from where `start` is. Construct it before the capture begins.
  DeviceGenerator(const Device& device, const Generator& start);

  void fill(const ArrayView& out, const Distribution& distribution = Bits{});
  void fill(Span<char> out, const Strings& strings);

  /// Synchronises the device given at construction, and returns a Generator that carries on from here.
  [[nodiscard]] Generator to_generator() const;

 private:
  void check_output(const Device& device) const;

  Generator start_;
  Buffer<std::uint64_t> offset_;
};

}  // namespace warpdice
