// Running tests side by side, each in a child process.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace warpdice::quality {

/// Calls work(test) in a child for each test, `jobs` at a time, and take(its text) here as each one ends.
/// A child's text must fit in a pipe. Children end with their parent.
void run_in_children(const std::vector<unsigned>& tests, std::size_t jobs,
                     const std::function<std::string(unsigned)>& work,
                     const std::function<void(unsigned, const std::string&)>& take);

}  // namespace warpdice::quality
