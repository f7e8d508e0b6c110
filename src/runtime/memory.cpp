#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <vector>

#include "runtime/fail.hpp"
#include "runtime/fork.hpp"
#include "runtime/gpus.hpp"
#include "runtime/trace.hpp"
#include "warpdice/buffer.hpp"
#include "warpdice/span.hpp"

namespace warpdice::detail {
namespace {

constexpr std::size_t kCacheLine = 64;
constexpr std::size_t kHugePage = std::size_t{2} << 20;

void* allocate_host(std::size_t bytes) {
  const bool large = bytes >= 2 * kHugePage;
  void* data = nullptr;
  if (posix_memalign(&data, large ? kHugePage : kCacheLine, bytes) != 0) {
    fail<DeviceError>("cpu: allocating {} bytes failed: out of memory", bytes);
  }
  if (large) {
    // With small pages the first fill would spend most of its time in page faults. Only a hint.
    madvise(data, bytes, MADV_HUGEPAGE);
  }
  return data;
}

void check_byte_count(std::string_view operation, std::size_t count, std::size_t element_size) {
  const std::size_t most = std::numeric_limits<std::ptrdiff_t>::max() / element_size;
  if (count > most) {
    fail("{}: the size must be at most {} elements, got {}", operation, most, count);
  }
}

/// For GPUs that cannot reach each other's memory.
void copy_through_host(const Device& from_device, const char* from, const Device& to_device, char* to,
                       std::size_t bytes) {
  std::vector<char> stage(std::min(bytes, 8 * kHugePage));
  for (std::size_t done = 0; done < bytes; done += stage.size()) {
    const std::size_t piece = std::min(stage.size(), bytes - done);
    copy_bytes(from_device, from + done, Device::cpu(), stage.data(), piece);
    copy_bytes(Device::cpu(), stage.data(), to_device, to + done, piece);
  }
}

}  // namespace

Allocation allocate(const Device& device, std::size_t count, std::size_t element_size) {
  check_byte_count("Buffer", count, element_size);
  runtime::check_driver(device);
  const std::size_t bytes = count * element_size;
  Allocation memory(nullptr, Release{.device = device, .bytes = bytes});
  if (bytes > 0) {
    memory.reset(device.backend() == Backend::cpu ? allocate_host(bytes)
                                                  : runtime::gpus_of(device).allocate(device, bytes));
    runtime::note_allocation(device.name(), bytes);
  }
  return memory;
}

void Release::operator()(void* data) const noexcept {
  if (device.backend() == Backend::cpu) {
    std::free(data);
  } else if (!runtime::has_lost_drivers()) {
    runtime::gpus_of(device).release(device, data);
  }
  runtime::note_release(device.name(), bytes);
}

void check_view(const void* data, std::size_t count, std::size_t element_size) {
  check_byte_count("Span", count, element_size);
  if (data == nullptr && count > 0) {
    fail("Span: {} elements need a pointer, got null", count);
  }
}

void check_subrange(std::size_t first, std::size_t count, std::size_t size) {
  if (first > size || count > size - first) {
    fail("subspan: the range must lie within {} elements, got {} from element {}", size, count, first);
  }
}

void check_same_size(std::size_t from, std::size_t to) {
  if (from != to) {
    fail("copy: the sizes must be equal, got {} and {}", from, to);
  }
}

void copy_bytes(const Device& from_device, const void* from, const Device& to_device, void* to, std::size_t bytes) {
  if (bytes == 0) {
    return;
  }
  const bool from_gpu = from_device.backend() != Backend::cpu;
  const bool to_gpu = to_device.backend() != Backend::cpu;
  if (!from_gpu && !to_gpu) {
    std::memmove(to, from, bytes);
    return;
  }
  runtime::check_driver(from_gpu ? from_device : to_device);
  const bool both_cuda = from_device.backend() == Backend::cuda && to_device.backend() == Backend::cuda;
  if (from_gpu && to_gpu && !both_cuda && !from_device.shares_memory_with(to_device)) {
    copy_through_host(from_device, static_cast<const char*>(from), to_device, static_cast<char*>(to), bytes);
    return;
  }
  const bool one_queue = from_device.shares_memory_with(to_device) &&
                         from_device.cuda_stream() == to_device.cuda_stream() &&
                         from_device.opencl_queue() == to_device.opencl_queue();
  if (from_gpu && to_gpu && !one_queue) {
    to_device.synchronize();
  }
  const Device& mover = from_gpu ? from_device : to_device;
  runtime::gpus_of(mover).queue_copy(mover, from, to, bytes);
  if (!one_queue) {
    mover.synchronize();
  }
}

}  // namespace warpdice::detail
