// Launches the kernels of opencl.cl.
#include "runtime/opencl/opencl.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engines/warp/backends.hpp"
#include "runtime/alignment.hpp"

namespace warpdice::engines::opencl {
namespace {

struct Engine {
  WarpParameters::Table a, b, c, right;
  std::uint32_t left, output;
};

template <class... More>
void launch(const Device& device, const char* name, const WarpParameters& engine, std::uint64_t generators,
            const More&... more) {
  constexpr unsigned kMaxItems = 128;
  const std::string defines =
      fmt::format("-DLANES={} -DBUFFERED={:d} -DMAX_ITEMS={}", engine.lanes, engine.buffered, kMaxItems);
  const runtime::opencl::Kernel kernel(device, name, {.file = "engines/warp/opencl.cl", .defines = defines}, name,
                                       kMaxItems);
  if (kernel.group_size() < engine.lanes) {
    fail<DeviceError>("{}: an engine of {} lanes needs as many work-items in a group, and {} allows {}", name,
                      engine.lanes, device.name(), kernel.group_size());
  }
  Engine tables{
      .a = {}, .b = {}, .c = {}, .right = {}, .left = engine.left, .output = static_cast<std::uint32_t>(engine.output)};
  std::ranges::copy(engine.a, tables.a);
  std::ranges::copy(engine.b, tables.b);
  std::ranges::copy(engine.c, tables.c);
  std::ranges::copy(engine.right, tables.right);
  kernel.launch_each(generators * engine.lanes, {tables, generators, more...});
}

}  // namespace

void run(const Device& device, const WarpParameters& engine, const Jump& jump) {
  static_assert(sizeof jump.polynomial == 256);
  launch(device, "jump", engine, jump.generators, jump.from, jump.to, jump.polynomial);
}

void run(const Device& device, const WarpParameters& engine, const Fill& fill) {
  runtime::check_aligned("fill", "the output", fill.out, sizeof *fill.out);
  launch(device, "fill", engine, fill.generators, fill.states, fill.steps, fill.out);
}

}  // namespace warpdice::engines::opencl
