#include "io/output.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/limits.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <random>
#include <utility>

#include "io/paths.hpp"
#include "runtime/fail.hpp"

namespace warpdice::io {
namespace {

bool tolerates_closed_pipes = false;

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

std::string path_of_descriptor(int descriptor) { return fmt::format("/proc/self/fd/{}", descriptor); }

/// With an access control list, the mode's group bits are only a mask, so the mode alone would let others in.
bool copy_access_list(const std::string& from, int to) {
  constexpr const char* kName = "system.posix_acl_access";
  std::string list(XATTR_SIZE_MAX, '\0');
  const ssize_t size = getxattr(from.c_str(), kName, list.data(), list.size());
  if (size < 0) {
    // The new file may have inherited a list from its folder.
    fremovexattr(to, kName);
    return true;
  }
  return fsetxattr(to, kName, list.data(), static_cast<std::size_t>(size), 0) == 0;
}

}  // namespace

Output::Output(const std::string& path, Staging staging, Readers readers) : shown_(fmt::format("'{}'", path)) {
  // Opening /dev/fd/3 anew would lose the position and the append mode that the shell gave it.
  if (const std::optional<int> given = output_descriptor(path)) {
    shown_ = given == STDOUT_FILENO ? "standard output" : shown_;
    descriptor_ = fcntl(*given, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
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
  if (replaces_ && !S_ISREG(old.st_mode)) {
    open_directly(path, 0);
  } else if (staging == Staging::appended || names_descriptor(path)) {
    open_directly(path, O_CREAT | O_APPEND);
  } else {
    target_ = resolve_links(path);
    // Nobody may open the new file before it has the old one's permissions.
    open_staged(staging, replaces_ ? Readers::owner : readers);
  }
  try {
    keep_above_standard_streams();
    if (replaces_ && !target_.empty()) {
      inherit_access(old, readers);
    }
  } catch (...) {
    discard();
    throw;
  }
}

void Output::open_directly(const std::string& path, int flags) {
  descriptor_ = open(path.c_str(), O_WRONLY | O_CLOEXEC | flags, DEFFILEMODE);
}

/// If the host program has closed standard error, a file must not take its descriptor and receive its messages.
void Output::keep_above_standard_streams() {
  if (const int low = descriptor_; low >= 0 && low <= STDERR_FILENO) {
    descriptor_ = fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(low);
  }
  if (descriptor_ < 0) {
    fail_to("create");
  }
}

void Output::inherit_access(const struct stat& old, Readers readers) {
  // Only root may give a file away, but any user may give it one of their groups.
  const bool keeps_group =
      fchown(descriptor_, old.st_uid, old.st_gid) == 0 || fchown(descriptor_, static_cast<uid_t>(-1), old.st_gid) == 0;
  if (readers == Readers::owner) {
    return;
  }
  struct stat now{};
  const bool group_matters = (old.st_mode & S_IRWXG) >> 3 != (old.st_mode & S_IRWXO);
  if (!keeps_group && group_matters && fstat(descriptor_, &now) == 0 && now.st_gid != old.st_gid) {
    fail<Error>("cannot replace {} and keep its group {}, which you are not in; remove it, or choose another name",
                shown_, old.st_gid);
  }
  if (!copy_access_list(target_, descriptor_)) {
    fail_to("keep the access control list of");
  }
  // This fails only on file systems that have no modes.
  fchmod(descriptor_, old.st_mode & ACCESSPERMS);
}

void Output::open_staged(Staging staging, Readers readers) {
  const mode_t mode = readers == Readers::owner ? S_IRUSR | S_IWUSR : DEFFILEMODE;
  if (staging == Staging::unnamed) {
    descriptor_ = open(folder_of(target_).c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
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

Output::~Output() { discard(); }

void Output::discard() {
  if (descriptor_ >= 0) {
    close(std::exchange(descriptor_, -1));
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

void Output::use_threads(int threads) {
  // Another process could shorten a file that has a name, and a mapping would then raise SIGBUS.
  if (!target_.empty() && hidden_.empty() && RamDiskWriter::suits(descriptor_)) {
    ram_disk_.emplace(descriptor_, threads);
  }
}

void Output::write(std::string_view bytes) {
  if (ram_disk_ && ram_disk_->try_write(bytes)) {
    return;
  }
  while (!bytes.empty() && !is_closed_) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EPIPE && tolerates_closed_pipes) {
      is_closed_ = true;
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
  if (ram_disk_ && !ram_disk_->trim()) {
    fail_to("write");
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

void prepare_process() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // The stand-in is opened in the wrong direction, so that using the stream still fails.
    if (fcntl(stream, F_GETFD) < 0) {
      open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
  }
  tolerates_closed_pipes = true;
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
