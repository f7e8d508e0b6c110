#include "io/shared_output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <utility>

#include "runtime/fail.hpp"

namespace warpdice::io {

SharedOutput::SharedOutput(runtime::Team& team, Output* output, std::string path)
    : team_(team), output_(output), path_(std::move(path)) {
  const bool has_name = output != nullptr && !output->hidden_name().empty();
  const std::string name = team.broadcast(has_name ? std::filesystem::absolute(output->hidden_name()).string() : "");
  descriptor_ = open(name.c_str(), O_WRONLY | O_CLOEXEC);
  if (std::ranges::min(team.of_each(descriptor_)) < 0 && descriptor_ >= 0) {
    ::close(std::exchange(descriptor_, -1));
  }
}

SharedOutput::~SharedOutput() {
  if (descriptor_ >= 0) {
    ::close(descriptor_);
  }
}

void SharedOutput::require_room(double bytes) const {
  if (output_ != nullptr) {
    output_->require_room(bytes);
  }
}

void SharedOutput::keep_on_root_alone() {
  if (!team_.is_root()) {
    waiting_.clear();
  }
}

bool SharedOutput::take_round(bool goes_on) {
  struct Share {
    std::uint64_t bytes, goes_on;
  };
  const std::vector<Share> shares = team_.of_each(Share{waiting_.size(), goes_on ? 1U : 0U});
  for (unsigned rank = 0; rank < team_.size(); size_ += shares[rank++].bytes) {
    const bool is_own = rank == team_.rank();
    if (descriptor_ >= 0) {
      write_at(size_, is_own ? std::string_view(waiting_) : "");
    } else if (output_ != nullptr) {
      output_->write(is_own ? std::move(waiting_) : team_.receive(rank));
    } else if (is_own) {
      team_.send(0, std::move(waiting_));
    }
  }
  waiting_.clear();
  return std::ranges::any_of(shares, [](Share share) { return share.goes_on != 0; });
}

void SharedOutput::sit_out() {
  while (take_round(false)) {
  }
}

void SharedOutput::close() {
  take_round(false);
  // A network's file system may tell of a failure only now.
  if (descriptor_ >= 0 && ::close(std::exchange(descriptor_, -1)) != 0) {
    fail_to_write();
  }
  team_.join("");
}

void SharedOutput::write_at(std::uint64_t place, std::string_view bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t written = pwrite(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(place + done));
    if (written < 0 && errno != EINTR) {
      fail_to_write();
    }
    done += static_cast<std::size_t>(std::max<ssize_t>(written, 0));
  }
}

void SharedOutput::fail_to_write() const { fail<Error>("cannot write '{}': {}", path_, std::strerror(errno)); }

}  // namespace warpdice::io
