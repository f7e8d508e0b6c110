#include "pricing/monte_carlo/program_kernel.hpp"

#include <fmt/format.h>

#include <array>

#include "pricing/cuda.hpp"

namespace warpdice::pricing {
namespace {

/// Longer code would take NVRTC more time than it saves.
constexpr std::size_t kMaxCompiledInstructions = 4096;

/// Whether a kernel is compiled for the number of assets, which keeps more in registers and takes longer to compile.
bool is_unrolled(const paths::Tables<double>& tables) {
  const bool is_lognormal = tables.process.kind <= paths::Process::lognormal;
  return tables.assets <= (is_lognormal ? 24 : 8);
}

/// Of a compiled kernel. An adjoint that is not unrolled adds much to its state.
bool is_state_shared(const program::Code& code, const paths::Launch<double>& launch) {
  return cuda::shared_bytes_for(launch) > 0 && (!code.has_adjoints || is_unrolled(launch.tables));
}

}  // namespace

std::uint64_t cost_of_path(const Model& model, const program::Program& program) {
  return (cost_of_path(model) + program.work / 32) * (program.code.has_adjoints ? 3 : 1);
}

std::string defines_for(const program::Code& code, const paths::Launch<double>& launch) {
  constexpr std::array kProcesses{"plain", "lognormal", "heston", "local"};
  const paths::Tables<double>& tables = launch.tables;
  const bool is_shared = is_state_shared(code, launch);
  // Small kernels are fastest in 64 registers, and the others in 128, or in Heston's model a few more.
  const bool is_small = is_shared && !code.has_adjoints && tables.assets <= 2;
  return fmt::format(
      "-DWARPDICE_MACHINE_CODE_ONLY -DWARPDICE_PROCESS={} -DWARPDICE_ASSETS={} -DWARPDICE_SHARED={:d} "
      "-DWARPDICE_WEIGHTED={:d} -DWARPDICE_BLOCKS={} {}",
      kProcesses.at(static_cast<std::size_t>(tables.process.kind)), is_unrolled(tables) ? tables.assets : 0, is_shared,
      tables.mixture.tilts > 1, is_small ? 8 : (tables.process.kind == paths::Process::heston ? 3 : 4),
      defines_for(code));
}

ProgramKernel::ProgramKernel(Workspace& workspace, const program::Program& program, paths::Launch<double>& launch,
                             paths::ProgramTables& tables)
    : device_(workspace.device), launch_(launch), is_adjoint_(program.code.has_adjoints) {
  const program::Code& code = program.code;
  if (!workspace.is_on_cpu() && program.is_worth_compiling && code.instructions.size() <= kMaxCompiledInstructions) {
    compiled_ = runtime::cuda::CompiledKernel::find(device_, kProgramKernelFile, "run_program",
                                                    defines_for(code, launch), true);
  }
  is_state_shared_ = compiled_ != nullptr && is_state_shared(code, launch);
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

ProgramKernel::ProgramKernel(Workspace& workspace, const program::Program& program, paths::Launch<double>& launch,
                             paths::AdjointTables& tables)
    : ProgramKernel(workspace, program, launch, tables.program) {
  tables.first_adjoint = launch.state_size;
  launch.state_size +=
      compiled_ != nullptr && is_unrolled(launch.tables) ? 0 : paths::kAdjointNumbers * launch.tables.assets;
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
  return {std::move(on_cpu), on_gpu, is_state_shared_};
}

}  // namespace warpdice::pricing
