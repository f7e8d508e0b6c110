#include "io/ram_disk.hpp"

#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <tuple>

#include "runtime/cpu/parallel.hpp"

namespace warpdice::io {
namespace {

constexpr std::uint64_t kHugePageBytes = std::uint64_t{2} << 20;

/// MADV_POPULATE_WRITE of Linux 5.14 and MADV_COLLAPSE of Linux 6.1, which older C libraries do not name.
constexpr int kPopulateWrite = 23;
constexpr int kCollapse = 25;

/// Whole huge pages of a file, at an address that is a multiple of their size.
class HugeMapping {
 public:
  HugeMapping(int descriptor, std::uint64_t start, std::size_t bytes)
      : room_bytes_(bytes + kHugePageBytes),
        room_(mmap(nullptr, room_bytes_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    if (room_ != MAP_FAILED) {
      char* const aligned = static_cast<char*>(room_) + (0 - reinterpret_cast<std::uintptr_t>(room_)) % kHugePageBytes;
      const void* const mapped =
          mmap(aligned, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, descriptor, static_cast<off_t>(start));
      data_ = mapped == MAP_FAILED ? nullptr : aligned;
    }
  }
  ~HugeMapping() {
    if (room_ != MAP_FAILED) {
      munmap(room_, room_bytes_);
    }
  }
  HugeMapping(const HugeMapping&) = delete;
  HugeMapping& operator=(const HugeMapping&) = delete;

  /// Null if the mapping failed.
  [[nodiscard]] char* data() const { return data_; }

 private:
  std::size_t room_bytes_;
  void* room_;
  char* data_ = nullptr;
};

/// Linux makes a huge page only where there is a small one already.
bool make_huge(char* page) {
  return madvise(page, 1, kPopulateWrite) == 0 && madvise(page, kHugePageBytes, kCollapse) == 0;
}

}  // namespace

bool RamDiskWriter::suits(int descriptor) {
  struct statfs disk{};
  return fstatfs(descriptor, &disk) == 0 && disk.f_type == TMPFS_MAGIC;
}

bool RamDiskWriter::try_write(std::string_view bytes) {
  if (bytes.size() < kHugePageBytes / 4 || credit_ <= 0) {
    return false;
  }
  const off_t position = lseek(descriptor_, 0, SEEK_CUR);
  // A short file would not repay clearing a huge page.
  if (position < 0 || static_cast<std::uint64_t>(position) + bytes.size() < 4 * kHugePageBytes) {
    return false;
  }
  if (copy_to(static_cast<std::uint64_t>(position), bytes) &&
      lseek(descriptor_, static_cast<off_t>(bytes.size()), SEEK_CUR) >= 0) {
    return true;
  }
  // The bytes may fit although whole huge pages do not, so the room is given back.
  std::ignore = trim();
  credit_ = 0;
  return false;
}

bool RamDiskWriter::copy_to(std::uint64_t position, std::string_view bytes) {
  const std::uint64_t start = position / kHugePageBytes * kHugePageBytes;
  const std::uint64_t stop = position + bytes.size();
  const std::uint64_t pages = (stop - start + kHugePageBytes - 1) / kHugePageBytes;
  const std::uint64_t end = start + pages * kHugePageBytes;
  const HugeMapping mapping(descriptor_, start, end - start);
  if (mapping.data() == nullptr || ftruncate(descriptor_, static_cast<off_t>(end)) != 0) {
    return false;
  }
  std::atomic<int> credit = credit_;
  std::atomic<bool> has_room = true;
  runtime::in_parallel(threads_, pages, [&](std::uint64_t number) {
    const std::uint64_t first = start + number * kHugePageBytes;
    char* const page = mapping.data() + number * kHugePageBytes;
    if (first >= end_) {
      credit += make_huge(page) ? 1 : -1;
    }
    // On a full disk this fails, where the copy would raise SIGBUS.
    if (madvise(page, kHugePageBytes, kPopulateWrite) != 0) {
      has_room = false;
      return;
    }
    const std::uint64_t from = std::max(first, position);
    std::memcpy(page + (from - first), bytes.data() + (from - position), std::min(first + kHugePageBytes, stop) - from);
  });
  constexpr int kMaxCredit = 64;
  credit_ = std::min(credit.load(), kMaxCredit);
  end_ = end;
  return has_room;
}

bool RamDiskWriter::trim() const { return ftruncate(descriptor_, lseek(descriptor_, 0, SEEK_CUR)) == 0; }

}  // namespace warpdice::io
