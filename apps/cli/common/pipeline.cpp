#include "cli/common/pipeline.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>

#include "runtime/cpu/thread_pool.hpp"
#include "runtime/download.hpp"

namespace warpdice::cli {
namespace {

/// One piece is being made, one is in transfer and one is being written.
constexpr std::size_t kPiecesInFlight = 3;

/// Only a piece of one long row has more, and it is then alone in memory.
constexpr std::size_t kMaxPieceBytes = std::size_t{16} << 20;

/// Counts the pieces that each side has finished, and lets each wait for the other.
class Handover {
 public:
  /// False if the other side has stopped.
  bool wait_for_room(std::uint64_t piece, std::size_t in_flight) {
    return wait_until([&] { return piece < consumed_ + in_flight; });
  }
  bool wait_for_piece(std::uint64_t piece) {
    return wait_until([&] { return piece < produced_; });
  }

  void mark_produced() {
    change([&] { ++produced_; });
  }
  void mark_consumed() {
    change([&] { ++consumed_; });
  }
  void stop() {
    change([&] { stopped_ = true; });
  }

 private:
  bool wait_until(const std::function<bool()>& ready) {
    std::unique_lock lock(mutex_);
    while (!stopped_ && !ready()) {
      // The other side is the slower one, and has more use for the cores.
      runtime::rest_helpers();
      changed_.wait(lock);
    }
    return !stopped_;
  }

  void change(const std::function<void()>& apply) {
    {
      const std::scoped_lock lock(mutex_);
      apply();
    }
    changed_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::uint64_t produced_ = 0;
  std::uint64_t consumed_ = 0;
  bool stopped_ = false;
};

/// On a single core, a second thread for the writing would only add a switch for each piece.
bool takes_turns(const Pipeline& pipeline) {
  return pipeline.device.backend() == Backend::cpu && Device::cpu().threads() == 1;
}

class Pieces {
 public:
  explicit Pieces(const Pipeline& pipeline)
      : pipeline_(pipeline),
        size_(pipeline.piece_size),
        in_flight_(takes_turns(pipeline) || size_ * pipeline.value_bytes > kMaxPieceBytes ? 1 : kPiecesInFlight) {
    for (std::size_t piece = 0; piece < in_flight_ && count_of(piece) > 0; ++piece) {
      downloads_.emplace_back(pipeline.device, size_ * pipeline.value_bytes);
    }
  }

  void produce_all() {
    for (std::uint64_t piece = 0; count_of(piece) > 0 && handover_.wait_for_room(piece, in_flight_); ++piece) {
      produce(piece);
      handover_.mark_produced();
    }
  }

  void consume_all() {
    for (std::uint64_t piece = 0; count_of(piece) > 0 && handover_.wait_for_piece(piece); ++piece) {
      consume(piece);
      handover_.mark_consumed();
    }
  }

  void run_in_turns() {
    for (std::uint64_t piece = 0; count_of(piece) > 0; ++piece) {
      produce(piece);
      consume(piece);
    }
  }

  /// Runs one side. If it throws, the other is told to stop.
  void run_side(void (Pieces::*side)()) {
    try {
      (this->*side)();
    } catch (...) {
      handover_.stop();
      throw;
    }
  }

 private:
  void produce(std::uint64_t piece) {
    runtime::Download& download = downloads_[piece % in_flight_];
    pipeline_.produce(download.device(), download.source(), {number_of(piece) * size_, count_of(piece)});
    download.start(count_of(piece) * pipeline_.value_bytes);
  }

  void consume(std::uint64_t piece) {
    pipeline_.consume(downloads_[piece % in_flight_].finish(), {number_of(piece) * size_, count_of(piece)});
  }

  /// The index of this rank's piece among those of all ranks.
  [[nodiscard]] std::uint64_t number_of(std::uint64_t piece) const { return piece * pipeline_.ranks + pipeline_.rank; }

  [[nodiscard]] std::size_t count_of(std::uint64_t piece) const {
    if (!pipeline_.count) {
      return size_;
    }
    const std::uint64_t full_pieces = *pipeline_.count / size_;
    if (number_of(piece) == full_pieces) {
      return *pipeline_.count % size_;
    }
    return number_of(piece) < full_pieces ? size_ : 0;
  }

  const Pipeline& pipeline_;
  std::size_t size_;
  std::size_t in_flight_;
  std::deque<runtime::Download> downloads_;
  Handover handover_;
};

}  // namespace

std::size_t piece_size(const Device& device, std::size_t value_bytes, std::size_t row,
                       std::optional<std::uint64_t> count) {
  // A CPU's pieces are written while they are still in its cache. A GPU's must repay a launch and a transfer.
  constexpr std::size_t kBytesPerThread = std::size_t{1} << 20;
  const std::size_t bytes = device.backend() == Backend::cpu
                                ? std::min(kMaxPieceBytes, kBytesPerThread * static_cast<std::size_t>(device.threads()))
                                : kMaxPieceBytes;
  return std::max<std::uint64_t>(std::min(count.value_or(bytes), bytes / value_bytes) / row, 1) * row;
}

void run_pipeline(const Pipeline& pipeline) {
  Pieces pieces(pipeline);
  if (takes_turns(pipeline)) {
    return pieces.run_in_turns();
  }
  // Its destructor waits for the thread, also when the producer throws.
  std::future<void> consumer = std::async(std::launch::async, [&] { pieces.run_side(&Pieces::consume_all); });
  pieces.run_side(&Pieces::produce_all);
  consumer.get();
}

}  // namespace warpdice::cli
