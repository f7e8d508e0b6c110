// Reading a small file whole.
#pragma once

#include <cstddef>
#include <string>

namespace warpdice::io {

/// "-" is standard input. A longer file than `most_bytes` is refused without being read to its end.
std::string read_file(const std::string& path, std::size_t most_bytes);

}  // namespace warpdice::io
