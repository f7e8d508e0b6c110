// Finishes a GPU's solve on the CPU, which sweeps one long system many times faster, and can be interrupted.
#include <algorithm>
#include <span>
#include <vector>

#include "runtime/interrupt.hpp"
#include "tridiagonal/backends.hpp"
#include "tridiagonal/layout.hpp"

namespace warpdice::tridiagonal::gpu {
namespace {

/// Copies in pieces, and allows an interrupt between them.
void copy_interruptibly(Span<const std::byte> from, Span<std::byte> to) {
  constexpr std::size_t kPiece = std::size_t{1} << 27;
  for (std::size_t first = 0; first < from.size(); first += kPiece) {
    runtime::allow_interrupt();
    const std::size_t count = std::min(kPiece, from.size() - first);
    copy(from.subspan(first, count), to.subspan(first, count));
  }
}

}  // namespace

void finish_on_host(const Work& work, uint32_t wanted) {
  const Device& device = work.device;
  const Jobs& jobs = work.jobs;
  std::vector<Buffer<std::byte>> copies;
  const auto download = [&](const void* data, uint64_t bytes) {
    Buffer<std::byte>& copy = copies.emplace_back(Device::cpu(), bytes);
    copy_interruptibly({device, static_cast<const std::byte*>(data), bytes}, copy);
    return static_cast<void*>(copy.data());
  };
  const auto upload = [&](const void* from, void* to, uint64_t bytes) {
    copy_interruptibly({Device::cpu(), static_cast<const std::byte*>(from), bytes},
                       {device, static_cast<std::byte*>(to), bytes});
  };

  Work on_host = work;
  on_host.device = Device::cpu();
  Arrays& arrays = on_host.arrays;
  arrays.status = static_cast<unsigned char*>(download(work.arrays.status, jobs.count));
  const std::span statuses(arrays.status, jobs.count);
  if (wanted != kEveryJob && std::ranges::max(statuses) <= kPivoted) {
    return;
  }
  for (unsigned char& status : statuses) {
    status %= kLate;
  }
  if (wanted == kEveryJob || std::ranges::max(statuses) > kPivoted) {
    for (uint32_t d = 2 - jobs.reach; d <= 2 + jobs.reach; ++d) {
      arrays.diagonal[d] = download(arrays.diagonal[d], diagonal_extent(jobs, d) * work.entry_type().bytes());
    }
    const uint64_t side_bytes = side_extent(jobs) * work.type.bytes();
    // It holds the solutions so far, and whatever lies between them.
    arrays.x = download(arrays.x, side_bytes);
    arrays.rhs = download(arrays.rhs, side_bytes);
    Workspace workspace(nullptr);
    cpu::finish(on_host, wanted, workspace);
    upload(arrays.x, work.arrays.x, side_bytes);
  }
  upload(arrays.status, work.arrays.status, jobs.count);
  device.synchronize();
  cpu::throw_first_failure(on_host);
}

}  // namespace warpdice::tridiagonal::gpu
