// The keys of a job's contract.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <variant>

#include "pricing/formats/job_values.hpp"
#include "warpdice/pricing.hpp"

namespace warpdice::io {

enum class ContractType : std::uint8_t {
  european,
  american,
  bermudan,
  asian,
  barrier,
  basket,
  worst_of,
  best_of,
  autocallable
};

inline constexpr ChoiceNames kContractTypes =
    "european|vanilla,american,bermudan,asian,barrier,basket,worst_of,best_of,autocallable";
inline constexpr ChoiceNames kRights = "call|c,put|p";
inline constexpr ChoiceNames kExercises = "european|e,bermudan|b,american|a";
inline constexpr ChoiceNames kUnderlyings = "basket,worst_of,best_of";
inline constexpr ChoiceNames kAverages = "none,arithmetic,geometric";
inline constexpr ChoiceNames kKnocks = "down_and_out|down_out,down_and_in|down_in,up_and_out|up_out,up_and_in|up_in";
inline constexpr ChoiceNames kMonitorings = "on_dates|discrete,continuously|continuous";

/// An option as far as it has been given.
struct OptionKeys {
  std::optional<ContractType> type;
  std::optional<pricing::Right> right;
  std::optional<double> strike, quantity;
  std::optional<pricing::Exercise> exercise;
  std::optional<pricing::Underlying> underlying;
  PerAsset<double> weights;
  std::optional<pricing::Average> average;
  std::optional<pricing::Knock> knock;
  std::optional<double> level;
  std::optional<bool> already_hit;
  std::optional<pricing::Monitoring> watch;

  [[nodiscard]] pricing::Option option(std::size_t assets) const;
};

struct NoteKeys {
  /// Without its references.
  pricing::Autocallable terms;
  PerAsset<double> references;
};

/// The last is a script's text.
using ContractKeys = std::variant<std::monostate, OptionKeys, NoteKeys, std::string>;

/// A contract with a type replaces the keys, and one without adds to those of an option.
void read_contract(const Json& contract, Times& times, ContractKeys& keys);

}  // namespace warpdice::io
