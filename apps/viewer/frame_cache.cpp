#include "frame_cache.hpp"

#include <algorithm>
#include <limits>

#include "warpdice/error.hpp"

namespace warpdice::viewer {
namespace {

constexpr std::size_t kMaxFrames = 64;

}  // namespace

// A run's checkpoints get half of the budget.
FrameCache::FrameCache(const Show& show, std::size_t max_bytes, std::size_t first)
    : show_(show),
      frame_budget_(show.recording ? max_bytes : max_bytes / 2),
      source_(show, max_bytes - frame_budget_),
      aim_(first),
      thread_([this] { work(); }) {}

FrameCache::~FrameCache() {
  {
    const std::scoped_lock lock(mutex_);
    is_ending_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void FrameCache::aim(std::size_t number, std::ptrdiff_t stride) {
  const std::scoped_lock lock(mutex_);
  if (number != aim_ || stride != stride_) {
    aim_ = number;
    stride_ = stride;
    changed_.notify_all();
  }
}

SharedFrame FrameCache::ready(std::size_t number) const {
  const std::scoped_lock lock(mutex_);
  const auto entry = entries_.find(number);
  if (entry != entries_.end() && entry->second.error) {
    std::rethrow_exception(entry->second.error);
  }
  return entry != entries_.end() ? entry->second.frame : nullptr;
}

SharedFrame FrameCache::wait_for(std::size_t number, std::ptrdiff_t stride) {
  aim(number, stride);
  {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return entries_.contains(number); });
  }
  return ready(number);
}

std::vector<std::size_t> FrameCache::settled() const {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !first_missing(); });
  std::vector<std::size_t> numbers(entries_.size());
  std::ranges::transform(entries_, numbers.begin(), [](const auto& entry) { return entry.first; });
  return numbers;
}

std::vector<float> FrameCache::populations(std::size_t up_to) const {
  const std::scoped_lock lock(mutex_);
  return populations_.up_to(up_to);
}

std::vector<std::size_t> FrameCache::wanted() const {
  const std::size_t last = show_.last.value_or(std::numeric_limits<std::size_t>::max());
  const auto stride = static_cast<std::size_t>(std::abs(stride_));
  std::vector<std::size_t> numbers;
  std::size_t bytes = 0;
  for (std::size_t turn = 0; turn < kMaxFrames; ++turn) {
    const bool is_onward = turn % 4 != 0;
    const std::size_t distance = stride * (is_onward ? turn - turn / 4 : turn / 4);
    const bool is_later = is_onward == (stride_ > 0);
    if (distance > (is_later ? last - aim_ : aim_)) {
      continue;
    }
    const std::size_t number = is_later ? aim_ + distance : aim_ - distance;
    const auto entry = entries_.find(number);
    bytes += entry != entries_.end() && entry->second.frame ? entry->second.frame->bytes() : usual_bytes_;
    if (bytes > frame_budget_ && turn > 0) {
      break;
    }
    numbers.push_back(number);
  }
  return numbers;
}

std::optional<std::size_t> FrameCache::first_missing() const {
  const std::vector<std::size_t> numbers = wanted();
  const auto missing = std::ranges::find_if(numbers, [&](std::size_t number) { return !entries_.contains(number); });
  return missing != numbers.end() ? std::optional(*missing) : std::nullopt;
}

std::vector<FrameCache::Entry> FrameCache::swept() {
  const std::vector<std::size_t> numbers = wanted();
  std::vector<Entry> unwanted;
  for (auto entry = entries_.begin(); entry != entries_.end();) {
    if (std::ranges::count(numbers, entry->first) == 0) {
      unwanted.push_back(std::move(entries_.extract(entry++).mapped()));
    } else {
      ++entry;
    }
  }
  return unwanted;
}

FrameCache::Entry FrameCache::make(std::size_t number) try {
  const std::optional<life::World> world = source_.world(number, [&] {
    const std::scoped_lock lock(mutex_);
    return !is_ending_ && first_missing() == number;
  });
  return {world ? std::make_shared<const Frame>(frame_of(number, *world, show_.cpu)) : nullptr, nullptr};
} catch (...) {
  return {nullptr, std::current_exception()};
}

void FrameCache::sample_recording() try {
  const std::size_t frames = show_.recording ? show_.last.value_or(0) + 1 : 0;
  for (std::size_t number = 0; show_.recording && number < frames; number += frames / Populations::kMaxPoints / 2 + 1) {
    const std::uint64_t population = show_.recording->frame(number).population;
    const std::scoped_lock lock(mutex_);
    populations_.note(number, population);
  }
} catch (const Error&) {  // NOLINT(bugprone-empty-catch): the frames themselves will say what is wrong with the file
}

void FrameCache::work() {
  sample_recording();
  std::unique_lock lock(mutex_);
  for (;;) {
    changed_.wait(lock, [&] { return is_ending_ || first_missing(); });
    if (is_ending_) {
      return;
    }
    const std::size_t number = first_missing().value_or(aim_);
    std::vector<Entry> unwanted = swept();
    lock.unlock();
    unwanted.clear();
    const Entry entry = make(number);
    lock.lock();
    if (entry.frame) {
      // While the aim stays, this only grows, so that what was too large is not made again and again.
      usual_bytes_ = std::max(entry.frame->bytes(), aim_ == sized_at_ ? usual_bytes_ : 0);
      sized_at_ = aim_;
      populations_.note(number, entry.frame->summary.population);
    }
    if (entry.frame || entry.error) {
      entries_[number] = entry;
      swept();
      changed_.notify_all();
    }
  }
}

}  // namespace warpdice::viewer
