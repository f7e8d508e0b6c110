// The processes that mpirun has started together. Without it, there is one.
#pragma once

#include <exception>
#include <string>

#include "io/output.hpp"
#include "runtime/team.hpp"
#include "warpdice/kernel/philox.hpp"

namespace warpdice::cli {

/// Call it first.
void join_ranks();

/// Call it last. Of all ranks' complaints, the first is printed. Returns the exit status.
int conclude(int status, const std::string& complaint);

/// Those that work on the job.
runtime::Team& team();

/// All that were started.
std::uint64_t rank_count();

struct Neighbours {
  unsigned place, count;
};

/// The ranks on this machine.
Neighbours neighbours();

/// What a rank throws when nothing is left for it to do.
struct Idle : std::exception {};

/// For a job that cannot use more.
void keep_ranks(unsigned most);

/// Tells the other ranks to stop, and has this one stop if another has.
void stop_other_ranks();
void check_other_ranks();

/// The same on all ranks.
Seed draw_seed();

/// Throws if raw bytes would go to a terminal.
void refuse_terminal(const io::Output& output, std::string_view advice);

}  // namespace warpdice::cli
