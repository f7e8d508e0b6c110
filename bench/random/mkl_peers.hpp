// oneMKL's generators, if this machine has them. The library is loaded when it is first wanted.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bench/timing.hpp"

namespace warpdice::bench {

/// oneMKL's version and the kernels that it runs, or how to install it.
std::string mkl_description();

// Each of these returns a variant for every engine and method, or none without oneMKL.

/// Raw words of every engine, or of one, such as "ARS5".
std::vector<Variant> mkl_words(std::span<std::uint32_t> out, std::string_view only_engine = "");

/// The standard "uniform", "normal" or "exponential", "gamma" with a shape, or "beta" with two.
std::vector<Variant> mkl_reals(std::string_view name, std::span<float> out, float first = 0, float second = 0);

std::vector<Variant> mkl_poisson(std::span<std::int32_t> out, double mean);
std::vector<Variant> mkl_binomial(std::span<std::int32_t> out, int trials, double p);

}  // namespace warpdice::bench
