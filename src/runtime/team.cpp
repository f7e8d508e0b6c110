#include "runtime/team.hpp"

#include "runtime/fail.hpp"

namespace warpdice::runtime {
namespace {

class Alone : public Team {
 public:
  Alone() : Team(0, 1) {}

  void send(unsigned to, Message /*message*/) override { fail<Error>("a team of one has no rank {}", to); }
  Message receive(unsigned from) override { fail<Error>("a team of one has no rank {}", from); }
};

}  // namespace

Team& Team::alone() {
  static Alone team;
  return team;
}

Team::Message Team::broadcast(Message message) {
  if (!is_root()) {
    return receive(0);
  }
  for (unsigned other = 1; other < size_; ++other) {
    send(other, message);
  }
  return message;
}

Team::Message Team::join(Message own) {
  if (!is_root()) {
    send(0, std::move(own));
    return receive(0);
  }
  for (unsigned other = 1; other < size_; ++other) {
    own += receive(other);
  }
  return broadcast(std::move(own));
}

}  // namespace warpdice::runtime
