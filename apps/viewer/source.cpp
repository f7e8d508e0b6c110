#include "source.hpp"

#include <chrono>
#include <limits>

namespace warpdice::viewer {
namespace {

/// Checkpoints are at multiples of this.
constexpr std::size_t kSpacing = 8;
constexpr std::size_t kMaxCheckpoints = 256;

/// Steps in strides of a few hundredths of a second. Returns false if it gave up.
bool step_while(life::Life& run, std::uint64_t generations, const std::function<bool()>& is_wanted) {
  using Clock = std::chrono::steady_clock;
  for (std::uint64_t stride = 1; generations > 0;) {
    if (!is_wanted()) {
      return false;
    }
    const Clock::time_point start = Clock::now();
    stride = std::min(stride, generations);
    run.step(stride);
    run.device().synchronize();
    generations -= stride;
    stride = Clock::now() - start < std::chrono::milliseconds(20) ? 2 * stride : (stride + 1) / 2;
  }
  return true;
}

}  // namespace

life::Life& Source::run_before(std::size_t number) {
  const auto after = checkpoints_.upper_bound(number);
  const std::size_t nearest = after == checkpoints_.begin() ? 0 : std::prev(after)->first;
  // A few steps cost less than a new start.
  if (run_ && number_of(*run_) <= number && number_of(*run_) + kSpacing >= nearest) {
    return *run_;
  }
  run_.reset();
  if (!device_) {
    device_ = show_.device();
  }
  if (nearest == 0 && show_.soup) {
    return run_.emplace(*device_, show_.start.rule, show_.start.space, *show_.soup, show_.algorithm);
  }
  return run_.emplace(*device_, nearest == 0 ? show_.start : checkpoints_.at(nearest), show_.algorithm);
}

/// Gaps may grow with their distance from the goal, so that going back is quick near it, and possible anywhere.
void Source::keep(std::size_t number, const life::World& world, std::size_t goal) {
  if (number == 0 || number % kSpacing != 0 || !checkpoints_.try_emplace(number, world).second) {
    return;
  }
  bytes_ += bytes_of(world.pattern);
  while (bytes_ > max_bytes_ || checkpoints_.size() > kMaxCheckpoints) {
    auto victim = checkpoints_.begin();
    double min_loss = std::numeric_limits<double>::infinity();
    std::size_t before = 0;
    for (auto one = checkpoints_.begin(); one != checkpoints_.end(); before = one++->first) {
      const std::size_t after =
          std::next(one) != checkpoints_.end() ? std::next(one)->first : std::max(one->first, goal);
      const std::size_t distance = std::max(one->first, goal) - std::min(one->first, goal);
      if (const double loss = static_cast<double>(after - before) / static_cast<double>(distance + kSpacing);
          loss < min_loss) {
        min_loss = loss;
        victim = one;
      }
    }
    bytes_ -= bytes_of(victim->second.pattern);
    checkpoints_.erase(victim);
  }
}

std::optional<life::World> Source::world(std::size_t number, const std::function<bool()>& is_wanted) try {
  if (show_.recording) {
    return show_.recording->world(number);
  }
  if (number == 0 && !show_.soup) {
    return show_.start;
  }
  if (const auto kept = checkpoints_.find(number); kept != checkpoints_.end()) {
    return kept->second;
  }
  life::Life& run = run_before(number);
  for (;;) {
    // On a long way, a checkpoint is left halfway through what remains, again and again.
    const std::size_t at = number_of(run);
    const bool is_far = number - at > 2 * kSpacing && max_bytes_ > 0;
    const std::size_t stop = is_far ? (number - (number - at) / 2) / kSpacing * kSpacing : number;
    if (!step_while(run, stop - at, is_wanted)) {
      return std::nullopt;
    }
    life::World world = run.world();
    keep(stop, world, number);
    if (stop == number) {
      return world;
    }
  }
} catch (...) {
  // It may have stopped within a generation.
  run_.reset();
  throw;
}

}  // namespace warpdice::viewer
