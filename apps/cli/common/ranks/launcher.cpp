#include "cli/common/ranks/launcher.hpp"

#include <charconv>
#include <cstdlib>
#include <string_view>

namespace warpdice::cli {
namespace {

std::string_view variable(const char* name) {
  const char* const text = std::getenv(name);
  return text == nullptr ? "" : text;
}

std::optional<unsigned> number(const char* name) {
  const std::string_view text = variable(name);
  unsigned value = 0;
  return std::from_chars(text.begin(), text.end(), value).ec == std::errc{} ? std::optional(value) : std::nullopt;
}

}  // namespace

// Launchers nest, as when mpirun starts its daemons through srun, so the innermost kinds are tried first.
std::optional<Launch> detect_launch() {
  if (number("WARPDICE_MPI") == 0U) {
    return std::nullopt;
  }
  // Open MPI's mpirun.
  if (const auto rank = number("OMPI_COMM_WORLD_RANK"), size = number("OMPI_COMM_WORLD_SIZE"); rank && size) {
    return Launch{*rank, size};
  }
  // MPICH's mpiexec, and srun --mpi=pmi2.
  if (const auto rank = number("PMI_RANK"), size = number("PMI_SIZE"); rank && size) {
    return Launch{*rank, size};
  }
  // MPICH's mpiexec -pmi-port.
  if (const auto rank = number("PMI_ID"); rank && !variable("PMI_PORT").empty()) {
    return Launch{*rank, std::nullopt};
  }
  const std::optional<unsigned> rank = number("PMIX_RANK");
  if (!rank) {
    return std::nullopt;
  }
  if (!variable("PMIX_NAMESPACE").starts_with("slurm.")) {
    return Launch{*rank, std::nullopt};
  }
  // Under srun --pty only task 0 has the interactive shell, and MPI would wait for the others for ever.
  if (!variable("SLURM_PTY_PORT").empty()) {
    return std::nullopt;
  }
  // srun --mpi=pmix. SLURM_NTASKS would not do: it is also set for a whole batch job.
  return Launch{*rank, number("SLURM_STEP_NUM_TASKS")};
}

}  // namespace warpdice::cli
