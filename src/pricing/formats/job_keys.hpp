// The keys of a job with one contract, which may come in layers: first those of a market or a book, and then its own.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "pricing/formats/contract_keys.hpp"
#include "pricing/formats/market_file.hpp"
#include "warpdice/pricing.hpp"

namespace warpdice::io {

enum class Greeks : std::uint8_t { none, first_order, all };
enum class ModelName : std::uint8_t { black_scholes, heston, local_volatility };

inline constexpr ChoiceNames kMethods = "auto|automatic,closed_form,pde,monte_carlo|mc";
inline constexpr ChoiceNames kPoints = "sobol,pseudo_random";
inline constexpr ChoiceNames kModelNames = "black_scholes,heston,local_volatility";

/// How to price, as far as it has been given.
struct SamplingKeys {
  std::optional<std::uint64_t> paths = {};
  std::optional<double> tolerance = {};
  std::optional<std::uint32_t> replicas = {}, steps = {};
  std::optional<pricing::Points> points = {};
  std::optional<pricing::Method> method = {};
  std::optional<Greeks> greeks = {};
  std::optional<std::uint64_t> seed = {}, stream = {};

  /// Takes what a later layer gives, such as a command's options.
  void change(const SamplingKeys& changes);

  /// `drawn` is the seed if none was given.
  [[nodiscard]] pricing::Sampling sampling(Seed drawn) const;
};

/// A list, or else a maturity and a count of equal steps.
struct DateKeys {
  std::optional<std::vector<double>> list;
  std::optional<double> maturity;
  std::optional<std::uint64_t> count;

  [[nodiscard]] std::vector<double> times() const;
};

inline constexpr std::string_view kIfPastDate =
    "give only the dates that are still to come, and allow for past ones in the terms of the contract";

struct JobKeys {
  MarketKeys market;
  std::optional<ModelName> model;
  DateKeys dates;
  ContractKeys contract;
  SamplingKeys sampling;

  /// Takes the job's keys that the object has, and leaves its other keys to the caller.
  void read(const Json& object, NamedFiles& files);

  /// These check the form, and leave the values to the pricer.
  [[nodiscard]] pricing::Market modelled_market() const;
  [[nodiscard]] pricing::Trade trade(Seed drawn) const;
};

bool is_job_key(std::string_view key);
[[noreturn]] void refuse_unknown_key(const Json& member);

}  // namespace warpdice::io
