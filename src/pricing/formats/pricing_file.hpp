// What to price, as JSON.
#pragma once

#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "warpdice/pricing.hpp"

namespace warpdice::io {

struct PathJob {
  pricing::Market market;
  std::vector<double> dates;
  pricing::Contract contract;
  pricing::Sampling sampling;
  bool has_seed = false;
};

/// What a caller gives in place of the file's.
struct SamplingChanges {
  std::optional<std::uint64_t> paths = {};
  std::optional<double> tolerance = {};
  std::optional<std::uint32_t> replicas = {};
  std::optional<pricing::Points> points = {};
  std::optional<std::uint64_t> seed = {}, stream = {};
};

void change_sampling(PathJob& job, const SamplingChanges& changes);

struct GridJob {
  pricing::LocalVolatility model;
  std::vector<double> strikes;
  pricing::Right right;
  std::optional<pricing::Grid> grid;
};

/// It checks the form, and leaves the values to the pricer.
std::variant<PathJob, GridJob> parse_pricing_job(std::string_view text);

/// `what` names the thing in the error.
pricing::Points points_named(std::string_view name, std::string_view what);

}  // namespace warpdice::io
