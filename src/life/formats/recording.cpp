#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <ranges>

#include "life/builder.hpp"
#include "life/cells.hpp"
#include "life/formats/recording_format.hpp"
#include "runtime/cpu/parallel.hpp"
#include "runtime/fail.hpp"
#include "warpdice/life/files.hpp"

namespace warpdice::life {
namespace {

/// Reads at any offset, from any thread.
class File {
 public:
  explicit File(const std::string& path)
      : path_(path), descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    struct stat about{};
    if (descriptor_ < 0 || fstat(descriptor_, &about) != 0 || !S_ISREG(about.st_mode)) {
      const char* const why =
          descriptor_ < 0 && path != "-" ? std::strerror(errno) : "a recording must be a file on disk";
      close(descriptor_);
      fail("cannot read '{}': {}", path, why);
    }
    size_ = static_cast<std::uint64_t>(about.st_size);
  }
  ~File() { close(descriptor_); }
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  [[nodiscard]] std::uint64_t size() const { return size_; }

  void read(std::uint64_t offset, void* out, std::size_t bytes) const {
    if (const ssize_t given = pread(descriptor_, out, bytes, static_cast<off_t>(offset));
        given != static_cast<ssize_t>(bytes)) {
      refuse(given < 0 ? std::strerror(errno) : "the recording is cut short");
    }
  }

  template <class T>
  [[nodiscard]] T read(std::uint64_t offset) const {
    T value{};
    read(offset, &value, sizeof value);
    return value;
  }

  [[noreturn]] void refuse(std::string_view why) const { fail("'{}': {}", path_, why); }

 private:
  std::string path_;
  int descriptor_;
  std::uint64_t size_ = 0;
};

World setting_of(const File& file) {
  const auto head = file.read<io::RecordingHead>(0);
  if (std::string_view(head.magic, sizeof head.magic) != io::kRecordingMagic) {
    file.refuse("it is not a recording");
  }
  if (head.format > io::kRecordingFormat) {
    file.refuse(fmt::format("the recording has format {}, and this release reads {}; use a later one", head.format,
                            io::kRecordingFormat));
  }
  if (head.checksum != checksum_of(head) || head.boundary > static_cast<unsigned>(Boundary::unbounded)) {
    file.refuse("the recording's header is damaged");
  }
  const World setting{
      .rule = Rule(head.survival, head.birth, head.states, static_cast<Neighbourhood>(head.neighbourhood)),
      .space = {{head.size[0], head.size[1], head.size[2]}, static_cast<Boundary>(head.boundary)}};
  check_space(setting.rule, setting.space);
  return setting;
}

}  // namespace

class Recording::Reader {
 public:
  explicit Reader(const std::string& path) : file(path), setting(setting_of(file)) {
    while (intact_bytes < file.size() && ending == Ending::nothing) {
      take_frame();
    }
    if (offsets.empty()) {
      file.refuse(ending == Ending::damaged ? "the recording's first frame is damaged"
                                            : "the recording is cut off before its first frame");
    }
  }

  [[nodiscard]] std::uint64_t offset_of(std::size_t number) const {
    if (number >= offsets.size()) {
      file.refuse(fmt::format("the last frame is number {}, got {}", offsets.size() - 1, number));
    }
    return offsets[number];
  }

  [[nodiscard]] World world(std::size_t number) const {
    const auto head = file.read<io::FrameHead>(offset_of(number));
    const std::size_t words = std::size_t{head.planes} * kBrickWords;
    std::vector<std::uint64_t> starts{offset_of(number) + sizeof head};
    const std::uint64_t end = starts.front() + head.bytes;
    while ((starts.size() - 1) * io::kBricksInPart < head.bricks && starts.back() + sizeof(std::uint32_t) < end) {
      starts.push_back(starts.back() + sizeof(std::uint32_t) + file.read<std::uint32_t>(starts.back()));
    }
    const auto require = [&](bool is_good) {
      if (!is_good) {
        file.refuse(
            fmt::format("the recording's frame of generation {} is damaged; try another frame, or record it again",
                        head.generation));
      }
    };
    require(starts.back() == end && (starts.size() - 1) * io::kBricksInPart >= head.bricks);
    require_room(*cpu_processor(Device::cpu()), static_cast<double>(head.bricks * words * sizeof(std::uint32_t)),
                 "the frame");
    Bricks bricks(Device::cpu(), head.bricks, head.planes);
    runtime::in_parallel(Device::cpu().threads(), starts.size() - 1, [&](std::size_t part) {
      const std::size_t first = part * io::kBricksInPart;
      const std::size_t count = std::min(io::kBricksInPart, head.bricks - first);
      std::string packed(starts[part + 1] - starts[part] - sizeof(std::uint32_t), '\0');
      file.read(starts[part] + sizeof(std::uint32_t), packed.data(), packed.size());
      std::string plain(count * (sizeof(Key) + words * sizeof(std::uint32_t)), '\0');
      require(ZSTD_decompress(plain.data(), plain.size(), packed.data(), packed.size()) == plain.size());
      std::memcpy(bricks.keys.data() + first, plain.data(), count * sizeof(Key));
      std::memcpy(bricks.words.data() + first * words, plain.data() + count * sizeof(Key),
                  plain.size() - count * sizeof(Key));
    });
    const std::span keys(bricks.keys.data(), bricks.keys.size());
    require(std::ranges::adjacent_find(keys, std::greater_equal{}) == keys.end() &&
            (keys.empty() || keys.back() < kEndOfKeys));
    return {setting.rule, setting.space, Pattern(std::move(bricks)), head.generation};
  }

  File file;
  World setting;
  std::vector<std::uint64_t> offsets;
  std::uint64_t intact_bytes = sizeof(io::RecordingHead);
  Ending ending = Ending::nothing;

 private:
  void take_frame() {
    const std::uint64_t left = file.size() - intact_bytes;
    const auto head = left >= sizeof(io::FrameHead) ? file.read<io::FrameHead>(intact_bytes) : io::FrameHead{};
    if (head.checksum != checksum_of(head) || head.planes == 0 || head.planes > planes_for(255)) {
      ending = is_blank_from(intact_bytes) || left < sizeof head ? Ending::cut_off : Ending::damaged;
    } else if (head.bytes > left - sizeof head) {
      ending = Ending::cut_off;
    } else {
      offsets.push_back(intact_bytes);
      intact_bytes += sizeof head + head.bytes;
    }
  }

  /// After a crash of the machine, a file may end in zeros that were never written.
  [[nodiscard]] bool is_blank_from(std::uint64_t offset) const {
    for (std::string piece; offset < file.size(); offset += piece.size()) {
      piece.resize(std::min<std::uint64_t>(file.size() - offset, 1 << 16));
      file.read(offset, piece.data(), piece.size());
      if (piece.find_first_not_of('\0') != std::string::npos) {
        return false;
      }
    }
    return true;
  }
};

Recording::Recording(const std::string& path) : reader_(std::make_shared<const Reader>(path)) {}

const Rule& Recording::rule() const { return reader_->setting.rule; }
const Space& Recording::space() const { return reader_->setting.space; }
Recording::Ending Recording::ending() const { return reader_->ending; }
std::size_t Recording::size() const { return reader_->offsets.size(); }
std::uint64_t Recording::intact_bytes() const { return reader_->intact_bytes; }
World Recording::world(std::size_t number) const { return reader_->world(number); }

std::size_t Recording::number_of(std::uint64_t generation) const {
  const auto numbers = std::views::iota(std::size_t{0}, size());
  const auto found =
      std::ranges::lower_bound(numbers, generation, {}, [&](std::size_t k) { return frame(k).generation; });
  if (found == numbers.end() || frame(*found).generation != generation) {
    reader_->file.refuse(fmt::format("the recording has no frame of generation {}; its {} frames are from {} to {}",
                                     generation, size(), frame(0).generation, frame(size() - 1).generation));
  }
  return *found;
}

Recording::Frame Recording::frame(std::size_t number) const {
  const auto head = reader_->file.read<io::FrameHead>(reader_->offset_of(number));
  return {head.generation, head.population, head.decaying};
}

}  // namespace warpdice::life
