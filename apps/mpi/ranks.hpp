// What the command gets from its MPI module.
#pragma once

#include <exception>
#include <string>

#include "runtime/team.hpp"

namespace warpdice::mpi {

/// Thrown by a rank that waits or checks, once another has stopped early.
struct Alarm : std::exception {};

/// Any thread may use it, one at a time.
class Ranks : public runtime::Team {
 public:
  using Team::Team;

  /// The index of this rank among those on its machine, and their number.
  unsigned local_rank = 0, local_size = 1;

  /// Throws Alarm if any rank has raised the alarm.
  virtual void check_alarm() = 0;
  /// Tells all ranks to stop.
  virtual void raise_alarm() = 0;

  /// Every process calls it last, and gets the exit status of the first rank that failed, whose message is printed.
  virtual int conclude(int status, const std::string& message) = 0;
};

}  // namespace warpdice::mpi

/// Starts MPI. The ranks live to the end of the process.
extern "C" warpdice::mpi::Ranks* warpdice_join_ranks();
