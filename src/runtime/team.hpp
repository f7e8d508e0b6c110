// Processes that share a job. All call the collective functions in the same order.
#pragma once

#include <algorithm>
#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

namespace warpdice::runtime {

class Team {
 public:
  using Message = std::string;

  /// In bytes.
  static constexpr std::size_t kLongestMessage = (std::size_t{1} << 31) - 1;

  Team(unsigned rank, unsigned size) : rank_(rank), size_(size) {}
  virtual ~Team() = default;
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;

  /// A team of one.
  static Team& alone();

  [[nodiscard]] unsigned rank() const { return rank_; }
  [[nodiscard]] unsigned size() const { return size_; }
  [[nodiscard]] bool is_root() const { return rank_ == 0; }

  /// Keeps the first ranks alone. False for one that is left out, which must then call nothing more.
  bool shrink(unsigned most) {
    size_ = std::min(size_, most);
    return rank_ < size_;
  }

  /// To another rank, without waiting for it. Messages between two ranks keep their order.
  virtual void send(unsigned to, Message message) = 0;
  virtual Message receive(unsigned from) = 0;

  /// Says the size of a rank's next message, so that it can arrive before receive() is called.
  virtual void expect(unsigned /*from*/, std::size_t /*bytes*/) {}

  /// Collective: the root's message.
  Message broadcast(Message message);

  /// Collective: the messages of all ranks, one after another.
  Message join(Message own);

  /// Collective: the root's value.
  template <class T>
  T of_root(T value) {
    std::memcpy(&value, broadcast(message_of(&value, 1)).data(), sizeof value);
    return value;
  }

  /// Collective: each rank's value.
  template <class T>
  std::vector<T> of_each(const T& own) {
    const Message all = join(message_of(&own, 1));
    std::vector<T> values(size_, own);
    std::memcpy(values.data(), all.data(), all.size());
    return values;
  }

  template <class T>
    requires std::is_trivially_copyable_v<T>
  static Message message_of(const T* values, std::size_t count) {
    return {reinterpret_cast<const char*>(values), count * sizeof(T)};
  }

 private:
  unsigned rank_, size_;
};

}  // namespace warpdice::runtime
