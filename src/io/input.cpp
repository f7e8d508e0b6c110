#include "io/input.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "runtime/fail.hpp"

namespace warpdice::io {

std::string read_file(const std::string& path, std::size_t most_bytes) {
  const auto close = [](std::FILE* opened) {
    if (opened != stdin) {
      std::fclose(opened);
    }
  };
  const std::unique_ptr<std::FILE, decltype(close)> file(path == "-" ? stdin : std::fopen(path.c_str(), "rb"));
  std::string bytes;
  char piece[1 << 16];
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    bytes.append(piece, std::fread(piece, 1, sizeof piece, file.get()));
    if (bytes.size() > most_bytes) {
      fail("'{}' may have at most {} bytes, and has more", path, most_bytes);
    }
  }
  if (!file || std::ferror(file.get()) != 0) {
    fail("cannot read '{}': {}", path, std::strerror(errno));
  }
  return bytes;
}

}  // namespace warpdice::io
