// Runs a TestU01 battery on an engine, and keeps each test's result so that a run can be resumed.
#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <filesystem>

#include "io/numbers.hpp"
#include "io/output.hpp"
#include "results.hpp"
#include "runtime/fail.hpp"
#include "workers.hpp"

namespace warpdice::quality {
namespace {

struct Options {
  std::string battery;
  std::string engine;
  std::uint64_t seed = 1;
  std::optional<std::uint64_t> lane;
  std::uint64_t streams = 1;
  std::vector<unsigned> tests;
  std::size_t jobs = 1;
  std::string results;
};

void save(const std::string& path, const std::string& text) {
  if (!path.empty()) {
    io::Output file(path);
    file.write(text);
    file.commit();
  }
}

std::vector<unsigned> tests_to_run(const Options& options, const Battery& battery, const std::vector<Statistic>& done) {
  for (const unsigned test : options.tests) {
    if (test == 0 || test > battery.tests) {
      fail("{} has tests 1 to {}, got {}", battery.name, battery.tests, test);
    }
  }
  std::vector<unsigned> tests;
  for (unsigned test = 1; test <= battery.tests; ++test) {
    const bool wanted = options.tests.empty() || std::ranges::count(options.tests, test) > 0;
    if (wanted && std::ranges::count(done, test, &Statistic::test) == 0) {
      tests.push_back(test);
    }
  }
  return tests;
}

void run_battery(const Options& options) {
  const Battery& battery = battery_named(options.battery);
  const Subject subject{.engine = &engines::engine_named(options.engine),
                        .seed = {options.seed},
                        .lane = options.lane,
                        .streams = options.streams};
  // Refuses a bad lane here, and not in every child.
  const Words trial(subject, 1);
  const std::string heading = heading_of(battery, subject);
  std::vector<Statistic> done;
  if (std::filesystem::exists(options.results)) {
    done = read_results(options.results, battery, heading);
  } else {
    // Fails now, and not after the first test, if the file cannot be made.
    save(options.results, to_file(heading, done));
  }
  run_in_children(
      tests_to_run(options, battery, done), options.jobs,
      [&](unsigned test) { return to_table(battery.run(subject, test)); },
      [&](unsigned test, const std::string& rows) {
        const std::vector<Statistic> found = from_table(battery, rows);
        const auto later = std::ranges::find_if(done, [&](const Statistic& other) { return other.test > test; });
        done.insert(later, found.begin(), found.end());
        save(options.results, to_file(heading, done));
        std::fprintf(stderr, "warpdice-quality: test %u of %u done\n", test, battery.tests);
      });
  io::Output("-").write(summary_of(battery, done));
}

/// Reads counts as the main command does. CLI11 itself would refuse 1e3, and take 010 for 8.
CLI::Validator as_count(const std::string& name) {
  const auto to_decimal = [name](std::string& text) {
    text = std::to_string(io::parse_unsigned(text, name));
    return std::string();
  };
  return {to_decimal, ""};
}

int run(int argument_count, char** arguments) {
  Options options;
  CLI::App app("Runs a battery of TestU01 on an engine.", "warpdice-quality");
  app.add_option("battery", options.battery, "low-bit, smallcrush, crush or bigcrush")->required();
  app.add_option("--engine", options.engine, "One that `warpdice engines` lists")->required();
  app.add_option("--seed", options.seed, "Default 1. Test k reads streams k * N and on, for --streams N");
  app.add_option("--lane", options.lane, "One lane of a warp engine, in place of all lanes interleaved");
  app.add_option("--streams", options.streams, "Interleave so many neighbouring streams")->check(CLI::Range(1, 4096));
  app.add_option("--tests", options.tests, "Only these, such as 3,17")->delimiter(',');
  app.add_option("--jobs", options.jobs, "How many tests to run at a time")->check(CLI::Range(1, 512));
  app.add_option("--results", options.results, "A CSV file that is kept up to date. Tests in it are not run again");
  for (const char* const name : {"--seed", "--lane", "--streams", "--tests", "--jobs"}) {
    app.get_option(name)->transform(as_count(name));
  }
  app.footer("Example:\n  warpdice-quality crush --engine warp --lane 0 --jobs 8 --results crush.csv");
  try {
    app.parse(argument_count, arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  run_battery(options);
  return 0;
}

}  // namespace
}  // namespace warpdice::quality

int main(int argument_count, char** arguments) {
  warpdice::io::prepare_process();
  try {
    return warpdice::quality::run(argument_count, arguments);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "warpdice-quality: %s\n", error.what());
    return dynamic_cast<const warpdice::InvalidArgument*>(&error) != nullptr ? 2 : 1;
  }
}
