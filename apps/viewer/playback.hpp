// Play, pause, step and seek. Nothing here waits for a frame: the last one stays until the next is there.
#pragma once

#include <future>
#include <string>

#include "frame_cache.hpp"

namespace warpdice::viewer {

class Playback {
 public:
  Playback(const Show& show, std::size_t cache_bytes, std::size_t first);

  /// Moves on by the time that has passed. Where it pauses by itself before the end, as when a frame fails, it returns
  /// why.
  std::optional<std::string> tick(double seconds);

  /// At an end, it starts again from the other.
  void play(bool backwards);
  void pause();
  void step(std::ptrdiff_t frames);
  void seek(std::size_t number);

  /// Goes on with another show, from one of its frames.
  void replace(const Show& show, std::size_t first = 0);

  /// Frames a second. Beyond 60, some are passed over.
  int speed = 15;

  [[nodiscard]] const Show& show() const { return show_; }
  [[nodiscard]] bool is_playing() const { return is_playing_; }
  [[nodiscard]] bool is_backwards() const { return is_backwards_; }
  [[nodiscard]] bool is_waiting() const { return is_waiting_; }
  /// It is null until the show's first frame is ready.
  [[nodiscard]] const SharedFrame& frame() const { return frame_; }
  [[nodiscard]] std::size_t target() const { return target_; }
  /// The last frame of the show, or the furthest so far.
  [[nodiscard]] std::size_t end() const { return show_.last.value_or(furthest_); }
  [[nodiscard]] std::vector<float> populations() const { return cache_->populations(end()); }

 private:
  [[nodiscard]] std::ptrdiff_t stride() const;
  [[nodiscard]] std::size_t moved(std::ptrdiff_t frames) const;
  [[nodiscard]] bool is_at_end() const { return moved(is_backwards_ ? -1 : 1) == target_; }

  Show show_;
  std::size_t cache_bytes_;
  std::unique_ptr<FrameCache> cache_;
  /// Caches whose threads are finishing their frames.
  std::future<void> retired_;
  SharedFrame frame_;
  std::size_t target_;
  std::size_t furthest_;
  double frames_owed_ = 0;
  bool is_playing_ = false;
  bool is_backwards_ = false;
  bool is_waiting_ = true;
};

}  // namespace warpdice::viewer
