// Summing up and moving cells, on any back end.
#pragma once

#include <string_view>

#include "life/processor.hpp"

namespace warpdice::life {

/// Whether the device has this many bytes free. Small sizes pass without a query.
bool has_room(const Processor& processor, double bytes);

/// Throws if it has not. The message gives the size that `what` needs.
void require_room(const Processor& processor, double bytes, std::string_view what);

template <class T>
Buffer<T> zeros(Processor& processor, std::size_t count) {
  Buffer<T> buffer(processor.device(), count);
  processor.clear(buffer.data(), count * sizeof(T));
  return buffer;
}

Summary summarize(Processor& processor, const CellView& cells, bool with_hash = true);

/// The bricks of a view that are not empty, in any order.
struct Occupied {
  CellView cells;
  Buffer<Listed> list;
  std::uint64_t count;

  Occupied(Processor& processor, const CellView& view);

  /// Copies the bricks to a grid, or to a list of bricks. It does not write the list's keys.
  void copy_to(Processor& processor, const CellView& to) const {
    processor.run(CopyBricks{cells, list.data(), count, to});
  }
};

Pattern download(Processor& processor, const CellView& cells);

/// Holds the pattern's cells on the back end's device.
class Uploaded {
 public:
  Uploaded(Processor& processor, const Pattern& pattern);
  [[nodiscard]] CellView view() const { return copy_ ? copy_->view() : bricks_of(pattern_).view(); }

 private:
  Pattern pattern_;
  std::optional<Bricks> copy_;
};

}  // namespace warpdice::life
