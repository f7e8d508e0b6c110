// What the OpenCL fills share, and the entry points of their files.
#pragma once

#include <cstdint>
#include <string_view>

#include "random/request.hpp"
#include "runtime/alignment.hpp"
#include "runtime/opencl/opencl.hpp"

namespace warpdice::random::opencl {

using runtime::check_aligned;
using runtime::opencl::Kernel;
using runtime::opencl::Program;

/// Draws without their pointers.
struct Numbers {
  std::uint64_t count, seed, stream, offset;
  std::uint32_t quarter, width;
};

/// For a kernel whose parameters start with DRAW_PARAMETERS.
template <class T, class... More>
void launch(const Kernel& kernel, std::uint64_t groups, const Draws<T>& draws, const More&... more) {
  const Numbers numbers{draws.count,  draws.seed,    draws.stream,
                        draws.offset, draws.quarter, static_cast<std::uint32_t>(width_of(draws))};
  kernel.launch(groups, {numbers, draws.out, draws.device_offset, more...});
}

template <class T, class... More>
void launch_each(const Kernel& kernel, std::uint64_t items, const Draws<T>& draws, const More&... more) {
  launch(kernel, (items + kernel.group_size() - 1) / kernel.group_size(), draws, more...);
}

/// A program of the samplers in one precision.
template <class Real>
Program real_program(std::string_view file, const std::string& defines, bool divides) {
  return {.file = file,
          .defines = (sizeof(Real) == 4 ? "-DWARPDICE_BITS=32 " : "-DWARPDICE_BITS=64 ") + defines,
          .needs_f64 = sizeof(Real) == 8,
          .needs_exact_division = divides && sizeof(Real) == 4};
}

struct Launcher {
  const Device& device;
  std::string_view operation;

  [[nodiscard]] Kernel kernel(const Program& program, const char* name = "fill", unsigned preferred_size = 128) const {
    return {device, operation, program, name, preferred_size};
  }

  // elements.cpp
  void operator()(const WordRequest& request) const;
  void operator()(const ElementRequest& request) const;

  // rows.cpp
  void operator()(const PermutationRequest& request) const;
  template <class Real>
  void operator()(const DirichletRequest<Real>& request) const;
  template <class Real>
  void operator()(const NormalVectorRequest<Real>& request) const;
  template <class Real>
  void operator()(const SobolRequest<Real>& request) const;
  void operator()(const StringRequest& request) const;

  // count_vectors.cpp
  void operator()(const CountVectorRequest& request) const;
};

}  // namespace warpdice::random::opencl
