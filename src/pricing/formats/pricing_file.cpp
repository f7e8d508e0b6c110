#include "pricing/formats/pricing_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "io/input.hpp"
#include "io/json.hpp"
#include "pricing/monte_carlo/model.hpp"
#include "pricing/pde/mesh.hpp"
#include "runtime/fail.hpp"

namespace warpdice::io {
namespace {

using namespace pricing;
using Names = std::initializer_list<std::string_view>;

constexpr std::uint64_t kVersion = 1;
constexpr std::size_t kMaxBytes = std::size_t{64} << 20;

enum class Type : std::uint8_t { european, asian, barrier, basket, worst_of, best_of, autocallable };

/// The names are in the order of the enumeration. Case does not count, and - or a space will do for _.
template <class Choice>
std::optional<Choice> choice_named(std::string_view typed, Names names) {
  std::string plain(typed);
  std::ranges::replace_if(plain, [](char letter) { return letter == '-' || letter == ' '; }, '_');
  const auto* const found =
      std::ranges::find_if(names, [&](std::string_view name) { return same_letters(name, plain); });
  return found == names.end() ? std::nullopt : std::optional(static_cast<Choice>(found - names.begin()));
}

template <class Choice>
Choice choice_of(const Json& value, Names names) {
  const std::optional<Choice> choice = choice_named<Choice>(value.text(), names);
  if (!choice) {
    value.refuse(fmt::format("must be one of {}, got \"{}\"", fmt::join(names.begin(), names.end(), ", "),
                             excerpt(value.text())));
  }
  return *choice;
}

template <class Choice>
Choice choice_or(const Json& object, std::string_view key, Names names, Choice otherwise) {
  const std::optional<Json> value = object.find(key);
  return value ? choice_of<Choice>(*value, names) : otherwise;
}

std::optional<double> real_in(const Json& object, std::string_view key) {
  const std::optional<Json> value = object.find(key);
  return value ? std::optional(value->real()) : std::nullopt;
}

std::optional<std::uint64_t> count_in(const Json& object, std::string_view key) {
  const std::optional<Json> value = object.find(key);
  return value ? std::optional(value->count()) : std::nullopt;
}

std::optional<bool> flag_in(const Json& object, std::string_view key) {
  const std::optional<Json> value = object.find(key);
  return value ? std::optional(value->flag()) : std::nullopt;
}

std::uint64_t count_until(const Json& value, std::uint64_t most) {
  if (value.count() == 0 || value.count() > most) {
    value.refuse(fmt::format("must be from 1 to {}, got {}", most, value.count()));
  }
  return value.count();
}

/// One number stands for `copies` of it.
std::vector<double> reals_of(const std::optional<Json>& value, std::size_t copies = 1) {
  std::vector<double> reals;
  if (value && value->is_list()) {
    std::ranges::transform(value->items(), std::back_inserter(reals), &Json::real);
  } else if (value) {
    reals.assign(copies, value->real());
  }
  return reals;
}

std::vector<double> correlations_of(const Json& value, std::size_t assets) {
  std::vector<double> all;
  if (!value.is_list()) {
    for (std::size_t cell = 0; cell < assets * assets; ++cell) {
      all.push_back(cell % (assets + 1) == 0 ? 1 : value.real());
    }
    return all;
  }
  for (const Json& row : value.items()) {
    if (row.items().size() != assets) {
      row.refuse(fmt::format("must have a number for each of the {} spots, got {}", assets, row.items().size()));
    }
    std::ranges::copy(reals_of(row), std::back_inserter(all));
  }
  return all;
}

Market market_of(const Json& file) {
  Market market;
  market.spots = reals_of(file.at("spots"));
  const std::size_t assets = market.spots.size();
  check_shape(assets, 1);
  market.volatilities = reals_of(file.at("volatilities"), assets);
  if (const auto correlations = file.find("correlations")) {
    market.correlations = correlations_of(*correlations, assets);
  }
  market.rate = real_in(file, "rate").value_or(0);
  market.dividends = reals_of(file.find("dividends"), assets);
  return market;
}

std::vector<double> dates_of(const Json& value) {
  if (!value.is_object()) {
    return reals_of(value);
  }
  value.allow_only({"maturity", "count"});
  const double maturity = value.at("maturity").real();
  if (maturity < 0) {
    value.at("maturity").refuse(fmt::format("must not be negative, got {}", maturity));
  }
  std::vector<double> dates(count_until(value.at("count"), kMaxDates), maturity);
  dates.resize(maturity > 0 ? dates.size() : 1);
  for (std::size_t k = 1; k < dates.size(); ++k) {
    dates[k - 1] = maturity * static_cast<double>(k) / static_cast<double>(dates.size());
  }
  return dates;
}

/// A null counts as absent. But these keys have no value that means "none", so there it is a gap in a table.
void refuse_gaps(const Json& object) {
  for (const Json& member : object.members()) {
    const Names keys{"right", "rate", "quantity", "notional"};
    if (std::ranges::count(keys, member.key()) > 0 && !object.find(member.key())) {
      member.refuse("is null; give its value, or leave the key out for the default");
    }
  }
}

Underlying underlying_of(const Json& contract, Type type, std::size_t assets) {
  const std::optional<Json> given = contract.find("underlying");
  if (type >= Type::basket) {
    if (given) {
      given->refuse("is given by the type already");
    }
    return type == Type::basket ? Underlying::basket
                                : (type == Type::worst_of ? Underlying::worst_of : Underlying::best_of);
  }
  if (!given && assets > 1) {
    contract.refuse(R"(needs "underlying" for several spots: basket, worst_of or best_of)");
  }
  return choice_or(contract, "underlying", {"basket", "worst_of", "best_of"}, Underlying::basket);
}

Option option_of(const Json& contract, Type type, std::size_t assets) {
  if (const auto misplaced = contract.find("already_hit")) {
    misplaced->refuse("belongs inside contract.barrier");
  }
  contract.allow_only({"type", "right", "strike", "underlying", "weights", "average", "barrier", "quantity"});
  Option option{.right = choice_or(contract, "right", {"call", "put"}, Right::call),
                .strike = contract.at("strike").real(),
                .underlying = underlying_of(contract, type, assets),
                .weights = reals_of(contract.find("weights"), assets),
                .average = choice_or(contract, "average", {"none", "arithmetic", "geometric"},
                                     type == Type::asian ? Average::arithmetic : Average::none),
                .quantity = real_in(contract, "quantity").value_or(1)};
  if (type == Type::barrier || contract.find("barrier")) {
    const Json barrier = contract.at("barrier");
    barrier.allow_only({"knock", "level", "already_hit"});
    option.barrier = {choice_of<Knock>(barrier.at("knock"), {"down_and_out", "down_and_in", "up_and_out", "up_and_in"}),
                      barrier.at("level").real(), flag_in(barrier, "already_hit")};
  }
  return option;
}

Autocallable note_of(const Json& contract, std::size_t assets) {
  contract.allow_only({"type", "notional", "references", "calls", "barrier", "watch", "final_coupon", "already_hit"});
  Autocallable note{.notional = real_in(contract, "notional").value_or(1),
                    .references = reals_of(contract.find("references"), assets),
                    .barrier = real_in(contract, "barrier").value_or(0),
                    .watch = choice_or(contract, "watch", {"at_maturity", "on_every_date"}, Watch::at_maturity),
                    .final_coupon = real_in(contract, "final_coupon").value_or(0),
                    .already_hit = flag_in(contract, "already_hit")};
  const std::optional<Json> calls = contract.find("calls");
  for (const Json& call : calls ? calls->items() : std::vector<Json>()) {
    call.allow_only({"date", "trigger", "coupon"});
    note.calls.push_back({call.at("date").real(), call.at("trigger").real(), call.at("coupon").real()});
  }
  return note;
}

Contract contract_of(const Json& contract, std::size_t assets) {
  refuse_gaps(contract);
  if (!contract.find("type")) {
    // So that a misspelt type is named as such.
    contract.allow_only({"type", "right", "strike", "underlying", "weights", "average", "barrier", "quantity",
                         "notional", "references", "calls", "watch", "final_coupon", "already_hit"});
  }
  const auto type = choice_of<Type>(contract.at("type"),
                                    {"european", "asian", "barrier", "basket", "worst_of", "best_of", "autocallable"});
  return type == Type::autocallable ? Contract(note_of(contract, assets)) : option_of(contract, type, assets);
}

PathJob path_job_of(const Json& file) {
  if (const auto strikes = file.find("strikes")) {
    strikes->refuse("is a key of the PDE; a Monte Carlo job has one contract, with one contract.strike");
  }
  file.allow_only({"spots", "volatilities", "correlations", "rate", "dividends", "dates", "contract", "paths",
                   "replicas", "points", "tolerance", "seed", "stream", "model", "version"});
  PathJob job{.market = market_of(file), .dates = dates_of(file.at("dates")), .contract = {}, .sampling = {}};
  job.contract = contract_of(file.at("contract"), job.market.spots.size());
  job.sampling.paths = count_in(file, "paths");
  if (const auto replicas = file.find("replicas")) {
    job.sampling.replicas = static_cast<std::uint32_t>(count_until(*replicas, kMaxReplicas));
  }
  if (const auto points = file.find("points")) {
    job.sampling.points = points_named(points->text(), "points");
  }
  job.sampling.tolerance = real_in(file, "tolerance");
  job.has_seed = file.find("seed").has_value();
  job.sampling.seed = Seed{count_in(file, "seed").value_or(0)};
  job.sampling.stream = Stream{count_in(file, "stream").value_or(0)};
  return job;
}

GridJob grid_job_of(const Json& file) {
  file.allow_only({"model", "spot", "maturity", "alpha", "nu", "beta", "strikes", "right", "grid", "version"});
  GridJob job{.model = {file.at("spot").real(), file.at("maturity").real(), file.at("alpha").real(),
                        file.at("nu").real(), file.at("beta").real()},
              .strikes = reals_of(file.at("strikes")),
              .right = choice_or(file, "right", {"call", "put"}, Right::call),
              .grid = {}};
  if (const auto grid = file.find("grid")) {
    grid->allow_only({"x", "y", "times", "width"});
    const Grid usual;
    if (grid->find("x") || grid->find("y") || grid->find("times") || grid->find("width")) {
      job.grid = {count_in(*grid, "x").value_or(usual.x), count_in(*grid, "y").value_or(usual.y),
                  count_in(*grid, "times").value_or(usual.times), real_in(*grid, "width")};
    }
  }
  return job;
}

}  // namespace

std::variant<PathJob, GridJob> parse_pricing_job(std::string_view text) {
  if (text.size() > kMaxBytes) {
    fail("the file may have at most {} MiB, got {} bytes", kMaxBytes >> 20, text.size());
  }
  const JsonDocument document(text);
  const Json file = document.root();
  file.require_version(kVersion);
  refuse_gaps(file);
  const bool looks_local =
      !file.find("spots") && !file.find("contract") && (file.find("alpha") || file.find("strikes"));
  if (choice_or(file, "model", {"black_scholes", "local_volatility"}, looks_local)) {
    return grid_job_of(file);
  }
  return path_job_of(file);
}

void change_sampling(PathJob& job, const SamplingChanges& changes) {
  Sampling& sampling = job.sampling;
  if (changes.tolerance) {
    // The file's count would become the limit, which the caller does not expect.
    sampling.paths = sampling.tolerance ? sampling.paths : std::nullopt;
    sampling.tolerance = changes.tolerance;
  }
  sampling.paths = changes.paths ? changes.paths : sampling.paths;
  sampling.replicas = changes.replicas.value_or(sampling.replicas);
  sampling.points = changes.points.value_or(sampling.points);
  sampling.seed.value = changes.seed.value_or(sampling.seed.value);
  sampling.stream.value = changes.stream.value_or(sampling.stream.value);
  job.has_seed = job.has_seed || changes.seed.has_value();
}

Points points_named(std::string_view name, std::string_view what) {
  const std::optional<Points> points = choice_named<Points>(name, {"sobol", "pseudo_random"});
  if (!points) {
    fail("{} must be sobol or pseudo_random, got '{}'", what, excerpt(name));
  }
  return *points;
}

}  // namespace warpdice::io
