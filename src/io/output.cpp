#include "io/output.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <random>
#include <utility>

#include "runtime/fail.hpp"

namespace warpdice::io {
namespace {

namespace fs = std::filesystem;

/// The hidden files that exist now, in a form that a signal handler may read.
std::array<std::atomic<const char*>, 16> hidden_names;

void replace_hidden_name(const char* old_name, const char* new_name) {
  for (auto& slot : hidden_names) {
    if (const char* expected = old_name; slot.compare_exchange_strong(expected, new_name)) {
      return;
    }
  }
}

void remove_hidden_files_and_die(int signal) {
  for (const auto& slot : hidden_names) {
    if (const char* const name = slot.load()) {
      unlink(name);
    }
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

/// Where the links lead, even if nothing is there yet.
fs::path followed(fs::path path) {
  constexpr int kMostLinks = 40;
  std::error_code ignored;
  for (int link = 0; link < kMostLinks && fs::is_symlink(path, ignored); ++link) {
    path = path.parent_path() / fs::read_symlink(path, ignored);
  }
  return path;
}

fs::path folder_of(const fs::path& file) { return file.has_parent_path() ? file.parent_path() : "."; }

std::string path_of_descriptor(int descriptor) { return fmt::format("/proc/self/fd/{}", descriptor); }

}  // namespace

Output::Output(const std::string& path, Staging staging, Readers readers) : shown_(fmt::format("'{}'", path)) {
  // Opening /dev/stdout anew would replace the file that the shell is appending to.
  if (path == "-" || path == "/dev/stdout") {
    shown_ = "standard output";
    descriptor_ = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    if (descriptor_ < 0) {
      fail_to("write");
    }
    return;
  }
  struct stat old{};
  replaces_ = stat(path.c_str(), &old) == 0;
  if ((!replaces_ && errno != ENOENT) || (replaces_ && access(path.c_str(), W_OK) != 0)) {
    fail_to("write");
  }
  if (staging == Staging::appended || (replaces_ && !S_ISREG(old.st_mode))) {
    descriptor_ = open(path.c_str(), O_WRONLY | O_CLOEXEC | (staging == Staging::appended ? O_APPEND : 0));
  } else {
    target_ = followed(path);
    open_staged(staging, readers);
  }
  if (descriptor_ < 0) {
    fail_to("create");
  }
  if (replaces_ && !target_.empty()) {
    // Only root may give a file away, and some file systems have no modes: neither is worth failing for.
    std::ignore = fchown(descriptor_, old.st_uid, old.st_gid);
    fchmod(descriptor_, old.st_mode & ACCESSPERMS);
  }
}

void Output::open_staged(Staging staging, Readers readers) {
  const mode_t mode = readers == Readers::owner ? S_IRUSR | S_IWUSR : DEFFILEMODE;
  if (staging == Staging::unnamed) {
    descriptor_ = open(folder_of(target_).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    // Giving it a name later goes through /proc.
    if (descriptor_ >= 0 && access(path_of_descriptor(descriptor_).c_str(), F_OK) != 0) {
      close(std::exchange(descriptor_, -1));
    }
  }
  if (descriptor_ < 0) {
    choose_hidden_name();
    descriptor_ = open(hidden_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
    if (descriptor_ < 0) {
      forget_hidden_name();
    }
  }
}

void Output::choose_hidden_name() {
  hidden_ = folder_of(target_) / fmt::format(".warpdice-{}-{:08x}.part", getpid(), std::random_device{}());
  replace_hidden_name(nullptr, hidden_.c_str());
}

void Output::forget_hidden_name() {
  replace_hidden_name(hidden_.c_str(), nullptr);
  hidden_.clear();
}

Output::~Output() {
  if (descriptor_ >= 0) {
    close(descriptor_);
  }
  if (!hidden_.empty()) {
    unlink(hidden_.c_str());
    forget_hidden_name();
  }
}

void Output::require_room(double bytes) const {
  struct statvfs disk{};
  // A file system without a size reports no blocks at all.
  if (target_.empty() || fstatvfs(descriptor_, &disk) != 0 || disk.f_blocks == 0) {
    return;
  }
  const double free_bytes = static_cast<double>(disk.f_bfree) * static_cast<double>(disk.f_frsize);
  if (bytes > free_bytes) {
    fail<Error>("cannot write {}: No space left on device: it needs {:.0f} bytes, and {:.0f} are free", shown_, bytes,
                free_bytes);
  }
}

void Output::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EPIPE) {
      throw ClosedPipe();
    } else if (errno == EAGAIN) {
      // A parent process may hand us a pipe that does not block.
      pollfd ready{.fd = descriptor_, .events = POLLOUT, .revents = 0};
      poll(&ready, 1, -1);
    } else if (errno != EINTR) {
      fail_to("write");
    }
  }
}

void Output::commit() {
  if (target_.empty()) {
    return;
  }
  // The old file goes only once the new one would survive a crash.
  if (replaces_ && fdatasync(descriptor_) != 0 && errno != EINVAL) {
    fail_to("write");
  }
  if (hidden_.empty()) {
    choose_hidden_name();
    if (linkat(AT_FDCWD, path_of_descriptor(descriptor_).c_str(), AT_FDCWD, hidden_.c_str(), AT_SYMLINK_FOLLOW) != 0) {
      fail_to("create");
    }
  }
  if (close(std::exchange(descriptor_, -1)) != 0) {
    fail_to("write");
  }
  if (rename(hidden_.c_str(), target_.c_str()) != 0) {
    fail_to("create");
  }
  forget_hidden_name();
}

bool Output::is_terminal() const { return isatty(descriptor_) == 1; }

void Output::fail_to(std::string_view action) const {
  fail<Error>("cannot {} {}: {}", action, shown_, std::strerror(errno));
}

void handle_signals() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    // What nohup or a shell has had us ignore stays ignored.
    if (std::signal(signal, remove_hidden_files_and_die) == SIG_IGN) {
      std::signal(signal, SIG_IGN);
    }
  }
}

}  // namespace warpdice::io
