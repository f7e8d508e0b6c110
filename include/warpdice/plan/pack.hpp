// The packer alone: offsets for buffers whose lifetimes are known.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warpdice::plan {

/// Of one buffer, and of all together with their alignments.
inline constexpr std::uint64_t kMaxBytes = std::uint64_t{1} << 60;

/// During [lower, upper) the buffer takes only its bytes [bottom, top), which are none by default.
struct Gap {
  std::int64_t lower = 0;
  std::int64_t upper = 0;
  std::uint64_t bottom = 0;
  std::uint64_t top = 0;
};

/// A buffer that is live during [lower, upper).
struct Request {
  /// For messages.
  std::string name = {};
  std::int64_t lower = 0;
  std::int64_t upper = 0;
  std::uint64_t size = 0;
  std::uint64_t alignment = 1;
  std::vector<Gap> gaps = {};
  /// An offset to try first.
  std::optional<std::uint64_t> hint = {};
  /// An offset that it must have.
  std::optional<std::uint64_t> offset = {};
};

struct PackOptions {
  /// With it, any packing that fits will do. Without it, the height is minimised.
  std::optional<std::uint64_t> capacity = {};
  /// Without it, a fit is sought for a minute, and the minimum for a fixed number of steps: a second or two.
  std::optional<std::chrono::duration<double>> time_limit = {};
};

enum class Outcome : std::uint8_t {
  fits,
  /// Proved: nothing fits the capacity.
  impossible,
  timed_out,
};

/// The best that was found. Its buffers never overlap, also if it is over the capacity.
struct Packing {
  Outcome outcome = Outcome::fits;
  std::vector<std::uint64_t> offsets;
  /// The largest offset + size.
  std::uint64_t height = 0;
  /// No packing is lower.
  std::uint64_t lower_bound = 0;

  [[nodiscard]] bool is_optimal() const { return height == lower_bound; }
};

/// The same requests give the same offsets, unless the time limit cuts in.
Packing pack(std::span<const Request> requests, const PackOptions& options = {});

std::string_view to_string(Outcome outcome);

}  // namespace warpdice::plan
