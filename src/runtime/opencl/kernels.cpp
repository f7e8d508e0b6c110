// Building programs, through the cache on disk, and launching their kernels.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <memory>
#include <utility>
#include <vector>

#include "runtime/compilation/disk_cache.hpp"
#include "runtime/compilation/kernel_source.hpp"
#include "runtime/fail.hpp"
#include "runtime/opencl/memory.hpp"
#include "runtime/trace.hpp"
#include "warpdice/opencl.hpp"

namespace warpdice::runtime::opencl {
namespace {

using detail::OpenclContext;
using OwnedProgram = std::unique_ptr<_cl_program, decltype(Api::ReleaseProgram)>;

/// Null if the driver will not take it.
OwnedProgram from_binary(const OpenclContext& context, const std::string& binary, const std::string& options) {
  const std::size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  OwnedProgram program(
      cl().CreateProgramWithBinary(context.context, 1, &context.gpu.id, &size, &bytes, nullptr, nullptr),
      cl().ReleaseProgram);
  if (program &&
      cl().BuildProgram(program.get(), 1, &context.gpu.id, options.c_str(), nullptr, nullptr) != CL_SUCCESS) {
    program.reset();
  }
  return program;
}

OwnedProgram from_source(const OpenclContext& context, std::string_view operation, const std::string& source,
                         const std::string& options) {
  const char* text = source.c_str();
  cl_int status = CL_SUCCESS;
  OwnedProgram program(cl().CreateProgramWithSource(context.context, 1, &text, nullptr, &status), cl().ReleaseProgram);
  check(status, "creating a program");
  status = cl().BuildProgram(program.get(), 1, &context.gpu.id, options.c_str(), nullptr, nullptr);
  if (status != CL_SUCCESS) {
    fail<DeviceError>("{}: the OpenCL driver could not build its kernel ({}) with '{}'. Its log:\n{}", operation,
                      error_name(status), options,
                      text_info(cl().GetProgramBuildInfo, program.get(), context.gpu.id,
                                cl_program_build_info{CL_PROGRAM_BUILD_LOG}));
  }
  return program;
}

/// Empty if the driver gives none. A user's context may have other devices too.
std::string binary_of(const OpenclContext& context, cl_program program) {
  const auto devices =
      info<std::vector<cl_device_id>>(cl().GetProgramInfo, program, cl_program_info{CL_PROGRAM_DEVICES});
  const auto sizes =
      info<std::vector<std::size_t>>(cl().GetProgramInfo, program, cl_program_info{CL_PROGRAM_BINARY_SIZES});
  const auto own = static_cast<std::size_t>(std::ranges::find(devices, context.gpu.id) - devices.begin());
  if (own >= sizes.size()) {
    return {};
  }
  std::string binary(sizes[own], '\0');
  std::vector<char*> places(sizes.size());
  places[own] = binary.data();
  const cl_int status = cl().GetProgramInfo(program, CL_PROGRAM_BINARIES, places.size() * sizeof(char*),
                                            static_cast<void*>(places.data()), nullptr);
  return status == CL_SUCCESS ? binary : std::string();
}

cl_program build(const Device& device, std::string_view operation, const Program& program) {
  const OpenclContext& context = context_of(device);
  const std::string source = kernel_source(program.file);
  // Some drivers print their warnings.
  const std::string options = fmt::format("-w {} -DWARPDICE_NVIDIA_CARD={} {}", warpdice::opencl::build_options(device),
                                          context.gpu.nvidia_capability, program.defines);
  const std::string recipe = fmt::format("{}\n{}\n{}", context.gpu.compiler, options, source);
  const auto cached = load_cached(recipe);
  OwnedProgram built = cached ? from_binary(context, *cached, options) : OwnedProgram(nullptr, nullptr);
  if (tracing()) {
    trace(fmt::format("{}: {} {} {}", device.name(), built ? "load cached" : "build", program.file, program.defines));
  }
  if (!built) {
    built = from_source(context, operation, source, options);
    if (const std::string binary = binary_of(context, built.get()); !binary.empty()) {
      store_cached(recipe, binary);
    }
  }
  return built.release();
}

void check_abilities(const Device& device, std::string_view operation, const Program& program) {
  const DeviceInfo& gpu = context_of(device).gpu;
  if (program.needs_f64 && !gpu.has_f64) {
    fail<DeviceError>("{}: this needs f64 arithmetic, which {} lacks; use another device", operation, device.name());
  }
  if (program.needs_exact_division && !gpu.has_exact_division) {
    fail<DeviceError>(
        "{}: in f32 this needs correctly rounded division and square roots, which {} lacks; use f64 or another device",
        operation, device.name());
  }
}

void create_kernel(BuiltKernel& built, const DeviceInfo& gpu, cl_program program, const char* name) {
  cl_int status = CL_SUCCESS;
  cl_kernel kernel = cl().CreateKernel(program, name, &status);
  check(status, "creating a kernel");
  const auto ask = [&]<class T>(T, cl_kernel_work_group_info what) {
    return info<T>(cl().GetKernelWorkGroupInfo, kernel, gpu.id, what);
  };
  built.most_items = std::min(
      ask(std::size_t{}, CL_KERNEL_WORK_GROUP_SIZE),
      info<std::vector<std::size_t>>(cl().GetDeviceInfo, gpu.id, cl_device_info{CL_DEVICE_MAX_WORK_ITEM_SIZES}).at(0));
  built.local_bytes = ask(cl_ulong{}, CL_KERNEL_LOCAL_MEM_SIZE);
  built.kernel = kernel;
}

/// A new buffer takes as long as a fill of millions of values, and most programs repeat their parameters.
void keep_table(const Device& device, BuiltKernel& built, std::string_view bytes) {
  if (built.table_bytes != bytes) {
    OwnedMemory table = copy_to_device(device, bytes.data(), bytes.size());
    built.table_bytes = bytes;
    // OpenCL keeps the old one until the work that uses it has run.
    table.reset(std::exchange(built.table, table.release()));
  }
}

}  // namespace

Kernel::Kernel(const Device& device, std::string_view operation, const Program& program, const char* name,
               unsigned preferred_size)
    : device_(device), operation_(operation) {
  check_abilities(device, operation, program);
  OpenclContext& context = context_of(device);
  const std::string key = fmt::format("{} {}", program.file, program.defines);
  const std::scoped_lock lock(context.kernels_mutex);
  built_ = &context.kernels[key + " " + name];
  if (built_->kernel == nullptr) {
    cl_program& built = context.programs[key];
    built = built != nullptr ? built : build(device, operation, program);
    create_kernel(*built_, context.gpu, built, name);
  }
  group_size_ = static_cast<unsigned>(std::bit_floor(std::min<std::size_t>(built_->most_items, preferred_size)));
}

void Kernel::launch(std::uint64_t groups, unsigned items, std::initializer_list<Argument> arguments) const {
  if (tracing()) {
    trace(fmt::format("{}: launch {}: {} groups of {} work-items (kernel limit {}), {} bytes local", device_.name(),
                      operation_, groups, items, built_->most_items, built_->local_bytes));
  }
  const std::scoped_lock lock(built_->mutex);
  cl_uint number = 0;
  const auto set = [&](const void* value, std::size_t bytes) {
    check(cl().SetKernelArg(built_->kernel, number++, bytes, value), "setting a kernel's argument");
  };
  for (const Argument& argument : arguments) {
    if (argument.is_table) {
      keep_table(device_, *built_, {static_cast<const char*>(argument.data), argument.bytes});
      set(static_cast<const void*>(&built_->table), sizeof(cl_mem));
      continue;
    }
    if (argument.bytes > 0) {
      set(argument.data, argument.bytes);
      continue;
    }
    const Place place = argument.data != nullptr ? place_of(device_, argument.data) : Place{};
    set(static_cast<const void*>(&place.memory), sizeof(cl_mem));
    set(&place.offset, sizeof(cl_ulong));
  }
  const std::size_t local = items;
  const std::size_t global = groups * local;
  check(cl().EnqueueNDRangeKernel(device_.opencl_queue(), built_->kernel, 1, nullptr, &global, &local, 0, nullptr,
                                  nullptr),
        "launching a kernel");
  check(cl().Flush(device_.opencl_queue()), "launching a kernel");
}

}  // namespace warpdice::runtime::opencl
