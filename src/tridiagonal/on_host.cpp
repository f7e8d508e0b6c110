// Finishes a GPU's solve on the CPU, which sweeps one long system many times faster, and can be interrupted.
#include <algorithm>

#include "runtime/interrupt.hpp"
#include "tridiagonal/backends.hpp"
#include "tridiagonal/layout.hpp"

namespace warpdice::tridiagonal::gpu {
namespace {

/// Copies in pieces, and allows an interrupt between them.
template <class T>
void copy_interruptibly(Span<const T> from, Span<T> to) {
  constexpr std::size_t kPiece = std::size_t{1} << 24;
  for (std::size_t first = 0; first < from.size(); first += kPiece) {
    runtime::allow_interrupt();
    const std::size_t count = std::min(kPiece, from.size() - first);
    copy(from.subspan(first, count), to.subspan(first, count));
  }
}

template <class T>
Buffer<T> downloaded(const Device& device, const T* data, uint64_t count) {
  Buffer<T> buffer(Device::cpu(), count);
  copy_interruptibly<T>({device, data, count}, buffer);
  return buffer;
}

}  // namespace

template <class T>
void finish_on_host(const Work<T>& work, uint32_t wanted) {
  const Device& device = work.device;
  const Jobs& jobs = work.jobs;
  Buffer<unsigned char> statuses = downloaded(device, work.arrays.status, jobs.count);
  if (wanted != kEveryJob && *std::max_element(statuses.data(), statuses.data() + jobs.count) <= kPivoted) {
    return;
  }
  const Buffer<T> lower = downloaded(device, work.arrays.lower, matrix_extent(jobs));
  const Buffer<T> diag = downloaded(device, work.arrays.diag, matrix_extent(jobs));
  const Buffer<T> upper = downloaded(device, work.arrays.upper, matrix_extent(jobs));
  const Buffer<T> rhs = downloaded(device, work.arrays.rhs, side_extent(jobs));
  // It holds the solutions so far, and whatever lies between them.
  Buffer<T> x = downloaded<T>(device, work.arrays.x, side_extent(jobs));

  Work<T> on_host = work;
  on_host.device = Device::cpu();
  on_host.arrays = {lower.data(), diag.data(), upper.data(), rhs.data(), x.data(), statuses.data(), nullptr};
  Buffer<std::byte> workspace(on_host.device, 0);
  cpu::finish(on_host, wanted, workspace);
  copy_interruptibly<T>(x, {device, work.arrays.x, x.size()});
  copy_interruptibly<unsigned char>(statuses, {device, work.arrays.status, jobs.count});
  device.synchronize();
  cpu::throw_first_failure(on_host);
}

template void finish_on_host(const Work<float>&, uint32_t);
template void finish_on_host(const Work<double>&, uint32_t);

}  // namespace warpdice::tridiagonal::gpu
