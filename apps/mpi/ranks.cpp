// The ranks of MPI_COMM_WORLD. No call blocks inside MPI, so that a rank that waits still hears an alarm.
#include "ranks.hpp"

#include <mpi.h>

#include <chrono>
#include <cstdio>
#include <limits>
#include <list>
#include <map>
#include <thread>

#include "runtime/fail.hpp"

// The checker follows neither requests in containers nor MPI_Test.
// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker)
namespace warpdice::mpi {
namespace {

enum Tag : std::uint8_t { kData, kAlarm };

/// A send or receive in progress. MPI may use its bytes until the request completes, so they must stay alive.
struct Transfer {
  runtime::Team::Message bytes;
  MPI_Request request = MPI_REQUEST_NULL;

  [[nodiscard]] int count() const { return static_cast<int>(bytes.size()); }
};

bool is_done(MPI_Request& request) {
  int done = 0;
  MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  return done != 0;
}

/// Polls, and sleeps for a sixteenth of the time that it has waited, so that an idle rank leaves its core to others.
void wait_until(const auto& is_ready) {
  using Clock = std::chrono::steady_clock;
  using namespace std::chrono_literals;
  const Clock::time_point start = Clock::now();
  while (!is_ready()) {
    if (const Clock::duration waited = Clock::now() - start; waited < 2ms) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::min<Clock::duration>(waited / 16, 2ms));
    }
  }
}

class World final : public Ranks {
 public:
  World(int rank, int size) : Ranks(static_cast<unsigned>(rank), static_cast<unsigned>(size)), all_(size) {
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &rank);
    MPI_Comm_size(machine, &size);
    MPI_Comm_free(&machine);
    local_rank = static_cast<unsigned>(rank);
    local_size = static_cast<unsigned>(size);
  }

  void send(unsigned to, Message message) override {
    constexpr std::size_t kMaxPendingSends = 16;
    if (message.size() > kLongestMessage) {
      fail("a message between ranks must be under 2 GiB, got {} bytes; run this on one rank", message.size());
    }
    wait([&] { return sends_.size() < kMaxPendingSends; });
    start_sending(static_cast<int>(to), kData, std::move(message));
  }

  void expect(unsigned from, std::size_t bytes) override {
    Transfer& next = receipts_[from].emplace_back(Transfer{Message(bytes, 0)});
    MPI_Irecv(next.bytes.data(), next.count(), MPI_BYTE, static_cast<int>(from), kData, MPI_COMM_WORLD, &next.request);
  }

  Message receive(unsigned from) override {
    std::list<Transfer>& expected = receipts_[from];
    if (expected.empty()) {
      MPI_Status status{};
      wait([&] { return has_come(static_cast<int>(from), kData, &status); });
      int count = 0;
      MPI_Get_count(&status, MPI_BYTE, &count);
      expect(from, static_cast<std::size_t>(count));
    }
    wait([&] { return is_done(expected.front().request); });
    Message message = std::move(expected.front().bytes);
    expected.pop_front();
    return message;
  }

  void check_alarm() override {
    if (has_come(MPI_ANY_SOURCE, kAlarm, MPI_STATUS_IGNORE)) {
      throw Alarm();
    }
  }

  void raise_alarm() override {
    for (int other = 0; other < all_; ++other) {
      start_sending(other, kAlarm, "");
    }
  }

  int conclude(int status, const std::string& message) override {
    constexpr int kStatuses = 256;
    constexpr int kNone = std::numeric_limits<int>::max();
    const int own = status == 0 ? kNone : static_cast<int>(rank()) * kStatuses + status;
    int first = kNone;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(&own, &first, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD, &request);
    wait_until([&] { return is_done(request); });
    if (first == own) {
      std::fputs(message.c_str(), stderr);
    }
    // The launcher kills all ranks once one has left with an error.
    MPI_Barrier(MPI_COMM_WORLD);
    if (first != kNone) {
      // Messages may be under way that nobody will take, which MPI_Finalize does not allow.
      return first % kStatuses;
    }
    drop_done_sends();
    MPI_Finalize();
    return 0;
  }

 private:
  static bool has_come(int from, Tag tag, MPI_Status* status) {
    int found = 0;
    MPI_Iprobe(from, tag, MPI_COMM_WORLD, &found, status);
    return found != 0;
  }

  void start_sending(int to, Tag tag, Message message) {
    Transfer& next = sends_.emplace_back(Transfer{std::move(message)});
    MPI_Isend(next.bytes.data(), next.count(), MPI_BYTE, to, tag, MPI_COMM_WORLD, &next.request);
  }

  void drop_done_sends() {
    sends_.remove_if([](Transfer& send) { return is_done(send.request); });
  }

  void wait(const auto& is_ready) {
    wait_until([&] {
      check_alarm();
      drop_done_sends();
      return is_ready();
    });
  }

  int all_;
  std::list<Transfer> sends_;
  std::map<unsigned, std::list<Transfer>> receipts_;
};

}  // namespace
}  // namespace warpdice::mpi
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

warpdice::mpi::Ranks* warpdice_join_ranks() {
  int threads = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &threads);
  if (threads < MPI_THREAD_SERIALIZED) {
    warpdice::fail<warpdice::Error>("this MPI was built without threads, and warpdice needs them");
  }
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  static warpdice::mpi::World world(rank, size);
  return &world;
}
