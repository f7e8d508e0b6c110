#include "cli/common/ranks/ranks.hpp"

#include <cstdio>
#include <utility>

#include "cli/common/modules.hpp"
#include "cli/common/ranks/launcher.hpp"
#include "mpi/ranks.hpp"
#include "runtime/fail.hpp"
#include "warpdice/random.hpp"

namespace warpdice::cli {
namespace {

mpi::Ranks* ranks = nullptr;
unsigned started_ranks = 1;
std::optional<LocalRanks> local_ranks_when_separate;

}  // namespace

void join_ranks() {
  const std::optional<Launch> launch = detect_launch();
  if (!launch || launch->size.value_or(2) <= 1) {
    return;
  }
  void* join = nullptr;
  try {
    join = load_function({"warpdice-mpi.so", "MPI", "Open MPI", "apt: libopenmpi-dev; conda: openmpi"},
                         "warpdice_join_ranks");
  } catch (const Error& error) {
    // The root lacks it too, and says so. If not, the launcher reports that this rank has left.
    if (launch->rank > 0) {
      throw Idle();
    }
    fail<Error>("{}. To run each process on its own, set WARPDICE_MPI=0", error.what());
  }
  ranks = reinterpret_cast<decltype(&warpdice_join_ranks)>(join)();
  started_ranks = ranks->size();
  // Under another MPI's launcher, each process believes that it is the only one.
  if (started_ranks != launch->size.value_or(started_ranks) || launch->rank >= started_ranks) {
    keep_ranks(launch->rank == 0 || !launch->size ? 1 : 0);
    fail<Error>(
        "several ranks were started, and MPI sees {}: use the mpirun of the MPI that this was built with, or an "
        "srun --mpi that it supports. To run each process on its own, set WARPDICE_MPI=0",
        started_ranks);
  }
}

void separate_ranks() {
  local_ranks_when_separate = local_ranks();
  started_ranks = 1;
  std::exchange(ranks, nullptr)->conclude(0, "");
}

int conclude(int status, const std::string& message) {
  if (ranks != nullptr) {
    return ranks->conclude(status, message);
  }
  std::fputs(message.c_str(), stderr);
  return status;
}

runtime::Team& team() { return ranks != nullptr ? *ranks : runtime::Team::alone(); }

std::uint64_t rank_count() { return started_ranks; }

LocalRanks local_ranks() {
  return team().size() > 1 ? LocalRanks{ranks->local_rank, ranks->local_size}
                           : local_ranks_when_separate.value_or(LocalRanks{0, 1});
}

void keep_ranks(unsigned max_ranks) {
  if (!team().shrink(max_ranks)) {
    throw Idle();
  }
}

void stop_other_ranks() {
  if (ranks != nullptr) {
    ranks->raise_alarm();
  }
}

void check_other_ranks() {
  if (ranks != nullptr) {
    ranks->check_alarm();
  }
}

Seed draw_seed() { return team().of_root(random_seed()); }

void refuse_terminal(const io::Output& output, std::string_view advice) {
  // A launcher gives its ranks a terminal, wherever its own output goes.
  if (output.is_terminal() && !detect_launch()) {
    fail("raw bytes would garble the terminal: pipe them, or use {}", advice);
  }
}

}  // namespace warpdice::cli
