#include "workers.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <map>

#include "runtime/fail.hpp"

namespace warpdice::quality {
namespace {

struct Child {
  unsigned test;
  int pipe;
};

[[noreturn]] void be_child(const std::function<std::string()>& work, int pipe) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  try {
    // TestU01 prints a summary whatever it is told.
    const std::string text = std::freopen("/dev/null", "w", stdout) != nullptr ? work() : "";
    _exit(!text.empty() && write(pipe, text.data(), text.size()) == static_cast<ssize_t>(text.size()) ? 0 : 1);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "warpdice-quality: %s\n", error.what());
    _exit(1);
  }
}

std::string drained(int pipe) {
  std::string text;
  char piece[4096];
  for (ssize_t bytes = 0; (bytes = read(pipe, piece, sizeof piece)) > 0;) {
    text.append(piece, static_cast<std::size_t>(bytes));
  }
  close(pipe);
  return text;
}

void check(bool succeeded) {
  if (!succeeded) {
    fail<Error>("cannot run a test in a child process: {}", std::strerror(errno));
  }
}

}  // namespace

void run_in_children(const std::vector<unsigned>& tests, std::size_t jobs,
                     const std::function<std::string(unsigned)>& work,
                     const std::function<void(unsigned, const std::string&)>& take) {
  std::map<pid_t, Child> running;
  for (auto next = tests.begin(); next != tests.end() || !running.empty();) {
    if (next != tests.end() && running.size() < jobs) {
      int ends[2];
      check(pipe(ends) == 0);
      const pid_t child = fork();
      check(child >= 0);
      if (child == 0) {
        be_child([&] { return work(*next); }, ends[1]);
      }
      close(ends[1]);
      running[child] = {.test = *next++, .pipe = ends[0]};
      continue;
    }
    int status = 0;
    const auto ended = running.extract(wait(&status));
    check(!ended.empty());
    if (status != 0) {
      fail<Error>("test {} ended without a result (wait status {})", ended.mapped().test, status);
    }
    take(ended.mapped().test, drained(ended.mapped().pipe));
  }
}

}  // namespace warpdice::quality
