#include "cli/common/report.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "cli/common/ranks/ranks.hpp"

namespace warpdice::cli {
namespace {

using Json = nlohmann::ordered_json;

Json json_of(const Record& record);

Json json_of(const std::vector<Record>& records) {
  Json array = Json::array();
  for (const Record& record : records) {
    array.push_back(json_of(record));
  }
  return array;
}

template <class Plain>
Json json_of(const Plain& value) {
  return value;
}

Json json_of(const Record& record) {
  // Looking each key up would take quadratic time.
  Json::object_t object;
  object.reserve(record.size());
  for (const Field& field : record) {
    object.emplace_back(field.key, std::visit([](const auto& value) { return json_of(value); }, field.value));
  }
  return object;
}

Record record_of(const statistics::Moments& moments) {
  return {{"mean", moments.mean},
          {"standard_deviation", moments.standard_deviation},
          {"variance", moments.standard_deviation * moments.standard_deviation},
          {"skewness", moments.skewness},
          {"excess_kurtosis", moments.excess_kurtosis}};
}

std::string cell(double value) { return std::isfinite(value) ? fmt::format("{:.9g}", value) : "-"; }

std::string row(std::string_view name, std::string_view sample, std::string_view exact = "") {
  return exact.empty() ? fmt::format("{:<20}{}\n", name, sample) : fmt::format("{:<20}{:<18}{}\n", name, sample, exact);
}

}  // namespace

std::string to_json(const Record& record) {
  // A file name need not be UTF-8.
  return json_of(record).dump(2, ' ', false, Json::error_handler_t::replace);
}

void say(std::string_view message) {
  if (team().is_root()) {
    say_of_rank(message);
  }
}

void say_of_rank(std::string_view message) { std::fputs(message_line(message, true).c_str(), stderr); }

std::string message_line(std::string_view message, bool names_rank) {
  return names_rank && !team().is_root() ? fmt::format("warpdice: rank {}: {}\n", team().rank(), message)
                                         : fmt::format("warpdice: {}\n", message);
}

Record to_record(const statistics::FitReport& report) {
  Record record = record_of(report.sample);
  record.insert(record.end(), {{"min", report.smallest}, {"max", report.largest}, {"exact", record_of(report.exact)}});
  if (const auto& test = report.chi_square) {
    record.insert(record.end(), {{"chi_square", test->statistic},
                                 {"bins", static_cast<std::uint64_t>(test->bins)},
                                 {"p_value", test->p_value}});
  } else {
    record.push_back({"p_value", nullptr});
  }
  return record;
}

std::string to_text(const statistics::FitReport& report) {
  const statistics::Moments& sample = report.sample;
  const statistics::Moments& exact = report.exact;
  const auto variance = [](const statistics::Moments& moments) { return std::pow(moments.standard_deviation, 2); };
  const std::string moments =
      row("", "sample", "exact") + row("mean", cell(sample.mean), cell(exact.mean)) +
      row("variance", cell(variance(sample)), cell(variance(exact))) +
      row("standard deviation", cell(sample.standard_deviation), cell(exact.standard_deviation)) +
      row("skewness", cell(sample.skewness), cell(exact.skewness)) +
      row("excess kurtosis", cell(sample.excess_kurtosis), cell(exact.excess_kurtosis)) +
      row("min", cell(report.smallest)) + row("max", cell(report.largest));
  const auto& test = report.chi_square;
  if (!test) {
    return moments + row("p-value", "none: too few values, or nearly all round to one number");
  }
  return moments + row("chi-square", fmt::format("{:.1f} over {} bins", test->statistic, test->bins)) +
         row("p-value", fmt::format("{:.4g}", test->p_value));
}

}  // namespace warpdice::cli
