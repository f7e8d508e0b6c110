// CUDA kernels that are compiled at run time, by NVRTC if it is installed, and kept on disk.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "warpdice/device.hpp"

struct CUfunc_st;

namespace warpdice::runtime::cuda {

/// Machine code for a compute capability such as 90. None without a compiler that knows it; throws with the log if it
/// fails.
std::optional<std::string> compile_for(int capability, std::string_view file, const std::string& defines);

/// Each lives for good. Its device must be current for both calls.
class CompiledKernel {
 public:
  /// The kernel `name` of an embedded file. Null unless it is in the cache, or `may_compile` and there is a compiler
  /// for the GPU.
  static const CompiledKernel* find(const Device& device, std::string_view file, const char* name,
                                    const std::string& defines, bool may_compile);

  void launch(const Device& device, std::string_view operation, std::uint64_t blocks, unsigned threads,
              void** arguments, std::size_t shared_bytes = 0) const;

 private:
  CUfunc_st* function_ = nullptr;
};

}  // namespace warpdice::runtime::cuda
