// How many rays the window spends on a picture: as many as keep it fluent while it moves, and more while it rests.
#pragma once

#include <algorithm>
#include <cmath>

#include "session.hpp"

namespace warpdice::viewer {

/// Level k has 2^k rays a pixel. Below 0, the picture is smaller than the window, and is stretched.
class Quality {
 public:
  /// False if the last picture is as good as it gets.
  bool wants_picture(bool has_changed) {
    const bool may_improve = level_ < 0 || (level_ < kFinest && last_seconds_ < 0.05);
    is_moving_ = has_changed;
    level_ = has_changed ? moving_level_ : level_ + (may_improve ? 1 : 0);
    return has_changed || may_improve;
  }

  [[nodiscard]] int samples() const { return 1 << std::max(level_, 0); }

  [[nodiscard]] PictureSize size_for(PictureSize window) const {
    const double scale = std::exp2(std::min(level_, 0) / 2.0);
    return {static_cast<int>(std::ceil(window.width * scale)), static_cast<int>(std::ceil(window.height * scale))};
  }

  void note(double seconds) {
    last_seconds_ = seconds;
    // Fewer pixels are a last resort, and worth a lower frame rate.
    const double max_seconds = moving_level_ > 0 ? 1.0 / 80 : 1.0 / 25;
    const double min_seconds = moving_level_ >= 0 ? 1.0 / 240 : 1.0 / 75;
    if (is_moving_) {
      moving_level_ = std::clamp(moving_level_ + (seconds > max_seconds   ? -1
                                                  : seconds < min_seconds ? 1
                                                                          : 0),
                                 kCoarsest, kFinest - 1);
    }
  }

 private:
  static constexpr int kCoarsest = -4;
  static constexpr int kFinest = 3;

  int moving_level_ = -2;
  int level_ = kFinest;
  bool is_moving_ = false;
  double last_seconds_ = 0;
};

}  // namespace warpdice::viewer
