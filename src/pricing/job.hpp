// What the methods get: a market and a contract that were checked together.
#pragma once

#include <cstdint>
#include <span>

#include "warpdice/pricing.hpp"

namespace warpdice::pricing {

/// It refers to its caller's arguments, which must outlive it.
struct Job {
  const Market& market;
  /// Empty for a script.
  std::span<const double> dates;
  /// Its weights or references are filled in. If its barrier was hit before today, it has none, and a knocked-out
  /// option has the quantity 0.
  Contract contract;
  const Sampling& sampling;
};

Job checked_job(const Market& market, std::span<const double> dates, const Contract& contract,
                const Sampling& sampling);

/// The paths of the price, or their limit with a tolerance. It checks the sampling.
std::uint64_t max_paths(const Sampling& sampling);

}  // namespace warpdice::pricing
