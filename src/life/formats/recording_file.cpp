#include "life/formats/recording_file.hpp"

#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "runtime/fail.hpp"

namespace warpdice::io {

RecordingFile::RecordingFile(const std::string& path)
    : path_(path), output_(path, Staging::appended), owner_(getpid()) {
  struct stat opened{};
  if (fstat(output_.descriptor(), &opened) != 0 || !S_ISREG(opened.st_mode)) {
    return;
  }
  const int error = flock(output_.descriptor(), LOCK_EX | LOCK_NB) == 0 ? 0 : errno;
  // Until the lock was taken, another recorder could still grow the file or replace it.
  struct stat locked{};
  if (error == EWOULDBLOCK || stat(path.c_str(), &locked) != 0 || locked.st_ino != opened.st_ino) {
    fail<Error>("'{}' is being recorded by another run; wait for it, or record to another file", path);
  }
  was_empty_ = locked.st_size == 0;
  // Some cluster file systems have no locks. A new recording is safe there, since no other can then append to it.
  if (error != 0 && !was_empty_) {
    fail<Error>("cannot lock '{}': {}; record to a new file", path, std::strerror(error));
  }
}

RecordingFile::~RecordingFile() {
  // A forked child shares the lock, so closing the descriptor would not release it. Nor may that child release it.
  if (getpid() == owner_) {
    flock(output_.descriptor(), LOCK_UN);
  }
}

void RecordingFile::truncate(std::uint64_t bytes) {
  const auto size = static_cast<off_t>(bytes);
  if (ftruncate(output_.descriptor(), size) != 0 || lseek(output_.descriptor(), size, SEEK_SET) != size) {
    fail<Error>("cannot write '{}': {}", path_, std::strerror(errno));
  }
}

}  // namespace warpdice::io
