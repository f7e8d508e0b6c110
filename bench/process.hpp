// Running other programs.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace warpdice::bench {

/// A file in the folder of this program.
std::string beside_this_program(const std::string& name);

/// The standard output of a program, which runs without a shell. None if it is missing or fails.
std::optional<std::string> output_of(std::vector<std::string> command);

}  // namespace warpdice::bench
