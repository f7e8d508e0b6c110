// Models and contracts, staged as the kernels' tables.
#pragma once

#include "pricing/monte_carlo/model.hpp"
#include "pricing/monte_carlo/payoffs.hpp"
#include "pricing/staging.hpp"

namespace warpdice::pricing {

/// Fills the launch's tables and state size.
template <class Scalar>
void stage_model(const Model& model, double centre, Staging& staging, paths::Launch<Scalar>& launch);

template <class Scalar>
void stage_terms(const Option& option, const Model& model, Staging& staging, paths::OptionPayoff<Scalar>& payoff);

template <class Scalar>
void stage_terms(const Autocallable& note, const Model& model, Staging& staging, paths::NotePayoff<Scalar>& payoff);

template <class Scalar>
void stage_terms(const Payoff& given, const Model& /*model*/, Staging& /*staging*/, paths::UserPayoff<Scalar>& payoff) {
  const auto& compiled = std::get<paths::Compiled<Scalar>>(erased_of(given).compiled);
  payoff = {erased_of(given).function.get(), compiled.on_host, compiled.kernels};
}

template <class Scalar, class Terms>
using PayoffFor = std::conditional_t<
    std::is_same_v<Terms, Option>, paths::OptionPayoff<Scalar>,
    std::conditional_t<std::is_same_v<Terms, Autocallable>, paths::NotePayoff<Scalar>, paths::UserPayoff<Scalar>>>;

}  // namespace warpdice::pricing
