// Where bytes go: standard output, or a file that appears whole or not at all.
#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "io/ram_disk.hpp"

namespace warpdice::io {

/// How a file is kept out of sight until it is complete.
enum class Staging : std::uint8_t {
  /// Without a name, so that nothing is left even after a kill. Falls back to `named` where it must.
  unnamed,
  /// Under a hidden name, removed on an error or a signal.
  named,
  /// Not at all: the bytes are appended to the file, which is created if it is absent.
  appended,
};

/// Who may read the file.
enum class Readers : std::uint8_t {
  /// Whoever may read the file that it replaces, or for a new one, whoever the umask allows.
  usual,
  owner,
};

class Sink {
 public:
  Sink() = default;
  virtual ~Sink() = default;
  Sink(const Sink&) = delete;
  Sink& operator=(const Sink&) = delete;

  /// Fails now, and not after minutes of work, if the disk cannot hold this many bytes.
  virtual void require_room(double bytes) const = 0;

  virtual void write(std::string_view bytes) = 0;
};

class Output final : public Sink {
 public:
  /// "-" is standard output. Devices, pipes and open descriptors such as /dev/fd/3 are written directly. Symbolic
  /// links are followed.
  explicit Output(const std::string& path, Staging staging = Staging::unnamed, Readers readers = Readers::usual);

  /// Without commit(), this discards a new file and leaves an old one as it was.
  ~Output() override;

  void require_room(double bytes) const override;
  void write(std::string_view bytes) override;
  void commit();

  /// Lets so many threads share each large write, where that is faster. Nothing may write through descriptor() then.
  void use_threads(int threads);

  [[nodiscard]] bool is_terminal() const;

  /// Whether the reader of a pipe has gone, so that writes are discarded. See prepare_process().
  [[nodiscard]] bool is_closed() const { return is_closed_; }

  [[nodiscard]] int descriptor() const { return descriptor_; }

 private:
  void open_directly(const std::string& path, int flags);
  void open_staged(Staging staging, Readers readers);
  void keep_above_standard_streams();
  void inherit_access(const struct stat& old, Readers readers);
  void choose_hidden_name();
  void forget_hidden_name();
  void discard();
  [[noreturn]] void fail_to(std::string_view action) const;

  std::string shown_;
  std::string target_;  // empty if written directly
  std::string hidden_;  // empty while the file has no name
  int descriptor_ = -1;
  std::optional<RamDiskWriter> ram_disk_;
  bool replaces_ = false;
  bool is_closed_ = false;
};

/// The bytes of a value as they lie in memory.
template <class T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// A program's main function calls this first. From then on:
/// - signals remove hidden files before they end the process;
/// - a limit on the size of files is an error of write();
/// - a closed pipe is no error, so that the program goes on to write its other outputs;
/// - no file can take the place of a standard stream that was closed.
void prepare_process();

}  // namespace warpdice::io
