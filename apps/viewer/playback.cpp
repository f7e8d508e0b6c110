#include "playback.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace warpdice::viewer {

Playback::Playback(const Show& show, std::size_t cache_bytes, std::size_t first)
    : show_(show),
      cache_bytes_(cache_bytes),
      cache_(std::make_unique<FrameCache>(show, cache_bytes, first)),
      target_(first),
      furthest_(first) {}

std::ptrdiff_t Playback::stride() const {
  const std::ptrdiff_t frames = is_playing_ ? std::max(speed / 60, 1) : 1;
  return is_backwards_ ? -frames : frames;
}

std::size_t Playback::moved(std::ptrdiff_t frames) const {
  const auto distance = static_cast<std::size_t>(std::abs(frames));
  const std::size_t last = show_.last.value_or(std::numeric_limits<std::size_t>::max());
  return frames < 0 ? target_ - std::min(distance, target_) : target_ + std::min(distance, last - target_);
}

std::optional<std::string> Playback::tick(double seconds) {
  const auto due = static_cast<double>(std::abs(stride()));
  // Time that was lost is not made up for.
  frames_owed_ = is_playing_ ? std::min(frames_owed_ + seconds * speed, 2 * due) : 0;
  if (!is_waiting_ && frames_owed_ >= due) {
    frames_owed_ -= due;
    const std::size_t next = moved(stride());
    seek(target_ < show_.highlight ? std::min(next, show_.highlight.value_or(next)) : next);
  }
  cache_->aim(target_, stride());
  try {
    if (SharedFrame frame = is_waiting_ ? cache_->ready(target_) : nullptr) {
      frame_ = std::move(frame);
      furthest_ = std::max(furthest_, target_);
      is_waiting_ = false;
      is_playing_ = is_playing_ && !is_at_end();
      if (is_playing_ && !is_backwards_ && target_ == show_.highlight) {
        is_playing_ = false;
        return "Paused before it fills the grid. Space goes on, and Home goes back.";
      }
    }
  } catch (const std::exception& error) {
    is_waiting_ = is_playing_ = false;
    return error.what();
  }
  return std::nullopt;
}

void Playback::play(bool backwards) {
  is_backwards_ = backwards;
  is_playing_ = true;
  if (is_at_end()) {
    seek(backwards ? end() : 0);
  }
}

void Playback::pause() {
  // What is on the screen stays there.
  if (is_playing_ && frame_) {
    seek(frame_->number);
  }
  is_playing_ = false;
}

void Playback::step(std::ptrdiff_t frames) {
  pause();
  is_backwards_ = frames < 0;
  seek(moved(frames));
}

void Playback::seek(std::size_t number) {
  target_ = std::min(number, show_.last.value_or(number));
  is_waiting_ = true;
}

void Playback::replace(const Show& show, std::size_t first) {
  auto old = std::exchange(cache_, std::make_unique<FrameCache>(show, cache_bytes_, first));
  retired_ = std::async(std::launch::async, [old = std::move(old), earlier = std::move(retired_)]() mutable {
    old.reset();
    earlier = {};
  });
  show_ = show;
  frame_ = nullptr;
  furthest_ = first;
  is_backwards_ = false;
  seek(first);
}

}  // namespace warpdice::viewer
