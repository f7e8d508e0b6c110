// Contracts, checked against their assets and dates.
#pragma once

#include <cstdint>

#include "warpdice/pricing.hpp"

namespace warpdice::pricing {

struct Setting {
  std::span<const double> spots, dates;
};

/// With its weights or references filled in, so that they stay when a spot is bumped.
Contract completed(const Contract& contract, const Setting& setting);

/// What is left of a completed contract, given whether its barrier was hit before today. Throws if today's prices are
/// past the barrier and the contract does not say.
Contract with_barrier_history(Contract contract, const Setting& setting);

/// The level of a completed option's underlying, at these prices of the assets.
double level_of(const Option& option, std::span<const double> prices);

inline bool is_down(Knock knock) { return knock == Knock::down_and_out || knock == Knock::down_and_in; }
inline bool is_in(Knock knock) { return knock == Knock::down_and_in || knock == Knock::up_and_in; }

/// Whether the payoff may jump as the prices move. Nothing is known of a user's payoff, so it may.
bool may_jump(const Contract& contract);

/// The number of the date that is nearest to `time`, counted from 1.
std::uint32_t date_at(std::span<const double> dates, double time);

}  // namespace warpdice::pricing
