#include "cli/common/ranks.hpp"

#include <cstdio>
#include <cstdlib>

#include "cli/common/modules.hpp"
#include "mpi/ranks.hpp"
#include "runtime/fail.hpp"
#include "warpdice/random.hpp"

namespace warpdice::cli {
namespace {

mpi::Ranks* ranks = nullptr;

struct Launch {
  int rank = 0, size = 0;
};

/// As the launchers of Open MPI and MPICH tell it.
Launch launch() {
  const auto number = [](const char* name) {
    const char* const text = std::getenv(name);
    return text == nullptr ? -1 : static_cast<int>(std::strtol(text, nullptr, 10));
  };
  if (number("WARPDICE_MPI") == 0) {
    return {};
  }
  const Launch open_mpi{number("OMPI_COMM_WORLD_RANK"), number("OMPI_COMM_WORLD_SIZE")};
  return open_mpi.size > 0 ? open_mpi : Launch{number("PMI_RANK"), number("PMI_SIZE")};
}

}  // namespace

void join_ranks() {
  if (launch().size <= 1) {
    return;
  }
  void* join = nullptr;
  try {
    join = load_function({"warpdice-mpi.so", "MPI", "Open MPI"}, "warpdice_join_ranks");
  } catch (const Error&) {
    // The root lacks it too, and says so. If not, its launcher tells of this rank's leaving.
    if (launch().rank > 0) {
      throw Idle();
    }
    throw;
  }
  ranks = reinterpret_cast<decltype(&warpdice_join_ranks)>(join)();
  if (ranks->size() != rank_count()) {
    keep_ranks(launch().rank == 0 ? 1 : 0);
    fail<Error>("{} ranks were started, and MPI sees {}: use the mpirun of the MPI that this was built with",
                rank_count(), ranks->size());
  }
}

int conclude(int status, const std::string& complaint) {
  if (ranks != nullptr) {
    return ranks->conclude(status, complaint);
  }
  std::fputs(complaint.c_str(), stderr);
  return status;
}

runtime::Team& team() { return ranks != nullptr ? *ranks : runtime::Team::alone(); }

std::uint64_t rank_count() { return static_cast<std::uint64_t>(std::max(launch().size, 1)); }

Neighbours neighbours() {
  return team().size() > 1 ? Neighbours{ranks->local_rank, ranks->local_size} : Neighbours{0, 1};
}

void keep_ranks(unsigned most) {
  if (!team().shrink(most)) {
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
  if (output.is_terminal() && launch().size <= 0) {
    fail("raw bytes would garble the terminal: pipe them, or use {}", advice);
  }
}

}  // namespace warpdice::cli
