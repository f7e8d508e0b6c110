// The kernel that runs a program: the interpreter, or on a GPU one that NVRTC compiles for the program's code.
#pragma once

#include <string>

#include "pricing/monte_carlo/launcher.hpp"
#include "pricing/program/program.hpp"
#include "runtime/cuda/compile.hpp"

namespace warpdice::pricing {

inline constexpr std::string_view kProgramKernelFile = "pricing/program/kernel/compiled.cuh";

std::uint64_t cost_of_path(const Model& model, const program::Program& program);

/// The macros of that file. The numbers of a job are not among them, so that jobs of the same form share a kernel.
std::string defines_for(const program::Code& code, const paths::Launch<double>& launch);

class ProgramKernel {
 public:
  /// Stages the program's tables. It must be the last to add to the launch's state.
  ProgramKernel(Workspace& workspace, const program::Program& program, paths::Launch<double>& launch,
                paths::ProgramTables& tables);

  /// `argument` is what the GPU's kernel takes after the launch.
  [[nodiscard]] Launcher<double>::Kernel with(void* argument,
                                              std::function<void(const cpu::Task<double>&)> on_cpu) const;

 private:
  const Device& device_;
  paths::Launch<double>& launch_;
  bool is_adjoint_;
  const runtime::cuda::CompiledKernel* compiled_ = nullptr;
};

}  // namespace warpdice::pricing
