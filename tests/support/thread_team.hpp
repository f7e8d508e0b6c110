// A team whose ranks are threads.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <thread>

#include "runtime/team.hpp"

namespace warpdice::testing {

class ThreadTeam : public runtime::Team {
 public:
  static void run(unsigned size, const std::function<void(runtime::Team&)>& work) {
    Post post;
    std::vector<std::jthread> threads;
    threads.reserve(size);
    for (unsigned rank = 0; rank < size; ++rank) {
      threads.emplace_back([&, rank] {
        ThreadTeam team(rank, size, post);
        work(team);
      });
    }
  }

  void send(unsigned to, Message message) override {
    const std::scoped_lock lock(post_.mutex);
    post_.boxes[{rank(), to}].push_back(std::move(message));
    post_.arrived.notify_all();
  }

  Message receive(unsigned from) override {
    std::unique_lock lock(post_.mutex);
    std::deque<Message>& box = post_.boxes[{from, rank()}];
    post_.arrived.wait(lock, [&] { return !box.empty(); });
    Message message = std::move(box.front());
    box.pop_front();
    return message;
  }

 private:
  struct Post {
    std::mutex mutex;
    std::condition_variable arrived;
    std::map<std::pair<unsigned, unsigned>, std::deque<Message>> boxes;
  };

  ThreadTeam(unsigned rank, unsigned size, Post& post) : Team(rank, size), post_(post) {}

  Post& post_;
};

}  // namespace warpdice::testing
