// The processes that an MPI launcher has started together. Without a launcher, there is one.
#pragma once

#include <exception>
#include <string>

#include "io/output.hpp"
#include "runtime/team.hpp"
#include "warpdice/kernel/philox.hpp"

namespace warpdice::cli {

/// Starts MPI if there is a launcher. Call it first.
void join_ranks();

/// Collective: ends MPI, so that each rank goes on as a team of one.
void separate_ranks();

/// Call it last. It prints the error message of the first rank that failed, and returns that rank's exit status.
int conclude(int status, const std::string& message);

/// The ranks that work on the job.
runtime::Team& team();

/// How many ranks were started for this job, idle ones included.
std::uint64_t rank_count();

struct LocalRanks {
  /// Of this rank among them.
  unsigned index;
  unsigned count;
};

/// The ranks that share this machine's cores and GPUs.
LocalRanks local_ranks();

/// What a rank throws when nothing is left for it to do.
struct Idle : std::exception {};

/// Shrinks the team for a job that cannot use more ranks. The others throw Idle.
void keep_ranks(unsigned max_ranks);

/// Tells the other ranks to stop.
void stop_other_ranks();

/// Throws if another rank has told this one to stop.
void check_other_ranks();

/// Collective: a seed from the system, the same on all ranks.
Seed draw_seed();

/// Throws if raw bytes would go to a terminal.
void refuse_terminal(const io::Output& output, std::string_view advice);

}  // namespace warpdice::cli
