#include "io/input.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utf8.h>

#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <cctype>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "runtime/fail.hpp"

namespace warpdice::io {
namespace {

/// The bytes start with a byte order mark.
std::string from_utf16(std::string_view bytes) {
  const auto order = bytes[0] == '\xfe' ? boost::endian::order::big : boost::endian::order::little;
  std::u16string units(bytes.size() / 2, u'\0');
  std::memcpy(units.data(), bytes.data(), 2 * units.size());
  for (char16_t& unit : units) {
    unit = boost::endian::conditional_reverse(unit, order, boost::endian::order::native);
  }
  try {
    if (bytes.size() % 2 == 0) {
      return utf8::utf16to8(units.substr(1));
    }
  } catch (const utf8::invalid_utf16&) {  // NOLINT(bugprone-empty-catch): it fails below
  }
  fail("it is UTF-16 that cannot be read; save it as UTF-8");
}

}  // namespace

std::string read_file(const std::string& path, std::size_t max_bytes) {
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
    if (bytes.size() > max_bytes) {
      fail("'{}' may have at most {} bytes, and has more", path, max_bytes);
    }
  }
  if (!file || std::ferror(file.get()) != 0) {
    fail("cannot read '{}': {}", path, std::strerror(errno));
  }
  return bytes;
}

Input::Input(const std::string& path) {
  struct stat about{};
  if (path != "-" && stat(path.c_str(), &about) == 0 && S_ISREG(about.st_mode)) {
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    const auto size = static_cast<std::size_t>(about.st_size);
    const void* const start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    mapped_ = start != MAP_FAILED ? std::string_view(static_cast<const char*>(start), size) : "";
  }
  if (mapped_.empty()) {
    read_ = read_file(path, std::size_t{1} << 30);
  }
}

Input::~Input() {
  if (!mapped_.empty()) {
    munmap(const_cast<char*>(mapped_.data()), mapped_.size());
  }
}

std::string_view Input::text() {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  std::string_view text = bytes();
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    text = converted_ = from_utf16(text);
  }
  if (text.starts_with("\x1F\x8B") || text.starts_with("PK\x03\x04")) {
    fail("it is compressed, or a workbook; unpack it, or save it as text");
  }
  if (text.find('\0') != std::string_view::npos) {
    fail(
        "it has zero bytes, so it is not text, or is damaged, or is UTF-16 without a byte order mark; save it as "
        "UTF-8");
  }
  return text.substr(text.starts_with(kMark) ? kMark.size() : 0);
}

bool Lines::next() {
  if (rest_.empty()) {
    return false;
  }
  line_ = {rest_.begin(), std::ranges::find_if(rest_, [](char letter) { return letter == '\n' || letter == '\r'; })};
  rest_.remove_prefix(line_.size());
  rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : rest_.empty() ? 0 : 1);
  ++number_;
  return true;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

bool same_letters(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
}

}  // namespace warpdice::io
