// What people would use on a CPU instead. Each returns no variants if it was not there at build time.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "bench/timing.hpp"

namespace warpdice::bench {

/// Philox words or uniform floats. Unless `scalar`, the compiler may vectorise the loop for this machine.
template <class T>
std::vector<Variant> random123(std::span<T> out, bool scalar);

/// Words of std::mt19937.
std::vector<Variant> standard_twister(std::span<std::uint32_t> out);

/// Printable characters from std::uniform_int_distribution, with each Mersenne Twister.
std::vector<Variant> standard_characters(std::span<char> out);

/// A std::gamma_distribution<float> loop that writes `count` values to a file, with each Mersenne Twister.
std::vector<Variant> standard_gamma_file(const std::string& path, std::size_t count, float shape);

}  // namespace warpdice::bench
