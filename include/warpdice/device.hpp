// Where memory lives and work runs.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

/// What a cudaStream_t and a cl_command_queue point to. Declaring them here spares users their headers.
struct CUstream_st;
struct _cl_command_queue;  // NOLINT(bugprone-reserved-identifier)

namespace warpdice {

namespace detail {
struct OpenclContext;
}

enum class Backend : std::uint8_t { cpu, cuda, opencl };

/// The instruction sets of the CPU back end. All give the same bits.
enum class Isa : std::uint8_t { baseline, avx2, avx512 };

struct CpuOptions {
  /// 0 takes OpenMP's default: every core, or OMP_NUM_THREADS.
  int threads = 0;
  /// The widest set to use. The processor and the WARPDICE_ISA variable may lower it.
  Isa isa_limit = Isa::avx512;
};

/// A small value that names a processor and, on a GPU, the stream or queue that orders its work.
class Device {
 public:
  static Device cpu(CpuOptions options = {});

  /// The stream stays the caller's; null is CUDA's default stream. Throws DeviceError if there is no such GPU.
  static Device cuda(int index = 0, CUstream_st* stream = nullptr);

  /// GPUs come first. Each has one context and queue of the library's own.
  static Device opencl(int index = 0);

  /// In your context. The queue stays yours, and must run its work in order. The context is kept for good.
  static Device opencl(_cl_command_queue* queue);

  /// The first CUDA GPU that can run this build's kernels, or else an OpenCL GPU with its own memory, or else the CPU.
  /// Modules without an OpenCL back end use the CPU in place of such a GPU.
  static Device best();

  /// From "cpu", "cuda", "cuda:N", "opencl", "opencl:N" or "auto", which is best().
  static Device named(std::string_view name);

  [[nodiscard]] Backend backend() const { return backend_; }
  [[nodiscard]] int index() const { return index_; }
  [[nodiscard]] CUstream_st* cuda_stream() const { return stream_; }
  [[nodiscard]] _cl_command_queue* opencl_queue() const { return queue_; }
  [[nodiscard]] int threads() const { return threads_; }
  [[nodiscard]] Isa isa() const { return isa_; }

  /// "cpu", "cuda:N" or "opencl:N".
  [[nodiscard]] std::string name() const;

  /// The make and size of the hardware, for people.
  [[nodiscard]] std::string description() const;

  /// Whether the two work on the same memory, whatever their streams or threads.
  [[nodiscard]] bool shares_memory_with(const Device& other) const {
    return backend_ == other.backend_ && index_ == other.index_ && context_ == other.context_;
  }

  /// Waits for the work given so far. Throws what the calling thread's own work found, such as a bad value in a
  /// parameter array.
  void synchronize() const;

 private:
  Device() = default;

  friend detail::OpenclContext* opencl_context_of(const Device& device) { return device.context_; }

  /// For the modules that have no OpenCL back end. A device that the user named is returned as it is, to be refused.
  friend Device without_automatic_opencl(const Device& device) {
    return device.is_automatic_ && device.backend_ == Backend::opencl ? cpu() : device;
  }

  Backend backend_ = Backend::cpu;
  bool is_automatic_ = false;
  Isa isa_ = Isa::baseline;
  int index_ = 0;
  int threads_ = 0;
  CUstream_st* stream_ = nullptr;
  _cl_command_queue* queue_ = nullptr;
  detail::OpenclContext* context_ = nullptr;
};

struct DeviceInfo {
  /// What Device::named takes.
  std::string name;
  bool available = false;
  /// The hardware, or why the back end cannot run here.
  std::string description;
};

/// Every device, and one entry for each back end that has none.
std::vector<DeviceInfo> list_devices();

std::string_view to_string(Isa isa);

/// Sends a line for each allocation and launch to `sink`, one call at a time. An empty sink ends the trace.
void set_trace(std::function<void(std::string_view)> sink);

}  // namespace warpdice
