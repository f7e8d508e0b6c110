// Stands in where there is no CUDA toolkit, or it came without NVRTC's header.
#include "runtime/cuda/compile.hpp"

namespace warpdice::runtime::cuda {

std::optional<std::string> compile_for(int /*capability*/, std::string_view /*file*/, const std::string& /*defines*/) {
  return std::nullopt;
}

const CompiledKernel* CompiledKernel::find(const Device& /*device*/, std::string_view /*file*/, const char* /*name*/,
                                           const std::string& /*defines*/, bool /*may_compile*/) {
  return nullptr;
}

void CompiledKernel::launch(const Device& /*device*/, std::string_view /*operation*/, std::uint64_t /*blocks*/,
                            unsigned /*threads*/, void** /*arguments*/, std::size_t /*shared_bytes*/) const {}

}  // namespace warpdice::runtime::cuda
