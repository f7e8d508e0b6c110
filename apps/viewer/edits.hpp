// Changes that the user makes to a world, and taking them back.
#pragma once

#include <deque>
#include <span>

#include "show.hpp"

namespace warpdice::viewer {

/// Sets the cells to the state, which is 0 or 1.
life::Pattern with_cells(const life::Pattern& pattern, std::span<const life::Point> cells, std::uint8_t state);

/// The cells of a straight stroke, with both ends.
std::vector<life::Point> cells_between(life::Point from, life::Point to);

/// The world in another space. Its cells stay around the middle, and those that do not fit are dropped.
life::World in_space(const life::World& world, const life::Space& space);

class UndoStack {
 public:
  struct Entry {
    Show show;
    std::size_t frame;
    /// The settings for the next soup.
    life::Soup soup;
  };

  /// Beyond that memory, the oldest entries go. The latest always stays.
  explicit UndoStack(std::size_t max_bytes) : max_bytes_(max_bytes) {}

  void push(const Entry& entry);
  std::optional<Entry> pop();

 private:
  std::deque<Entry> entries_;
  std::size_t max_bytes_;
  std::size_t bytes_ = 0;
};

}  // namespace warpdice::viewer
