#include <zstd.h>

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>

#include "io/output.hpp"
#include "life/builder.hpp"
#include "life/formats/formats.hpp"
#include "life/formats/recording_file.hpp"
#include "life/formats/recording_format.hpp"
#include "life/geometry.hpp"
#include "runtime/cpu/parallel.hpp"
#include "runtime/fail.hpp"
#include "warpdice/life/files.hpp"

namespace warpdice::life {
namespace {

std::string head_of(const Rule& rule, const Space& space) {
  const auto side = [](std::int64_t cells) { return static_cast<std::uint32_t>(cells); };
  io::RecordingHead head{.magic = {},
                         .format = io::kRecordingFormat,
                         .survival = rule.survival(),
                         .birth = rule.birth(),
                         .states = static_cast<std::uint8_t>(rule.states()),
                         .neighbourhood = static_cast<std::uint8_t>(rule.neighbourhood()),
                         .boundary = static_cast<std::uint8_t>(space.boundary),
                         .unused = 0,
                         .size = {side(space.size.x), side(space.size.y), side(space.size.z)},
                         .checksum = 0};
  io::kRecordingMagic.copy(head.magic, sizeof head.magic);
  head.checksum = checksum_of(head);
  return io::bytes_of(head);
}

std::string compressed_part(const CellView& cells, std::size_t first) {
  const std::size_t count = std::min(io::kBricksInPart, cells.bricks - first);
  const std::size_t words = std::size_t{cells.planes} * kBrickWords;
  // The buffers are reused, since fresh ones would spend their time in page faults.
  thread_local std::string plain;
  thread_local std::string packed;
  plain.assign(reinterpret_cast<const char*>(cells.keys + first), count * sizeof(Key));
  plain.append(reinterpret_cast<const char*>(cells.words + first * words), count * words * sizeof(std::uint32_t));

  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  packed.resize(std::max(packed.size(), ZSTD_compressBound(plain.size())));
  const std::size_t size = ZSTD_compress2(context.get(), packed.data(), packed.size(), plain.data(), plain.size());
  if (ZSTD_isError(size) != 0) {
    fail<Error>("compressing a frame failed: {}", ZSTD_getErrorName(size));
  }
  return io::bytes_of(static_cast<std::uint32_t>(size)).append(packed, 0, size);
}

void write_frame(io::Output& output, const World& world) {
  const Summary summary = check_world(world);
  const CellView cells = bricks_of(world.pattern).view();
  std::vector<std::string> parts((cells.bricks + io::kBricksInPart - 1) / io::kBricksInPart);
  runtime::in_parallel(bricks_of(world.pattern).keys.device().threads(), parts.size(),
                       [&](std::size_t k) { parts[k] = compressed_part(cells, k * io::kBricksInPart); });
  io::FrameHead head{world.generation, summary.population, summary.decaying, cells.bricks, 0, cells.planes, 0};
  for (const std::string& part : parts) {
    head.bytes += part.size();
  }
  head.checksum = checksum_of(head);
  output.write(io::bytes_of(head));
  for (const std::string& part : parts) {
    output.write(part);
  }
}

std::uint64_t last_generation(const Recording& recording) { return recording.frame(recording.size() - 1).generation; }

/// Why a run that is at `world` cannot append to the file. It is empty if the run can.
std::string obstacle_to_appending(const std::string& path, const World& world) {
  if (!io::is_recording(path)) {
    return fmt::format("'{}' exists, and is not a recording", path);
  }
  try {
    const Recording recording(path);
    if (recording.ending() == Recording::Ending::damaged) {
      return fmt::format("'{}' is damaged after generation {}", path, last_generation(recording));
    }
    if (last_generation(recording) == world.generation && recording.world(recording.size() - 1) == world) {
      return "";
    }
    return fmt::format("'{}' is a recording, and this run does not go on from its last frame (generation {})", path,
                       last_generation(recording));
  } catch (const InvalidArgument& error) {
    return error.what();
  }
}

}  // namespace

class Recorder::Writer {
 public:
  /// The file is empty, or else has frames up to the generation `last`.
  Writer(std::string path, std::unique_ptr<io::RecordingFile> file, const Rule& rule, const Space& space,
         std::optional<std::uint64_t> last)
      : path_(std::move(path)),
        rule_(rule),
        space_(space),
        last_(last),
        file_(std::move(file)),
        thread_([this, is_new = !last] { work(is_new); }) {}

  /// Drops what follows the last complete frame, and goes on from there.
  static std::unique_ptr<Writer> appending(const std::string& path, std::unique_ptr<io::RecordingFile> file) {
    const Recording recording(path);
    const std::uint64_t last = last_generation(recording);
    if (recording.ending() == Recording::Ending::damaged) {
      fail("'{}': the recording is damaged after generation {}; record to another file", path, last);
    }
    file->truncate(recording.intact_bytes());
    return std::make_unique<Writer>(path, std::move(file), recording.rule(), recording.space(), last);
  }

  ~Writer() { stop(); }
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;

  void add(const World& world) {
    if (world.rule != rule_ || world.space != space_) {
      fail("'{}': a recording has one rule and one space, and this frame has others", path_);
    }
    if (world.generation <= last_) {
      fail("'{}': a frame must be of a generation after {}, got {}", path_, last_.value_or(0), world.generation);
    }
    // Large frames wait one at a time.
    constexpr std::size_t kMaxWaitingBricks = 65536;
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return error_ || waiting_bricks_ <= kMaxWaitingBricks; });
    throw_error();
    waiting_.push_back(world);
    waiting_bricks_ += weight_of(world);
    last_ = world.generation;
    changed_.notify_all();
  }

  void finish() {
    stop();
    throw_error();
  }

 private:
  static std::size_t weight_of(const World& world) { return 1 + bricks_of(world.pattern).words.size() / kBrickWords; }

  void throw_error() const {
    if (error_) {
      std::rethrow_exception(error_);
    }
  }

  void stop() {
    {
      const std::scoped_lock lock(mutex_);
      is_ending_ = true;
    }
    changed_.notify_all();
    if (thread_.joinable()) {
      thread_.join();
    }
  }

  std::optional<World> next_frame() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return is_ending_ || !waiting_.empty(); });
    if (waiting_.empty()) {
      return std::nullopt;
    }
    World world = waiting_.front();
    waiting_.pop_front();
    waiting_bricks_ -= weight_of(world);
    changed_.notify_all();
    return world;
  }

  void work(bool is_new) try {
    for (; const std::optional<World> world = next_frame(); is_new = false) {
      file_->output().write(is_new ? head_of(rule_, space_) : "");
      write_frame(file_->output(), *world);
    }
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    error_ = std::current_exception();
    changed_.notify_all();
  }

  std::string path_;
  Rule rule_;
  Space space_;
  std::optional<std::uint64_t> last_;
  std::unique_ptr<io::RecordingFile> file_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<World> waiting_;
  std::size_t waiting_bricks_ = 0;
  bool is_ending_ = false;
  std::exception_ptr error_;
  std::thread thread_;
};

Recorder::Recorder(std::unique_ptr<Writer> writer) : writer_(std::move(writer)) {}

Recorder::Recorder(const std::string& path, const World& first, IfExists if_exists) {
  check_world(first);
  auto file = std::make_unique<io::RecordingFile>(path);
  if (file->was_empty()) {
    writer_ = std::make_unique<Writer>(path, std::move(file), first.rule, first.space, std::nullopt);
    add(first);
    return;
  }
  std::string obstacle = obstacle_to_appending(path, first);
  if (!obstacle.empty() && if_exists == IfExists::replace) {
    // The old file stays, and stays locked, until the new one has its first frame.
    io::Output replacement(path);
    replacement.write(head_of(first.rule, first.space));
    write_frame(replacement, first);
    replacement.commit();
    file = std::make_unique<io::RecordingFile>(path);
    obstacle = obstacle_to_appending(path, first);
  }
  if (!obstacle.empty()) {
    fail("{}; record to another file, or replace it with --force (force=True in Python)", obstacle);
  }
  writer_ = Writer::appending(path, std::move(file));
}

Recorder Recorder::resume(const std::string& path) {
  // This throws for a missing file, which locking would create.
  const Recording existing(path);
  return Recorder(Writer::appending(path, std::make_unique<io::RecordingFile>(path)));
}

Recorder::~Recorder() = default;
Recorder::Recorder(Recorder&&) noexcept = default;
Recorder& Recorder::operator=(Recorder&&) noexcept = default;

void Recorder::add(const World& world) {
  if (!writer_) {
    fail("Recorder: it has finished, or has been moved from");
  }
  writer_->add(world);
}

void Recorder::finish() {
  if (const std::unique_ptr<Writer> writer = std::move(writer_)) {
    writer->finish();
  }
}

}  // namespace warpdice::life
