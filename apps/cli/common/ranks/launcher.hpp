// Recognises a process that mpirun, mpiexec or srun has started, without loading MPI.
#pragma once

#include <optional>

namespace warpdice::cli {

struct Launch {
  unsigned rank;
  /// Some launchers tell the number of ranks only to MPI itself.
  std::optional<unsigned> size;
};

/// None without a launcher that offers MPI, and with WARPDICE_MPI=0.
std::optional<Launch> detect_launch();

}  // namespace warpdice::cli
