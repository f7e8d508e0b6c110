#include "results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "io/parse_file.hpp"
#include "io/tables/table.hpp"
#include "runtime/fail.hpp"

namespace warpdice::quality {
namespace {

// TestU01 reports a p-value within the first of 0 or 1, and its authors count the second as a clear failure.
constexpr double kSuspect = 1e-3;
constexpr double kFailed = 1e-10;

/// Returns the first line that is not blank, without the quotes and the separators that a spreadsheet adds.
std::string_view heading_in(std::string_view text) {
  constexpr std::string_view kPadding = " \t\r\n,;\"";
  text.remove_prefix(std::min(text.find_first_not_of(kPadding), text.size()));
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  return line.substr(0, line.find_last_not_of(kPadding) + 1);
}

}  // namespace

std::string heading_of(const Battery& battery, const Subject& subject) {
  return fmt::format("# warpdice-quality format=1 battery={} engine={} lane={} streams={} seed={}", battery.name,
                     subject.engine->name, subject.lane ? std::to_string(*subject.lane) : "all", subject.streams,
                     subject.seed.value);
}

std::string to_table(const std::vector<Statistic>& statistics) {
  std::string table = "test,statistic,p\n";
  for (const Statistic& statistic : statistics) {
    table += fmt::format("{},{},{}\n", statistic.test, io::csv_field(statistic.name), statistic.p_value);
  }
  return table;
}

std::vector<Statistic> from_table(const Battery& battery, std::string_view text) {
  enum Column : std::uint8_t { kTest, kStatistic, kPValue };
  io::Table table(text, {.columns = {"test", "statistic", "p"}, .required = 3});
  if (table.names().size() != 3) {
    fail("line {}: the only columns may be test, statistic and p, since the file is rewritten", table.line());
  }
  std::vector<Statistic> statistics;
  while (table.next()) {
    const std::int64_t test = table.integer(kTest);
    const double p_value = table.real(kPValue);
    if (test < 1 || test > battery.tests || std::isnan(p_value) || p_value < 0 || p_value > 1) {
      fail("line {}: a row must have a test from 1 to {} and a p-value from 0 to 1, got {} and {}", table.line(),
           battery.tests, test, p_value);
    }
    statistics.push_back({static_cast<unsigned>(test), std::string(io::trimmed(table.text(kStatistic))), p_value});
  }
  return statistics;
}

std::string to_file(const std::string& heading, const std::vector<Statistic>& statistics) {
  return fmt::format("{}\n{}", heading, to_table(statistics));
}

std::vector<Statistic> read_results(const std::string& path, const Battery& battery, const std::string& heading) {
  constexpr std::size_t kMaxBytes = 1 << 20;
  return io::parse_file(path, [&](io::Input& input) {
    if (input.bytes().size() > kMaxBytes) {
      fail("results may have at most {} bytes, got {}", kMaxBytes, input.bytes().size());
    }
    const std::string_view text = input.text();
    if (text.empty()) {
      return std::vector<Statistic>();
    }
    if (heading_in(text) != heading) {
      fail("the results to resume must start with the line '{}', got '{}'", heading, heading_in(text).substr(0, 120));
    }
    std::vector<Statistic> statistics = from_table(battery, text);
    // The file may have been cut within that row, or within that test's rows, so the test is run again.
    if (!statistics.empty() && !text.ends_with('\n') && !text.ends_with('\r')) {
      std::erase_if(statistics, [test = statistics.back().test](const Statistic& row) { return row.test == test; });
    }
    return statistics;
  });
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
