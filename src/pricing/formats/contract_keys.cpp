#include "pricing/formats/contract_keys.hpp"

namespace warpdice::io {
namespace contract_keys {
namespace {

using namespace pricing;

void read_barrier(const Json& barrier, OptionKeys& keys) {
  barrier.allow_only({"knock", "level", "already_hit", "watch"});
  keys.knock = keys.knock && !barrier.find("knock") ? *keys.knock : choice_of<Knock>(barrier.at("knock"), kKnocks);
  overlay(keys.level, real_in(barrier, "level"));
  overlay(keys.already_hit, flag_in(barrier, "already_hit"));
  overlay(keys.watch, choice_in<Monitoring>(barrier, "watch", kMonitorings));
}

void read_option(const Json& contract, OptionKeys& keys) {
  for (const std::string_view key : {"already_hit", "watch"}) {
    if (const auto misplaced = contract.find(key)) {
      misplaced->refuse("belongs inside contract.barrier");
    }
  }
  contract.allow_only(
      {"type", "right", "strike", "exercise", "underlying", "weights", "average", "barrier", "quantity"});
  overlay(keys.right, choice_in<Right>(contract, "right", kRights));
  overlay(keys.strike, real_in(contract, "strike"));
  overlay(keys.quantity, real_in(contract, "quantity"));
  overlay(keys.exercise, choice_in<Exercise>(contract, "exercise", kExercises));
  overlay(keys.underlying, choice_in<Underlying>(contract, "underlying", kUnderlyings));
  overlay(keys.average, choice_in<Average>(contract, "average", kAverages));
  if (const auto weights = contract.find("weights")) {
    keys.weights = reals_per_asset(*weights);
  }
  if (const auto barrier = contract.find("barrier")) {
    read_barrier(*barrier, keys);
  }
}

NoteKeys note_of(const Json& contract, Times& times) {
  contract.allow_only({"type", "notional", "references", "calls", "barrier", "watch", "final_coupon", "already_hit"});
  const std::optional<Json> references = contract.find("references");
  NoteKeys note{.terms = {.notional = real_in(contract, "notional").value_or(1),
                          .barrier = real_in(contract, "barrier").value_or(0),
                          .watch = choice_in<Watch>(contract, "watch", "at_maturity,on_every_date|on_dates")
                                       .value_or(Watch::at_maturity),
                          .final_coupon = real_in(contract, "final_coupon").value_or(0),
                          .already_hit = flag_in(contract, "already_hit")},
                .references = references ? reals_per_asset(*references) : PerAsset<double>()};
  const std::optional<Json> calls = contract.find("calls");
  for (const Json& call : calls ? calls->items() : std::vector<Json>()) {
    call.allow_only({"date", "trigger", "coupon"});
    note.terms.calls.push_back({times.of(call.at("date"), "leave out the calls that are past"),
                                call.at("trigger").real(), call.at("coupon").real()});
  }
  return note;
}

Underlying underlying_of(const OptionKeys& keys, ContractType type, std::size_t assets) {
  if (type >= ContractType::basket) {
    if (keys.underlying) {
      fail("contract.underlying is given by the type already");
    }
    return type == ContractType::basket ? Underlying::basket
                                        : (type == ContractType::worst_of ? Underlying::worst_of : Underlying::best_of);
  }
  if (!keys.underlying && assets > 1) {
    fail(R"(contract needs "underlying" for several spots: basket, worst_of or best_of)");
  }
  return keys.underlying.value_or(Underlying::basket);
}

Exercise exercise_of(const OptionKeys& keys, ContractType type) {
  if (type != ContractType::american && type != ContractType::bermudan) {
    return keys.exercise.value_or(Exercise::european);
  }
  const Exercise of_type = type == ContractType::american ? Exercise::american : Exercise::bermudan;
  if (keys.exercise && *keys.exercise != of_type) {
    fail("contract.exercise is {}, but the type is {}; change one of them", name_of(*keys.exercise, kExercises),
         name_of(type, kContractTypes));
  }
  return of_type;
}

template <class Value>
Value needed(const std::optional<Value>& value, std::string_view object, std::string_view key) {
  if (!value) {
    fail(R"({} needs "{}")", object, key);
  }
  return *value;
}

}  // namespace
}  // namespace contract_keys

pricing::Option OptionKeys::option(std::size_t assets) const {
  using contract_keys::needed;
  using pricing::Average;
  const ContractType kind = needed(type, "contract", "type");
  pricing::Option terms{.right = right.value_or(pricing::Right::call),
                        .strike = needed(strike, "contract", "strike"),
                        .underlying = contract_keys::underlying_of(*this, kind, assets),
                        .weights = weights.expanded(assets),
                        .average = average.value_or(kind == ContractType::asian ? Average::arithmetic : Average::none),
                        .quantity = quantity.value_or(1),
                        .exercise = contract_keys::exercise_of(*this, kind)};
  if (knock || level || already_hit.value_or(false)) {
    terms.barrier = {needed(knock, "contract.barrier", "knock"), needed(level, "contract.barrier", "level"),
                     already_hit, watch.value_or(pricing::Monitoring::on_dates)};
  } else if (kind == ContractType::barrier) {
    fail(R"(contract needs "barrier")");
  }
  return terms;
}

void read_contract(const Json& contract, Times& times, ContractKeys& keys) {
  refuse_gaps(contract);
  const auto type = choice_in<ContractType>(contract, "type", kContractTypes);
  if (type == ContractType::autocallable) {
    keys = contract_keys::note_of(contract, times);
    return;
  }
  if (!type && (contract.find("calls") || contract.find("notional"))) {
    contract.refuse(R"(needs "type")");
  }
  if (type || !std::holds_alternative<OptionKeys>(keys)) {
    keys.emplace<OptionKeys>().type = type;
  }
  contract_keys::read_option(contract, std::get<OptionKeys>(keys));
}

}  // namespace warpdice::io
