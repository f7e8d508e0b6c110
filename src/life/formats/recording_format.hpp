// The bytes of a recording, as docs/reference/life-formats.md has them.
#pragma once

#include <boost/crc.hpp>
#include <cstdint>
#include <string_view>

namespace warpdice::io {

inline constexpr std::string_view kRecordingMagic{"warpdice-life\0\r\n", 16};
inline constexpr std::uint32_t kRecordingFormat = 1;

struct RecordingHead {
  char magic[16];
  std::uint32_t format;
  std::uint32_t survival, birth;
  std::uint8_t states, neighbourhood, boundary, unused;
  std::uint32_t size[3];
  std::uint32_t checksum;
};

struct FrameHead {
  std::uint64_t generation, population, decaying;
  std::uint64_t bricks;
  /// The size of the parts that follow. Each is its own size in 32 bits, and a zstd frame of keys and words.
  std::uint64_t bytes;
  std::uint32_t planes;
  std::uint32_t checksum;
};

static_assert(sizeof(RecordingHead) == 48 && sizeof(FrameHead) == 48);

inline constexpr std::size_t kBricksInPart = 1024;

/// CRC-32 of all that comes before the checksum.
template <class Head>
std::uint32_t checksum_of(const Head& head) {
  boost::crc_32_type crc;
  crc.process_bytes(&head, offsetof(Head, checksum));
  return crc.checksum();
}

}  // namespace warpdice::io
