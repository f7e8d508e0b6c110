// Where bytes go: standard output, or a file that appears whole or not at all.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "warpdice/error.hpp"

namespace warpdice::io {

/// The reader of a pipe has gone, which is no failure.
class ClosedPipe : public Error {
 public:
  ClosedPipe() : Error("the pipe was closed") {}
};

/// How a file is kept out of sight until it is whole.
enum class Staging : std::uint8_t {
  /// Without a name, so that nothing is left even after a kill. Falls back to `named` where it must.
  unnamed,
  /// Under a hidden name, removed on an error or a signal.
  named,
  /// It is not: this adds to a file that is there.
  appended,
};

/// Who may read a new file, as far as the umask allows. One that is replaced keeps its mode.
enum class Readers : std::uint8_t { anyone, owner };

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
  /// "-" is standard output. Devices and pipes are written directly, and symbolic links are followed.
  explicit Output(const std::string& path, Staging staging = Staging::unnamed, Readers readers = Readers::anyone);

  /// Without commit(), this discards a new file and leaves an old one as it was.
  ~Output() override;

  void require_room(double bytes) const override;
  void write(std::string_view bytes) override;
  void commit();

  [[nodiscard]] bool is_terminal() const;

  /// Where the file is until commit(), if it has a name.
  [[nodiscard]] const std::string& hidden_name() const { return hidden_; }

 private:
  void open_staged(Staging staging, Readers readers);
  void choose_hidden_name();
  void forget_hidden_name();
  [[noreturn]] void fail_to(std::string_view action) const;

  std::string shown_;
  std::string target_;  // empty if written directly
  std::string hidden_;  // empty while the file has no name
  int descriptor_ = -1;
  bool replaces_ = false;
};

/// As it lies in memory.
template <class T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// Has signals remove hidden files before they end the process, and turns a closed pipe or a size limit
/// into an error of write(). For a program's main function.
void handle_signals();

}  // namespace warpdice::io
