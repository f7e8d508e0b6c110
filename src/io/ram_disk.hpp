// Large writes to a file in a RAM disk, by several threads.
#pragma once

#include <cstdint>
#include <string_view>

namespace warpdice::io {

/// write() holds the file's lock while it allocates and fills one small page after another, so more threads gain
/// nothing. This has Linux make huge pages instead, and copies into them through a mapping.
class RamDiskWriter {
 public:
  [[nodiscard]] static bool suits(int descriptor);

  /// The file must be open for reading and writing, and known to nobody else.
  RamDiskWriter(int descriptor, int threads) : descriptor_(descriptor), threads_(threads) {}

  /// Writes all bytes at the file's position, or none: if they are few, or on any error. write() is then the way to
  /// write them, or to learn the error.
  [[nodiscard]] bool try_write(std::string_view bytes);

  /// The file grows by whole huge pages. This ends it at its position, or returns false and sets errno.
  [[nodiscard]] bool trim() const;

 private:
  bool copy_to(std::uint64_t position, std::string_view bytes);

  int descriptor_;
  int threads_;
  /// The end of the last huge page.
  std::uint64_t end_ = 0;
  /// Grows with each huge page that Linux grants, and shrinks with each that it refuses. Small pages are slower through
  /// a mapping than through write(), so at 0 this writer gives up.
  int credit_ = 4;
};

}  // namespace warpdice::io
