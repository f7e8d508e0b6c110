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

/// The limit on one buffer's size, and on the sum of all sizes and alignments.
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
  /// Its name in error messages.
  std::string name = {};
  std::int64_t lower = 0;
  std::int64_t upper = 0;
  std::uint64_t size = 0;
  std::uint64_t alignment = 1;
  std::vector<Gap> gaps = {};
  /// An offset to try first.
  std::optional<std::uint64_t> hint = {};
  /// An offset that the buffer must get.
  std::optional<std::uint64_t> offset = {};
};

struct PackOptions {
  /// With a capacity, any packing that fits will do. Without one, the height is minimised.
  std::optional<std::uint64_t> capacity = {};
  /// Without a limit, the search for a fit takes up to a minute, and that for the minimum a fixed number of steps,
  /// which last a second or two.
  std::optional<std::chrono::duration<double>> time_limit = {};
};

enum class Outcome : std::uint8_t {
  fits,
  /// It is proved that no packing fits the capacity.
  impossible,
  timed_out,
};

/// The best packing that was found. Its buffers never overlap, even if it exceeds the capacity.
struct Packing {
  Outcome outcome = Outcome::fits;
  std::vector<std::uint64_t> offsets;
  /// The largest offset + size.
  std::uint64_t height = 0;
  /// No packing has a lower height than this.
  std::uint64_t lower_bound = 0;

  [[nodiscard]] bool is_optimal() const { return height == lower_bound; }
};

/// The same requests give the same offsets, unless the time limit cuts in.
Packing pack(std::span<const Request> requests, const PackOptions& options = {});

std::string_view to_string(Outcome outcome);

}  // namespace warpdice::plan
