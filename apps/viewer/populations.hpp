// The population along a timeline of any length, in bounded memory.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace warpdice::viewer {

class Populations {
 public:
  static constexpr std::size_t kMaxPoints = 512;

  void note(std::size_t frame, std::uint64_t population) {
    for (; frame / spacing_ >= kMaxPoints; spacing_ *= 2) {
      for (std::size_t k = 0; 2 * k < points_.size(); ++k) {
        points_[k] = points_[2 * k];
      }
      points_.resize((points_.size() + 1) / 2);
    }
    // Frames that were passed over take the next one's value, until they are seen.
    if (frame / spacing_ >= points_.size() || frame % spacing_ == 0) {
      points_.resize(std::max(points_.size(), frame / spacing_ + 1), static_cast<float>(population));
      points_[frame / spacing_] = static_cast<float>(population);
    }
  }

  /// Evenly spaced, from frame 0.
  [[nodiscard]] std::vector<float> up_to(std::size_t frame) const {
    return {points_.data(), points_.data() + std::min(points_.size(), frame / spacing_ + 1)};
  }

 private:
  std::vector<float> points_;
  std::size_t spacing_ = 1;
};

}  // namespace warpdice::viewer
