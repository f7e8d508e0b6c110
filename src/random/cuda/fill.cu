// Checks a fill's memory, and chooses its kernels.
#include "random/backends.hpp"
#include "random/catalogue.hpp"
#include "random/cuda/strided.cuh"

namespace warpdice::random::cuda {
namespace {

struct Advance {
  std::uint64_t* offset;
  std::uint64_t draws;
};

__global__ void advance_kernel(Advance job) {
  if (threadIdx.x == 0) {
    *job.offset += job.draws;
  }
}

void check_memory(const Launcher& launcher, const void* data, std::size_t alignment, std::string_view role) {
  if (data != nullptr) {
    runtime::cuda::check_usable(launcher.device, data, alignment, launcher.operation, role);
  }
}

template <class T>
void check_draws(const Launcher& launcher, const Draws<T>& draws) {
  check_memory(launcher, draws.out, width_of(draws), "the output");
  check_memory(launcher, draws.device_offset, sizeof(std::uint64_t), "the offset");
}

}  // namespace

RowTiling tile_rows(ElementRequest& request, Tiling tiling) {
  runtime::Layout& layout = request.layout;
  const auto spacing = [&](std::size_t axis) { return std::abs(static_cast<std::int64_t>(layout.stride[kOut][axis])); };
  std::size_t closest = 0;
  bool is_aligned = request.draws.device_offset == nullptr && request.draws.offset % tiling.group == 0;
  for (std::size_t axis = 1; axis < layout.rank; ++axis) {
    closest = spacing(axis) < spacing(closest) ? axis : closest;
    is_aligned = is_aligned && layout.stride[kIndex][axis] % tiling.group == 0;
  }
  if (closest > 1) {
    std::swap(layout.size[1], layout.size[closest]);
    for (auto& strides : layout.stride) {
      std::swap(strides[1], strides[closest]);
    }
  }
  const std::uint64_t groups = (layout.size[0] + (is_aligned ? 0 : tiling.group - 1) - 1) / tiling.group + 1;
  const std::uint64_t max_steps = tiling.steps_for(request.draws.count);
  // Short rows get fewer lanes and more steps, but eight lanes still store 128 bytes together.
  const std::uint64_t min_lanes = std::min<std::uint64_t>(8, std::bit_ceil(groups));
  const std::uint64_t lanes =
      closest > 0 ? 1 : std::clamp<std::uint64_t>(std::bit_floor(groups / max_steps), min_lanes, kWarpSize);
  const std::uint64_t tiles = (groups - 1) / (lanes * max_steps) + 1;
  return {.rows = request.draws.count / layout.size[0],
          .tiles_in_row = tiles,
          .lane_bits = static_cast<unsigned>(std::countr_zero(lanes)),
          .steps = static_cast<unsigned>((groups - 1) / (lanes * tiles) + 1),
          .rows_first = closest > 0};
}

void fill(const Device& device, std::string_view operation, const ElementRequest& request) {
  const runtime::cuda::CurrentDevice current(device);
  const Launcher launcher{device, operation};
  check_draws(launcher, request.draws);
  for (const Operand& operand : request.operands) {
    check_memory(launcher, operand.array, size_of(operand.dtype), "a parameter array");
  }
  for (const std::uint64_t* const keys : {request.seeds, request.streams, request.offsets}) {
    check_memory(launcher, keys, sizeof *keys, "an array of the index");
  }
  with_sampler(request.sampler->number, [&](auto tag) { launch_elements(tag, launcher, request); });
}

void fill(const Device& device, std::string_view operation, const Request& request) {
  const runtime::cuda::CurrentDevice current(device);
  const Launcher launcher{device, operation};
  std::visit(
      [&](const auto& one) {
        check_draws(launcher, one.draws);
        launcher(one);
      },
      request);
}

void advance(const Device& device, std::uint64_t* offset, std::uint64_t draws) {
  const runtime::cuda::CurrentDevice current(device);
  runtime::cuda::launch(device, "advance", advance_kernel, 1, kWarpSize, Advance{offset, draws});
}

bool is_capturing(const Device& device) { return runtime::cuda::is_capturing(device); }

}  // namespace warpdice::random::cuda
