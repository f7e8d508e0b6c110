#include "pricing/monte_carlo/program_kernel.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdlib>

#include "pricing/cuda.hpp"

namespace warpdice::pricing {
namespace {

/// Longer code would take NVRTC more time than it saves.
constexpr std::size_t kMaxCompiledInstructions = 4096;

}  // namespace

std::uint64_t cost_of_path(const Model& model, const program::Program& program) {
  return (cost_of_path(model) + program.work / 32) * (program.code.has_adjoints ? 3 : 1);
}

std::string defines_for(const program::Code& code, const paths::Launch<double>& launch) {
  constexpr std::array kProcesses{"plain", "lognormal", "heston", "local"};
  const paths::Tables<double>& tables = launch.tables;
  return fmt::format(
      "-DWARPDICE_MACHINE_CODE_ONLY -DWARPDICE_PROCESS={} -DWARPDICE_ASSETS={} -DWARPDICE_SHARED={:d} "
      "-DWARPDICE_WEIGHTED={:d} {} {}",
      kProcesses.at(static_cast<std::size_t>(tables.process.kind)), tables.assets, cuda::shared_bytes_for(launch) > 0,
      tables.mixture.tilts > 1, defines_for(code),
      getenv("TUNE") ? getenv("TUNE") : "-DWARPDICE_UNROLLED=1 -DWARPDICE_BLOCKS=4");
}

ProgramKernel::ProgramKernel(Workspace& workspace, const program::Program& program, paths::Launch<double>& launch,
                             paths::ProgramTables& tables)
    : device_(workspace.device), launch_(launch), is_adjoint_(program.code.has_adjoints) {
  const program::Code& code = program.code;
  if (!workspace.is_on_cpu() && program.is_worth_compiling && code.instructions.size() <= kMaxCompiledInstructions) {
    compiled_ = runtime::cuda::CompiledKernel::find(device_, kProgramKernelFile, "run_program",
                                                    defines_for(code, launch), true);
  }
  tables.blocks = code.blocks();
  tables.occurrence_count = static_cast<std::uint32_t>(program.occurrences.size());
  tables.variables = code.variables;
  tables.first_register = launch.state_size;
  tables.quantity = program.quantity;
  launch.state_size += compiled_ != nullptr ? 0 : code.registers;
  Staging& staging = workspace.staging;
  staging.add(tables.code, code.instructions);
  staging.add(tables.block_starts, code.block_starts);
  staging.add(tables.constants, code.constants);
  staging.add(tables.occurrences, program.occurrences);
  staging.add(tables.parameters, program.parameters);
}

Launcher<double>::Kernel ProgramKernel::with(void* argument,
                                             std::function<void(const cpu::Task<double>&)> on_cpu) const {
  const auto on_gpu = [this, argument](std::uint64_t tasks, std::size_t shared_bytes) {
    if (compiled_ == nullptr) {
      cuda::launch_tasks(device_, cuda::interpreter_for(is_adjoint_), &launch_, argument, tasks, 0);
      return;
    }
    std::array<void*, 2> arguments{&launch_, argument};
    compiled_->launch(device_, "price", tasks, paths::kBlockThreads, arguments.data(), shared_bytes);
  };
  return {std::move(on_cpu), on_gpu, compiled_ != nullptr && cuda::shared_bytes_for(launch_) > 0};
}

}  // namespace warpdice::pricing
