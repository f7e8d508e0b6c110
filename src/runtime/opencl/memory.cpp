#include "runtime/opencl/memory.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include "runtime/fail.hpp"
#include "runtime/trace.hpp"

namespace warpdice::runtime::opencl {
namespace {

struct Range {
  cl_mem memory;
  cl_context context;
  std::size_t bytes;
  int holders;
};

struct AddressBook {
  std::mutex mutex;
  /// In falling order, so that lower_bound finds the range that starts at or before an address.
  std::map<const char*, Range, std::greater<>> ranges;
  std::map<cl_mem, char*> starts;
  std::map<void*, cl_mem> pinned;
};

AddressBook& book() {
  // Never destroyed: a static Buffer may be released after this file's statics are gone.
  static auto* const instance = new AddressBook;
  return *instance;
}

OwnedMemory create_buffer(const Device& device, cl_mem_flags flags, std::size_t bytes, void* host = nullptr) {
  cl_int status = CL_SUCCESS;
  cl_mem memory = cl().CreateBuffer(context_of(device).context, CL_MEM_READ_WRITE | flags, bytes, host, &status);
  check(status, fmt::format("allocating {} bytes on {}", bytes, device.name()));
  return {memory, cl().ReleaseMemObject};
}

}  // namespace

std::optional<Place> find_place(const Device& device, const void* address) {
  const std::scoped_lock lock(book().mutex);
  const auto found = book().ranges.lower_bound(static_cast<const char*>(address));
  if (found == book().ranges.end()) {
    return std::nullopt;
  }
  const std::size_t offset = reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(found->first);
  if (offset >= found->second.bytes) {
    return std::nullopt;
  }
  if (found->second.context != context_of(device).context) {
    fail("opencl: the memory must belong to the context of the queue, got that of another");
  }
  return Place{found->second.memory, offset};
}

Place place_of(const Device& device, const void* address) {
  if (const auto place = find_place(device, address)) {
    return *place;
  }
  fail("opencl: memory of {} must come from a Buffer or from opencl::adopt, got the address {}", device.name(),
       address);
}

void* address_of(const Device& device, cl_mem memory) {
  auto* const context = info<cl_context>(cl().GetMemObjectInfo, memory, cl_mem_info{CL_MEM_CONTEXT});
  const auto bytes = info<std::size_t>(cl().GetMemObjectInfo, memory, cl_mem_info{CL_MEM_SIZE});
  if (context != context_of(device).context) {
    fail("opencl: the cl_mem must belong to the device's context; make the Device from a queue of the same context");
  }
  const std::scoped_lock lock(book().mutex);
  if (const auto known = book().starts.find(memory); known != book().starts.end()) {
    ++book().ranges.at(known->second).holders;
    return known->second;
  }
  void* const start = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) {
    fail<DeviceError>("opencl: allocating {} bytes on {} failed: out of address space", bytes, device.name());
  }
  cl().RetainMemObject(memory);
  book().starts[memory] = static_cast<char*>(start);
  book().ranges[static_cast<char*>(start)] = {.memory = memory, .context = context, .bytes = bytes, .holders = 1};
  return start;
}

void forget(const void* address) noexcept {
  const std::scoped_lock lock(book().mutex);
  const auto found = book().ranges.find(static_cast<const char*>(address));
  if (Range& range = found->second; --range.holders == 0) {
    // OpenCL keeps the memory until the work that uses it has run.
    cl().ReleaseMemObject(range.memory);
    munmap(const_cast<void*>(address), range.bytes);
    book().starts.erase(range.memory);
    book().ranges.erase(found);
  }
}

void* allocate(const Device& device, std::size_t bytes) {
  return address_of(device, create_buffer(device, 0, bytes).get());
}

OwnedMemory copy_to_device(const Device& device, const void* data, std::size_t bytes) {
  return create_buffer(device, CL_MEM_COPY_HOST_PTR, bytes, const_cast<void*>(data));
}

void* allocate_pinned(const Device& device, std::size_t bytes) {
  OwnedMemory memory = create_buffer(device, CL_MEM_ALLOC_HOST_PTR, bytes);
  cl_int status = CL_SUCCESS;
  void* const data = cl().EnqueueMapBuffer(device.opencl_queue(), memory.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                           bytes, 0, nullptr, nullptr, &status);
  check(status, fmt::format("allocating {} bytes of pinned host memory", bytes));
  const std::scoped_lock lock(book().mutex);
  book().pinned[data] = memory.release();
  return data;
}

void release_pinned(const Device& device, void* data) noexcept {
  std::unique_lock lock(book().mutex);
  cl_mem memory = book().pinned.extract(data).mapped();
  lock.unlock();
  cl().EnqueueUnmapMemObject(device.opencl_queue(), memory, data, 0, nullptr, nullptr);
  cl().Finish(device.opencl_queue());
  cl().ReleaseMemObject(memory);
}

void queue_copy(const Device& device, const void* from, void* to, std::size_t bytes) {
  cl_command_queue queue = device.opencl_queue();
  const std::optional<Place> source = find_place(device, from);
  if (source && !find_place(device, to)) {
    check(cl().EnqueueReadBuffer(queue, source->memory, CL_FALSE, source->offset, bytes, to, 0, nullptr, nullptr),
          "a copy");
  } else if (const Place target = place_of(device, to); source) {
    check(cl().EnqueueCopyBuffer(queue, source->memory, target.memory, source->offset, target.offset, bytes, 0, nullptr,
                                 nullptr),
          "a copy");
  } else {
    check(cl().EnqueueWriteBuffer(queue, target.memory, CL_FALSE, target.offset, bytes, from, 0, nullptr, nullptr),
          "a copy");
  }
  check(cl().Flush(queue), "a copy");
}

void queue_clear(const Device& device, void* data, std::size_t bytes) {
  constexpr cl_uint kZero = 0;
  const Place place = place_of(device, data);
  check(cl().EnqueueFillBuffer(device.opencl_queue(), place.memory, &kZero, sizeof kZero, place.offset, bytes, 0,
                               nullptr, nullptr),
        "clearing memory");
}

Scratch::Scratch(const Device& device, std::size_t bytes) : device_(device), bytes_(bytes) {
  std::unique_ptr<void, decltype(&forget)> address(allocate(device, bytes), forget);
  queue_clear(device, address.get(), bytes);
  note_allocation(device.name(), bytes);
  data_ = address.release();
}

Scratch::~Scratch() {
  forget(data_);
  note_release(device_.name(), bytes_);
}

}  // namespace warpdice::runtime::opencl
