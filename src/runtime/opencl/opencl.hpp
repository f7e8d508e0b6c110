// Running the library's OpenCL kernels. Callers need no OpenCL headers; no_opencl.cpp stands in without them.
//
// A cl_mem has no address, so each gets a range of the host's address space that nothing else can have, and that
// nothing may read. Spans then work as they do for CUDA, and a launch turns their pointers back into a cl_mem and an
// offset.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "runtime/fault.hpp"
#include "warpdice/device.hpp"

namespace warpdice::runtime::opencl {

/// What a Device keeps.
struct Binding {
  int index;
  detail::OpenclContext* context;
};

/// In a context of the library's own.
_cl_command_queue* own_queue(int index);

Binding bind(_cl_command_queue* queue);

/// The first GPU with memory of its own that can do every job.
std::optional<int> best_gpu();

struct Program {
  /// Under src/.
  std::string_view file;
  /// Such as "-DSAMPLER=gamma".
  std::string defines{};
  bool needs_f64 = false;
  /// Of f32, and its square root.
  bool needs_exact_division = false;
};

/// A value whose size is known only at run time.
struct Bytes {
  const void* data;
  std::size_t size;
};

/// Host memory that is too large for an argument. The kernel gets a pointer to a copy, which it must not change.
/// A launch has one at most, and the copy is kept for later launches with the same bytes.
struct HostTable {
  Bytes bytes;
};

/// A value, or a pointer to the device's memory, which a kernel takes as an ARRAY of runtime/dialect.inc.
struct Argument {
  const void* data;
  /// 0 for a pointer.
  std::size_t bytes;
  bool is_table = false;

  Argument(Bytes value) : data(value.data), bytes(value.size) {}
  Argument(HostTable table) : data(table.bytes.data), bytes(table.bytes.size), is_table(true) {}

  template <class T>
  Argument(const T& argument) {
    if constexpr (std::is_pointer_v<T>) {
      data = argument;
      bytes = 0;
    } else {
      static_assert(std::is_trivially_copyable_v<T>);
      data = &argument;
      bytes = sizeof(T);
    }
  }
};

struct BuiltKernel;

class Kernel {
 public:
  /// Builds the program when it is first wanted. Groups are the largest power of two, up to `preferred_size`, that the
  /// built kernel allows.
  Kernel(const Device& device, std::string_view operation, const Program& program, const char* name,
         unsigned preferred_size = 128);

  [[nodiscard]] unsigned group_size() const { return group_size_; }

  void launch(std::uint64_t groups, std::initializer_list<Argument> arguments) const {
    launch(groups, group_size_, arguments);
  }

  /// In groups of any size up to group_size().
  void launch(std::uint64_t groups, unsigned items, std::initializer_list<Argument> arguments) const;

  /// With at least so many work-items.
  void launch_each(std::uint64_t items, std::initializer_list<Argument> arguments) const {
    launch((items + group_size_ - 1) / group_size_, arguments);
  }

 private:
  Device device_;
  std::string_view operation_;
  [[maybe_unused]] BuiltKernel* built_ = nullptr;  // a build without OpenCL makes none
  unsigned group_size_ = 0;
};

/// Memory that is cleared, used and given back in the order of the device's queue.
class Scratch {
 public:
  Scratch(const Device& device, std::size_t bytes);
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  [[nodiscard]] void* data() const { return data_; }

 private:
  Device device_;
  std::size_t bytes_;
  void* data_ = nullptr;
};

/// As runtime/opencl/faults.cl has it.
struct FaultSlot {
  std::uint32_t taken;
  /// Whether the values have the bits of floats, since the device may have no f64.
  std::uint32_t is_f32;
  Fault fault;
};

/// Where the calling thread's kernels in this queue report. That thread's next synchronisation throws what is there.
FaultSlot* fault_slot(const Device& device);

}  // namespace warpdice::runtime::opencl
