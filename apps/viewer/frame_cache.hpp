// The frames around one place of a show, made on a thread of their own, within a budget of memory.
#pragma once

#include <condition_variable>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "populations.hpp"
#include "source.hpp"

namespace warpdice::viewer {

using SharedFrame = std::shared_ptr<const Frame>;

class FrameCache {
 public:
  /// The frame that aim() names is kept even if it alone exceeds the budget.
  FrameCache(const Show& show, std::size_t max_bytes, std::size_t first);
  ~FrameCache();
  FrameCache(const FrameCache&) = delete;
  FrameCache& operator=(const FrameCache&) = delete;

  /// Makes that frame first, and then those at multiples of `stride` from it: three ahead for each one behind.
  void aim(std::size_t number, std::ptrdiff_t stride);

  /// Null if it is not there yet. Throws what went wrong in making it.
  [[nodiscard]] SharedFrame ready(std::size_t number) const;

  /// Calls aim(), and waits for the frame.
  SharedFrame wait_for(std::size_t number, std::ptrdiff_t stride);

  /// Waits until the cache is full or has all wanted frames, and lists them.
  [[nodiscard]] std::vector<std::size_t> settled() const;

  [[nodiscard]] std::vector<float> populations(std::size_t up_to) const;

 private:
  struct Entry {
    SharedFrame frame;
    std::exception_ptr error;
  };

  /// The frames to make, the most urgent first.
  [[nodiscard]] std::vector<std::size_t> wanted() const;
  [[nodiscard]] std::optional<std::size_t> first_missing() const;
  /// Takes out the frames that are not wanted.
  std::vector<Entry> swept();
  Entry make(std::size_t number);
  void sample_recording();
  void work();

  const Show show_;
  const std::size_t frame_budget_;
  Source source_;

  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  std::map<std::size_t, Entry> entries_;
  Populations populations_;
  std::size_t aim_;
  std::ptrdiff_t stride_ = 1;
  /// What the next frame is taken to need, and the aim at which that was seen.
  std::size_t usual_bytes_ = 0;
  std::size_t sized_at_ = 0;
  bool is_ending_ = false;
  std::thread thread_;
};

}  // namespace warpdice::viewer
