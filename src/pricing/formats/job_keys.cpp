#include "pricing/formats/job_keys.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "pricing/market/validation.hpp"

namespace warpdice::io {
namespace job_keys {
namespace {

constexpr auto kKeys = std::to_array<std::string_view>(
    {"spots",          "volatilities", "heston",    "surface", "correlations", "rate",   "dividends",
     "cash_dividends", "today",        "day_count", "dates",   "contract",     "script", "method",
     "greeks",         "tolerance",    "paths",     "steps",   "replicas",     "points", "seed",
     "stream",         "model",        "version",   "comment"});

void read_dates(const Json& value, Times& times, DateKeys& dates) {
  dates = {};
  if (value.is_list()) {
    dates.list = times.all_of(value, kIfPastDate);
    return;
  }
  if (!value.is_object()) {
    dates.maturity = times.of(value, kIfPastDate);
    return;
  }
  value.allow_only({"maturity", "count"});
  dates.maturity = times.of(value.at("maturity"), kIfPastDate);
  if (const auto count = value.find("count")) {
    dates.count = count_until(*count, pricing::kMaxDates);
  }
}

std::string script_of(const Json& value) {
  std::vector<std::string_view> lines;
  std::ranges::transform(items_of(value), std::back_inserter(lines), &Json::text);
  return fmt::to_string(fmt::join(lines, "\n"));
}

SamplingKeys sampling_of(const Json& object) {
  const auto small_count = [&](std::string_view key, std::uint64_t most) {
    const std::optional<Json> value = object.find(key);
    return value ? std::optional(static_cast<std::uint32_t>(count_until(*value, most))) : std::nullopt;
  };
  SamplingKeys keys{.paths = count_in(object, "paths"),
                    .tolerance = real_in(object, "tolerance"),
                    .replicas = small_count("replicas", pricing::kMaxReplicas),
                    .steps = small_count("steps", pricing::kMaxDates),
                    .points = choice_in<pricing::Points>(object, "points", kPoints),
                    .method = choice_in<pricing::Method>(object, "method", kMethods),
                    .seed = count_in(object, "seed"),
                    .stream = count_in(object, "stream")};
  if (const auto greeks = object.find("greeks"); greeks && greeks->is_flag()) {
    keys.greeks = greeks->flag() ? Greeks::all : Greeks::none;
  } else if (greeks && greeks->is_text() && place_among(greeks->text(), "first_order")) {
    keys.greeks = Greeks::first_order;
  } else if (greeks) {
    greeks->refuse(R"(must be true, false or "first_order")");
  }
  return keys;
}

/// Names the term that depends on the dates before the maturity. Empty if there is none.
std::string_view term_with_dates(const pricing::Contract& contract) {
  if (const auto* const note = std::get_if<pricing::Autocallable>(&contract)) {
    const bool is_watched = note->barrier > 0 && note->watch == pricing::Watch::on_every_date;
    return is_watched && !note->already_hit.value_or(false) ? "a barrier that is watched on every date" : "";
  }
  const auto& option = std::get<pricing::Option>(contract);
  if (option.barrier && option.barrier->watch == pricing::Monitoring::on_dates &&
      !option.barrier->already_hit.value_or(false)) {
    return "a barrier that is not watched continuously";
  }
  if (option.average != pricing::Average::none) {
    return "an average";
  }
  return option.exercise == pricing::Exercise::bermudan ? "Bermudan exercise" : "";
}

/// With the maturity as its only date, such a contract would silently be a European one.
void check_has_dates(const pricing::Contract& contract, double maturity) {
  if (const std::string_view term = term_with_dates(contract); !term.empty()) {
    fail(R"({0} needs a count of dates beside the maturity; give a table a date_count, or give "dates" as )"
         R"({{"maturity": {1}, "count": N}} or as a list, which is [{1}] if one date is meant)",
         term, maturity);
  }
}

}  // namespace
}  // namespace job_keys

void SamplingKeys::change(const SamplingKeys& changes) {
  // The earlier count would become the limit, which the caller does not expect.
  if (changes.tolerance && !tolerance) {
    paths.reset();
  }
  overlay(paths, changes.paths);
  overlay(tolerance, changes.tolerance);
  overlay(replicas, changes.replicas);
  overlay(steps, changes.steps);
  overlay(points, changes.points);
  overlay(method, changes.method);
  overlay(greeks, changes.greeks);
  overlay(seed, changes.seed);
  overlay(stream, changes.stream);
}

pricing::Sampling SamplingKeys::sampling(Seed drawn) const {
  const pricing::Sampling usual;
  return {.paths = paths,
          .replicas = replicas.value_or(usual.replicas),
          .seed = Seed{seed.value_or(drawn.value)},
          .stream = Stream{stream.value_or(0)},
          .points = points.value_or(usual.points),
          .tolerance = tolerance,
          .greeks = greeks.value_or(Greeks::none) != Greeks::none,
          .method = method.value_or(usual.method),
          .steps = steps,
          .gamma_and_theta = greeks != Greeks::first_order};
}

std::vector<double> DateKeys::times() const {
  if (list) {
    return *list;
  }
  if (!maturity) {
    fail(R"(the job needs "dates", or a maturity)");
  }
  if (*maturity < 0) {
    fail("dates.maturity must not be negative, got {}", *maturity);
  }
  std::vector<double> all(*maturity > 0 ? count.value_or(1) : 1, *maturity);
  for (std::size_t k = 1; k < all.size(); ++k) {
    all[k - 1] = *maturity * static_cast<double>(k) / static_cast<double>(all.size());
  }
  return all;
}

void JobKeys::read(const Json& object, NamedFiles& files) {
  object.require_version(1);
  refuse_gaps(object);
  market.read(object, files);
  if (object.find("volatilities") || object.find("heston") || object.find("surface")) {
    model.reset();
  }
  overlay(model, choice_in<ModelName>(object, "model", kModelNames));
  const std::optional<Json> own_dates = object.find("dates");
  const std::optional<Json> own_contract = object.find("contract");
  if (const auto script = object.find("script")) {
    if (own_dates || own_contract) {
      script->refuse(fmt::format(R"(takes the place of contract and dates, so leave out "{}")",
                                 own_contract ? "contract" : "dates"));
    }
    contract = job_keys::script_of(*script);
  }
  if (own_dates) {
    job_keys::read_dates(*own_dates, market.times, dates);
  }
  if (own_contract) {
    read_contract(*own_contract, market.times, contract);
  }
  if (own_dates && std::holds_alternative<std::string>(contract)) {
    own_dates->refuse("does not go with a script, which has its own");
  }
  sampling.change(job_keys::sampling_of(object));
}

pricing::Market JobKeys::modelled_market() const {
  pricing::Market result = market.market();
  constexpr ChoiceNames kModelKeys = "volatilities,heston,surface";
  if (model && market.model.index() != static_cast<std::size_t>(*model) + 1) {
    fail(R"(model is {}, so the job needs "{}")", name_of(*model, kModelNames), name_of(*model, kModelKeys));
  }
  if (std::holds_alternative<std::monostate>(market.model)) {
    fail(R"(the job needs "volatilities", "heston" or "surface")");
  }
  return result;
}

pricing::Trade JobKeys::trade(Seed drawn) const {
  pricing::Trade result{.market = modelled_market(), .dates = {}, .contract = {}, .sampling = sampling.sampling(drawn)};
  const std::size_t assets = result.market.spots.size();
  if (const auto* const script = std::get_if<std::string>(&contract)) {
    result.contract = pricing::Script{*script, market.times.calendar()};
    return result;
  }
  if (const auto* const option = std::get_if<OptionKeys>(&contract)) {
    result.contract = option->option(assets);
  } else if (const auto* const note = std::get_if<NoteKeys>(&contract)) {
    result.contract.emplace<pricing::Autocallable>(note->terms).references = note->references.expanded(assets);
  } else {
    fail(R"(the job needs "contract" or "script")");
  }
  result.dates = dates.times();
  if (!dates.list && !dates.count && result.dates.back() > 0) {
    job_keys::check_has_dates(result.contract, result.dates.back());
  }
  return result;
}

bool is_job_key(std::string_view key) { return std::ranges::find(job_keys::kKeys, key) != job_keys::kKeys.end(); }

void refuse_unknown_key(const Json& member) {
  if (member.key() == "market" && member.is_object()) {
    refuse_nested_market(member);
  }
  if (member.key() == "strikes") {
    member.refuse(
        "is a key of the PDE for two factors; other jobs have one contract.strike, and a book has many trades");
  }
  member.refuse(fmt::format("is not known; the keys here are {}", fmt::join(job_keys::kKeys, ", ")));
}

}  // namespace warpdice::io
