#include "results.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <sstream>

#include "io/numbers.hpp"
#include "runtime/fail.hpp"

namespace warpdice::quality {
namespace {

constexpr std::string_view kColumns = "test,statistic,p";

// TestU01 reports a p-value within the first of 0 or 1, and its authors count the second as a clear failure.
constexpr double kSuspect = 1e-3;
constexpr double kFailed = 1e-10;

/// Takes the next line that is not blank, without the padding that editors and spreadsheets add.
std::string_view next_line(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n,"), text.size()));
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  return line.substr(0, line.find_last_not_of(" \t,") + 1);
}

}  // namespace

std::string heading_of(const Battery& battery, const Subject& subject) {
  return fmt::format("# warpdice-quality format=1 battery={} engine={} lane={} streams={} seed={}", battery.name,
                     subject.engine->name, subject.lane ? std::to_string(*subject.lane) : "all", subject.streams,
                     subject.seed.value);
}

std::string to_rows(const std::vector<Statistic>& statistics) {
  std::string rows;
  for (const Statistic& statistic : statistics) {
    rows += fmt::format("{},{},{}\n", statistic.test, statistic.name, statistic.p_value);
  }
  return rows;
}

std::vector<Statistic> from_rows(std::string_view rows) {
  std::vector<Statistic> statistics;
  for (std::string_view line; !(line = next_line(rows)).empty();) {
    if (std::ranges::count(line, ',') != 2) {
      fail("a row of results must be {}, got '{}'", kColumns, line.substr(0, 80));
    }
    const std::size_t first = line.find(',');
    const std::size_t last = line.rfind(',');
    const std::uint64_t test = io::parse_unsigned(line.substr(0, first), "a test's number");
    const double p_value = io::parse_real(line.substr(last + 1), "a p-value");
    if (test == 0 || test > 200 || std::isnan(p_value) || p_value < 0 || p_value > 1) {
      fail("a row of results must have a test's number and a p-value from 0 to 1, got '{}'", line.substr(0, 80));
    }
    statistics.push_back({.test = static_cast<unsigned>(test),
                          .name = std::string(line.substr(first + 1, last - first - 1)),
                          .p_value = p_value});
  }
  return statistics;
}

std::string to_file(const std::string& heading, const std::vector<Statistic>& statistics) {
  return fmt::format("{}\n{}\n{}", heading, kColumns, to_rows(statistics));
}

std::vector<Statistic> from_file(const std::string& heading, std::string_view text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    fail("the results must be ASCII or UTF-8, got UTF-16");
  }
  text.remove_prefix(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  if (text.empty()) {
    return {};
  }
  for (const std::string_view wanted : {std::string_view(heading), kColumns}) {
    if (const std::string_view line = next_line(text); line != wanted) {
      fail("the results to resume must have the line '{}', got '{}'", wanted, line.substr(0, 120));
    }
  }
  return from_rows(text);
}

std::string summary_of(const Battery& battery, const std::vector<Statistic>& statistics) {
  std::set<unsigned> tests;
  std::string lines;
  unsigned failed = 0;
  unsigned suspect = 0;
  for (const Statistic& statistic : statistics) {
    tests.insert(statistic.test);
    if (const double margin = std::min(statistic.p_value, 1 - statistic.p_value); margin < kSuspect) {
      ++(margin < kFailed ? failed : suspect);
      lines += fmt::format("  {:<8}test {}, {}: p = {}\n", margin < kFailed ? "failed" : "suspect", statistic.test,
                           statistic.name, statistic.p_value);
    }
  }
  return fmt::format("{}: {} of {} tests, {} statistics, {} failed, {} suspect\n{}", battery.name, tests.size(),
                     battery.tests, statistics.size(), failed, suspect, lines);
}

}  // namespace warpdice::quality
