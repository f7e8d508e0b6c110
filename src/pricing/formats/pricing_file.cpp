#include "pricing/formats/pricing_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "io/input.hpp"
#include "pricing/formats/market_file.hpp"
#include "pricing/monte_carlo/model.hpp"
#include "pricing/pde/mesh.hpp"
#include "runtime/fail.hpp"

namespace warpdice::io {
namespace {

using namespace pricing;

constexpr std::uint64_t kVersion = 1;
constexpr std::size_t kMaxBytes = std::size_t{64} << 20;

enum class Type : std::uint8_t { european, asian, barrier, basket, worst_of, best_of, autocallable };

template <class Choice>
Choice choice_or(const Json& object, std::string_view key, ChoiceNames names, Choice otherwise) {
  return choice_in<Choice>(object, key, names).value_or(otherwise);
}

std::vector<double> reals_of(const std::optional<Json>& value, std::size_t copies = 1) {
  return value ? reals_per_asset(*value).expanded(copies) : std::vector<double>();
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
  return choice_or(contract, "underlying", "basket,worst_of,best_of", Underlying::basket);
}

Option option_of(const Json& contract, Type type, std::size_t assets) {
  if (const auto misplaced = contract.find("already_hit")) {
    misplaced->refuse("belongs inside contract.barrier");
  }
  contract.allow_only({"type", "right", "strike", "underlying", "weights", "average", "barrier", "quantity"});
  Option option{.right = choice_or(contract, "right", "call,put", Right::call),
                .strike = contract.at("strike").real(),
                .underlying = underlying_of(contract, type, assets),
                .weights = reals_of(contract.find("weights"), assets),
                .average = choice_or(contract, "average", "none,arithmetic,geometric",
                                     type == Type::asian ? Average::arithmetic : Average::none),
                .quantity = real_in(contract, "quantity").value_or(1)};
  if (type == Type::barrier || contract.find("barrier")) {
    const Json barrier = contract.at("barrier");
    barrier.allow_only({"knock", "level", "already_hit"});
    option.barrier = {choice_of<Knock>(barrier.at("knock"), "down_and_out,down_and_in,up_and_out,up_and_in"),
                      barrier.at("level").real(), flag_in(barrier, "already_hit")};
  }
  return option;
}

Autocallable note_of(const Json& contract, std::size_t assets) {
  contract.allow_only({"type", "notional", "references", "calls", "barrier", "watch", "final_coupon", "already_hit"});
  Autocallable note{.notional = real_in(contract, "notional").value_or(1),
                    .references = reals_of(contract.find("references"), assets),
                    .barrier = real_in(contract, "barrier").value_or(0),
                    .watch = choice_or(contract, "watch", "at_maturity,on_every_date", Watch::at_maturity),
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
  const auto type = choice_of<Type>(contract.at("type"), "european,asian,barrier,basket,worst_of,best_of,autocallable");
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
              .right = choice_or(file, "right", "call,put", Right::call),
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
  if (choice_or(file, "model", "black_scholes,local_volatility", looks_local)) {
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
  const std::optional<std::size_t> points = place_among(name, "sobol,pseudo_random");
  if (!points) {
    fail("{} must be sobol or pseudo_random, got '{}'", what, excerpt(name));
  }
  return static_cast<Points>(*points);
}

}  // namespace warpdice::io
