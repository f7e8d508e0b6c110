#include "io/shared_output.hpp"

#include <cstdint>
#include <utility>

namespace warpdice::io {

void SharedOutput::require_room(double bytes) const {
  if (output_ != nullptr) {
    output_->require_room(bytes);
  }
}

void SharedOutput::write(std::string_view bytes) {
  if (output_ != nullptr) {
    output_->write(bytes);
  } else {
    waiting_ += bytes;
  }
}

bool SharedOutput::end_round(bool has_more) {
  // One long row may exceed what a message can hold.
  constexpr std::size_t kMaxMessage = std::size_t{64} << 20;
  struct Share {
    std::uint64_t bytes, has_more;
  };
  const std::vector<Share> shares = team_.of_each(Share{waiting_.size(), has_more ? 1U : 0U});
  for (std::size_t sent = 0, size = waiting_.size(); sent < size; sent += kMaxMessage) {
    team_.send(0, size <= kMaxMessage ? std::exchange(waiting_, {}) : waiting_.substr(sent, kMaxMessage));
  }
  waiting_.clear();
  for (unsigned rank = 1; output_ != nullptr && rank < team_.size(); ++rank) {
    for (std::uint64_t received = 0; received < shares[rank].bytes; received += kMaxMessage) {
      output_->write(team_.receive(rank));
    }
  }
  return std::ranges::any_of(shares, [](Share share) { return share.has_more != 0; });
}

void SharedOutput::finish_rounds() {
  while (end_round(false)) {
  }
}

}  // namespace warpdice::io
