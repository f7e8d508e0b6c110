// A progress line on standard error, for work that takes over a second on a terminal.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

namespace warpdice::cli {

class Progress {
 public:
  /// `wanted` is false where the line would mix with other output. `total` is none for work without end.
  Progress(bool wanted, std::optional<std::uint64_t> total, const char* unit = "values");

  /// Clears the line.
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  [[nodiscard]] bool is_enabled() const { return enabled_; }

  void advance(std::uint64_t values);

 private:
  using Clock = std::chrono::steady_clock;

  bool enabled_;
  bool shown_ = false;
  std::optional<std::uint64_t> total_;
  const char* unit_;
  std::uint64_t done_ = 0;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_ = start_ + std::chrono::seconds(1);
};

}  // namespace warpdice::cli
