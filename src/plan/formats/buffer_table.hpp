// Buffers to pack, in the CSV of MiniMalloc (Moffitt 2023).
#pragma once

#include <span>
#include <string>
#include <vector>

#include "warpdice/plan/pack.hpp"

namespace warpdice::io {

struct BufferTable {
  std::vector<plan::Request> requests;
  /// The header and then each row, with commas, and without a column of offsets.
  std::vector<std::string> lines;
  /// Fields that got an apostrophe in front, since a spreadsheet would have run them.
  std::size_t formulas = 0;

  [[nodiscard]] std::string with_offsets(std::span<const std::uint64_t> offsets) const;
};

BufferTable read_buffer_table(const std::string& path);

}  // namespace warpdice::io
