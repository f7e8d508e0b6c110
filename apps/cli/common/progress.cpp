#include "cli/common/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>

#include "cli/common/ranks/ranks.hpp"

namespace warpdice::cli {
namespace {

constexpr const char* kClearLine = "\r\x1b[K";

}  // namespace

Progress::Progress(bool wanted, std::optional<std::uint64_t> total, const char* unit)
    : enabled_(wanted && team().is_root() && isatty(STDERR_FILENO) == 1), total_(total), unit_(unit) {}

Progress::~Progress() {
  if (shown_) {
    std::fputs(kClearLine, stderr);
  }
}

void Progress::advance(std::uint64_t values) {
  done_ += values;
  const auto now = Clock::now();
  if (!enabled_ || now < next_) {
    return;
  }
  next_ = now + std::chrono::milliseconds(200);
  const auto done = static_cast<double>(done_);
  const double rate = done / std::chrono::duration<double>(now - start_).count();
  std::string line = fmt::format("{}{:.3g} {}, {:.3g} a second", kClearLine, done, unit_, rate);
  if (total_) {
    const auto total = static_cast<double>(*total_);
    line += fmt::format(", {:.0f}%, {:.0f} s left", 100 * done / total, (total - done) / rate);
  }
  std::fputs(line.c_str(), stderr);
  shown_ = true;
}

}  // namespace warpdice::cli
